#pragma once

#include <string_view>
#include <utility>

#include "spectra/model/histogram.h"

namespace muster::spectra {

// A spectrum's counts, in the sink.
class StoredSpectrum {
 public:
  StoredSpectrum(const std::vector<Axis>& axes, CellType cell_type)
      : defined_(axes[0]), largest_(LargestCount(cell_type)), histogram_{axes} {}

  const Histogram& histogram() const { return histogram_; }

  // Whether a channel has lost counts for being full, the first time that this is asked after it has.
  bool TakeNewlyFull() { return full_ && !std::exchange(told_full_, true); }

  // Tally::Increments.
  void Add(std::string_view increments);

  // For a strip chart: pairs of doubles, a time and a weight.
  void AddSamples(std::string_view samples);

  // The channels must exist.
  void Set(const std::vector<ChannelCount>& channels);

  // Replaces all by stretches of cells: each is the number of its first, and its counts as a text.
  void Restore(const std::vector<Axis>& axes, std::string_view stretches);

  void Clear(bool channels, bool outliers);

 private:
  void Allocate();
  void AddTo(Count& cell, int64_t count);
  void MoveWindowTo(double time);

  const Axis defined_;
  const Count largest_;
  Histogram histogram_;
  bool full_ = false;
  bool told_full_ = false;
};

}  // namespace muster::spectra
