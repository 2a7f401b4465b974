#include "spectra/display/display.h"

namespace muster::spectra {

void Display::Bind(uint32_t id, const BoundSpectrum& spectrum) {
  bound_[id] = spectrum;
  id_in_slot_[spectrum.binding.slot] = id;
  Touch(id);
  next_statistics_ = {};
}

void Display::Unbind(uint32_t slot) {
  const uint32_t id = id_in_slot_.at(slot);
  const auto entry = bound_.extract(id);
  stale_.erase(id);
  stale_statistics_.erase(id);
  if (memory_) memory_->Hide(entry.mapped().binding);
}

void Display::Touch(uint32_t id) {
  if (!bound_.contains(id)) return;
  stale_.insert(id);
  stale_statistics_.insert(id);
}

void Display::Refresh(FunctionRef<const Histogram&(uint32_t)> histogram_of, bool must) {
  using namespace std::chrono_literals;
  if (!memory_ || stale_statistics_.empty()) return;
  const Clock::time_point start = Clock::now();
  if (!must && start < next_refresh_) return;
  const bool with_statistics = must || start >= next_statistics_;
  for (const uint32_t id : with_statistics ? stale_statistics_ : stale_)
    memory_->Show(bound_.at(id), histogram_of(id), with_statistics);
  stale_.clear();
  next_refresh_ = start + std::max<Clock::duration>(100ms, 20 * (Clock::now() - start));
  if (!with_statistics) return;
  stale_statistics_.clear();
  next_statistics_ = start + 1s;
}

const std::string& Display::OpenMemory(uint64_t area_bytes) {
  return (memory_ ? *memory_ : memory_.emplace(area_bytes)).key();
}

int Display::OpenMirror(const std::string& address, int port) {
  return mirror_.emplace(*memory_, address, port).port();
}

}  // namespace muster::spectra
