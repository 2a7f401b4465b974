#pragma once

#include <functional>

#include "base/array.h"
#include "spectra/analysis/columns.h"

namespace muster::spectra {

// The counts that one worker has yet to send to the sink. A spectrum gets a copy of its cells when it is first filled,
// while there is room; the others get lists of increments.
class Tally {
 public:
  struct Increment {
    uint32_t cell;
    uint32_t count;
  };
  struct Limits {
    uint64_t copy_bytes = 0;  // For all copies together.
    size_t parcel_bytes = 0;
  };

  // A parcel holds, for one spectrum after another, its id and a text of Increments.
  using Send = std::function<void(Buffer parcel)>;

  Tally(const std::vector<Spectrum>& spectra, Limits limits, Send send);

  // `spectrum` is an index into the spectra given.
  void Add(uint32_t spectrum, const CellColumn& cells, RowSet rows) {
    Counts& counts = Open(spectrum, EventTable::kRows);
    uint32_t* const copy = counts.copy.data();
    if (counts.copy.empty()) return ForEachRow(rows, [&](int row) { List(counts, cells[row]); });
    ForEachRowFast(rows, [&](int row) { ++copy[cells[row]]; });
  }
  void Add(uint32_t spectrum, uint32_t cell) {
    Counts& counts = Open(spectrum, 1);
    if (counts.copy.empty()) return List(counts, cell);
    ++counts.copy[cell];
  }

  // Sends everything.
  void Flush();

 private:
  struct Counts {
    Array<uint32_t> copy;
    std::vector<Increment> list;
    uint32_t room = 0;  // For increments, before a cell of the copy could wrap. 0 while there is nothing to send.
  };

  Counts& Open(uint32_t spectrum, uint32_t increments) {
    Counts& counts = counts_[spectrum];
    if (counts.room <= increments || listed_ >= most_listed_) [[unlikely]]
      MakeRoom(spectrum);
    counts.room -= increments;
    return counts;
  }
  void List(Counts& counts, uint32_t cell) {
    counts.list.push_back({cell, 1});
    ++listed_;
  }
  void MakeRoom(uint32_t spectrum);
  void PackList(uint32_t spectrum);
  void PackCopy(uint32_t spectrum);
  void SendParcel();

  const std::vector<Spectrum>& spectra_;
  Limits limits_;
  const size_t most_listed_;
  const Send send_;
  std::vector<Counts> counts_;
  std::vector<uint32_t> unsent_;
  size_t listed_ = 0;
  Buffer parcel_;
};

}  // namespace muster::spectra
