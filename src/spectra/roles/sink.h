#pragma once

#include "spectra/display/display.h"
#include "spectra/roles/filter_file.h"
#include "spectra/roles/links.h"
#include "spectra/roles/stored_spectrum.h"

namespace muster::spectra {

// Keeps the spectra that users see, and does whatever needs the events in file order.
class Sink {
 public:
  Sink(Links& links, Worker& worker);

  // Until the worker is cancelled.
  [[noreturn]] void Run();

 private:
  void Take(Exchange::Parcel parcel);
  void TakeReport(const Buffer& report);
  void TakeCounts(std::string_view counts);
  void TakeOrdered(std::string_view records);
  void Serve(const Request& request);
  Buffer Answer(const Request& request);
  Buffer AnswerForDisplay(const Request& request);
  void AnswerWaiting();
  void Changed(uint32_t id, StoredSpectrum& spectrum);
  void RefreshDisplay(bool must);

  Links& links_;
  Worker& worker_;
  Analyser analyser_;
  std::unordered_map<uint32_t, StoredSpectrum> spectra_;
  std::map<uint32_t, FilterFile> files_;
  Display display_;
  Outcome outcome_;
  uint64_t next_number_ = 0;
  int settled_workers_ = 0;
  std::multimap<uint64_t, Exchange::Parcel> early_;  // Not yet acknowledged, which bounds them.
  std::optional<Request> waiting_;
};

}  // namespace muster::spectra
