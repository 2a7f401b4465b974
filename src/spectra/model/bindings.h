#pragma once

#include <set>

#include "spectra/model/spectrum_set.h"

namespace muster::spectra {

struct Binding {
  uint32_t slot = 0;
  uint64_t offset = 0;  // In bytes, from the start of the area for spectra.
  uint64_t bytes = 0;
};

// Which spectra are in display memory, and where.
class Bindings {
 public:
  static constexpr uint32_t kSlots = 10'000;

  explicit Bindings(const Announce& announce) : announce_(announce) {}

  // By the spectrum's name.
  const std::map<std::string, Binding>& all() const { return all_; }

  // Takes the lowest free slot and place. Binding again does nothing.
  void Bind(const Spectrum& spectrum);
  void Unbind(const std::string& spectrum);

  uint64_t area_bytes = 8 << 20;  // Fixed before the first binding.

 private:
  const Announce& announce_;
  std::map<std::string, Binding> all_;
  std::map<uint64_t, uint64_t> taken_;  // From begin to end.
  std::set<uint32_t> slots_;
};

inline size_t CellBytes(CellType type) { return type == CellType::kLong ? 4 : type == CellType::kWord ? 2 : 1; }

}  // namespace muster::spectra
