#include "spectra/analysis/tally.h"

#include "spectra/model/histogram.h"

namespace muster::spectra {

Tally::Tally(const std::vector<Spectrum>& spectra, Limits limits, Send send)
    : spectra_(spectra),
      limits_(limits),
      most_listed_(limits.parcel_bytes / sizeof(Increment)),
      send_(std::move(send)),
      counts_(spectra.size()) {}

void Tally::MakeRoom(uint32_t spectrum) {
  if (listed_ >= most_listed_) {
    for (const uint32_t unsent : unsent_) PackList(unsent);
    listed_ = 0;
  }
  Counts& counts = counts_[spectrum];
  if (counts.room > EventTable::kRows) return;
  if (counts.room == 0) {
    unsent_.push_back(spectrum);
  } else {
    PackCopy(spectrum);
  }
  counts.room = UINT32_MAX;
  const uint64_t cells = CellCount(spectra_[spectrum].axes);
  if (!counts.copy.empty() || cells * sizeof(uint32_t) > limits_.copy_bytes) return;
  counts.copy.Reserve(cells);
  counts.copy.Resize(cells);
  std::ranges::fill(counts.copy, 0);
  limits_.copy_bytes -= std::min<uint64_t>(counts.copy.capacity_bytes(), limits_.copy_bytes);
}

void Tally::Flush() {
  for (const uint32_t spectrum : unsent_) {
    PackList(spectrum);
    PackCopy(spectrum);
    counts_[spectrum].room = 0;
  }
  unsent_.clear();
  listed_ = 0;
  if (!parcel_.empty()) SendParcel();
}

void Tally::PackList(uint32_t spectrum) {
  const std::vector<Increment> list = std::exchange(counts_[spectrum].list, {});
  if (list.empty()) return;
  parcel_.Put(spectra_[spectrum].id);
  parcel_.PutText({reinterpret_cast<const char*>(list.data()), list.size() * sizeof(Increment)});
  if (parcel_.size() >= limits_.parcel_bytes) SendParcel();
}

void Tally::PackCopy(uint32_t spectrum) {
  Counts& counts = counts_[spectrum];
  uint32_t* const copy = counts.copy.data();
  for (uint32_t cell = 0, cells = counts.copy.size(); cell < cells; ++cell) {
    if (copy[cell] == 0) continue;
    counts.list.push_back({cell, std::exchange(copy[cell], 0)});
    if (counts.list.size() >= most_listed_) PackList(spectrum);
  }
  PackList(spectrum);
}

void Tally::SendParcel() { send_(std::exchange(parcel_, {})); }

}  // namespace muster::spectra
