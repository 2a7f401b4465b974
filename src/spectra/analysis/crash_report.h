// If a user's processor crashes, says which it was and on what event, before the process dies as it would have.
#pragma once

#include "spectra/analysis/built_in_processor.h"

namespace muster::spectra {

// What a thread's processors are at.
struct ProcessorActivity {
  const Step* step = nullptr;           // Null outside any.
  const TableEvents* events = nullptr;  // Null unless it has one of them: the table's row.
  const EventTable* table = nullptr;
  const Attachment* attachment = nullptr;
};

// For the thread that makes it, while it lives.
class CrashReport {
 public:
  explicit CrashReport(const ProcessorActivity& activity);
  CrashReport(const CrashReport&) = delete;
  CrashReport& operator=(const CrashReport&) = delete;
  ~CrashReport();

 private:
  std::vector<char> stack_;  // For the handler, since the thread's own may be what ran out.
};

}  // namespace muster::spectra
