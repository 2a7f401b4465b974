#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "columns/column.h"
#include "formats/reading.h"
#include "profile/remark.h"

namespace muster {

// A value that does not fit the reading that was guessed for its column. The column has a null in its place.
struct Misfit {
  size_t column = 0;
  Readings fitting;
  uint64_t offset = 0;
  std::string excerpt;
};

// Consecutive records of one input, by column. Its text may point into the reader's window.
struct Batch {
  // A reader passes a batch on when it reaches either size, which keeps it in the cache.
  static constexpr size_t kFullRows = 2048;
  static constexpr size_t kFullBytes = size_t{64} << 10;

  size_t rows() const { return offsets.size(); }
  size_t bytes() const {
    size_t total = offsets.bytes().size();
    for (const Column& column : columns) total += column.bytes();
    return total;
  }
  bool full() const { return rows() >= kFullRows || bytes() >= kFullBytes; }

  // Whether it has nothing to pass on.
  bool empty() const { return rows() == 0 && skipped == 0 && remarks.empty(); }

  // Empties it, keeping its columns and their memory.
  void Clear() {
    for (Column& column : columns) column.Clear();
    offsets.Clear();
    skipped = 0;
    misfits.clear();
    unknown_keys.clear();
    remarks.clear();
  }

  // One that stays valid when the reader goes on.
  Batch Copy() const {
    Batch copy{{}, {}, input, {}, skipped, misfits, unknown_keys, remarks};
    for (const Column& column : columns) copy.columns.push_back(column.Copy());
    copy.offsets.Resize(rows());
    std::ranges::copy(offsets, copy.offsets.begin());
    return copy;
  }

  // Keeps the first of each kind.
  void AddMisfit(size_t column, Readings fitting, uint64_t offset, std::string_view value,
                 decltype(Excerpt)* show = Excerpt) {
    const auto same = [&](const Misfit& other) { return other.column == column && other.fitting == fitting; };
    if (std::none_of(misfits.begin(), misfits.end(), same)) misfits.push_back({column, fitting, offset, show(value)});
  }

  Vector column(size_t index) const { return views.empty() ? columns[index].view() : views[index]; }

  std::vector<Column> columns;
  std::vector<Vector> views;  // In place of the columns, from a PartReader that was allowed to give dictionaries.
  uint64_t input = 0;         // Its place in the list of inputs.
  Array<uint64_t> offsets;    // Where each record starts. With `input`, a row's position.
  uint64_t skipped = 0;       // Records left out for a bad value, under --on-error skip.
  std::vector<Misfit> misfits;
  std::vector<std::pair<std::string, uint64_t>> unknown_keys;  // With their offsets. See JsonOptions::known_keys.
  std::vector<Remark> remarks;
};

}  // namespace muster
