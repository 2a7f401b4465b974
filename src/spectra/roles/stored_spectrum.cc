#include "spectra/roles/stored_spectrum.h"

#include <cmath>

#include "spectra/analysis/tally.h"

namespace muster::spectra {

void StoredSpectrum::Allocate() { histogram_.cells.resize(CellCount(histogram_.axes)); }

void StoredSpectrum::AddTo(Count& cell, int64_t count) {
  const int64_t sum = cell + count;
  cell = static_cast<Count>(std::clamp<int64_t>(sum, -largest_, largest_));
  full_ |= cell != sum;
}

void StoredSpectrum::Add(std::string_view increments) {
  Allocate();
  for (ByteReader in(increments); !in.done();) {
    const auto [cell, count] = in.Get<Tally::Increment>();
    AddTo(histogram_.cells[cell], count);
  }
}

void StoredSpectrum::Restore(const std::vector<Axis>& axes, std::string_view stretches) {
  histogram_ = {axes};
  for (ByteReader in(stretches); !in.done();) {
    Allocate();
    const auto first = in.Get<uint64_t>();
    const std::string_view counts = in.GetText();
    MUSTER_CHECK(first + counts.size() / sizeof(Count) <= histogram_.cells.size());
    std::memcpy(&histogram_.cells[first], counts.data(), counts.size());
  }
}

void StoredSpectrum::AddSamples(std::string_view samples) {
  Allocate();
  const Axis& axis = histogram_.axes[0];
  for (ByteReader in(samples); !in.done();) {
    const auto [time, weight] = in.Get<std::array<double, 2>>();
    if (std::isnan(weight)) continue;
    // Further out, a double cannot tell one channel from the next.
    const bool placeable = std::abs(time) < 0x1p48 * (defined_.high - defined_.low) / defined_.bins;
    if (placeable && (time < axis.low || time >= axis.high)) MoveWindowTo(time);
    AddTo(histogram_.cells[axis.CellOf(time)], static_cast<int64_t>(std::clamp(weight, -0x1p32, 0x1p32)));
  }
}

void StoredSpectrum::MoveWindowTo(double time) {
  Axis& axis = histogram_.axes[0];
  const double span = defined_.high - defined_.low;
  const auto channels = std::span(histogram_.cells).subspan(1, axis.bins);
  size_t kept = 0;
  if (time < axis.low) {
    axis.low = time;
  } else {
    // By whole channels, so that the counts stay at their times.
    const double quarter = std::max(axis.bins / 4, 1U);
    const double moved = quarter * (std::floor((time - axis.high) * axis.bins / span / quarter) + 1);
    axis.low += moved * span / axis.bins;
    kept = static_cast<size_t>(std::max(axis.bins - moved, 0.0));
  }
  axis.high = axis.low + span;
  std::fill(std::ranges::copy(channels.last(kept), channels.begin()).out, channels.end(), 0);
}

void StoredSpectrum::Set(const std::vector<ChannelCount>& channels) {
  if (!channels.empty()) Allocate();
  for (const auto [x, y, count] : channels) AddTo(histogram_.cells[histogram_.CellAt(x, y)] = 0, count);
}

void StoredSpectrum::Clear(bool channels, bool outliers) {
  std::vector<Count>& cells = histogram_.cells;
  if (channels) {
    histogram_.axes[0] = defined_;
    full_ = told_full_ = false;
  }
  if (channels && outliers) std::vector<Count>().swap(cells);
  const uint32_t width = histogram_.axes[0].cells();
  for (uint32_t cell = 0; cell < cells.size(); ++cell) {
    const bool inside = histogram_.Has(int64_t{cell % width} - 1, histogram_.is_2d() ? int64_t{cell / width} - 1 : 0);
    if (inside ? channels : outliers) cells[cell] = 0;
  }
}

}  // namespace muster::spectra
