#pragma once

#include <string>
#include <vector>

#include "base/array.h"
#include "formats/reading.h"
#include "profile/remark.h"

namespace muster {

enum class Type : uint8_t {
  kUint64,
  kInt64,
  kDouble,
  kText,
  kJson,  // Any JSON value, as the text that the input has for it.
};

// The values of one field for the rows of a batch. The reader that fills it and its users agree on the type.
class Column {
 public:
  size_t size() const { return present_.size(); }
  bool IsNull(size_t row) const { return present_[row] == 0; }

  template <class Number>
  Number Get(size_t row) const {
    return std::bit_cast<Number>(cells_[row]);
  }

  std::string_view GetText(size_t row) const {
    const size_t begin = row == 0 ? 0 : cells_[row - 1];
    return {text_.data() + begin, static_cast<size_t>(cells_[row] - begin)};
  }

  template <class Number>
  void Add(Number number) {
    AddCell(std::bit_cast<uint64_t>(number), true);
  }
  void AddNull() { AddCell(text_.size(), false); }
  void AddText(std::string_view text) {
    text_.Append(text);
    EndText();
  }

  // For text that is built in place: append to text(), then call EndText.
  Buffer& text() { return text_; }
  void EndText() { AddCell(text_.size(), true); }

  // For a reader that fills a whole column at once: adds rows, to be set through the pointers.
  std::pair<uint64_t*, uint8_t*> Extend(size_t rows) {
    const size_t before = size();
    cells_.Resize(before + rows);
    present_.Resize(before + rows);
    return {cells_.data() + before, present_.data() + before};
  }

  const uint64_t* cells() const { return cells_.data(); }
  const uint8_t* present() const { return present_.data(); }

  // Keeps the first `rows` rows, and drops any unfinished text.
  void Truncate(size_t rows) {
    cells_.Resize(rows);
    present_.Resize(rows);
    if (!text_.empty()) text_.Resize(rows == 0 ? 0 : cells_[rows - 1]);
  }

  size_t bytes() const { return size() * (sizeof(uint64_t) + 1) + text_.size(); }

 private:
  void AddCell(uint64_t cell, bool present) {
    cells_.Push(cell);
    present_.Push(present ? 1 : 0);
  }

  Array<uint64_t> cells_;  // A number, or where a row's text ends.
  Array<uint8_t> present_;
  Buffer text_;
};

// A value that does not fit the reading that was guessed for its column. The column has a null in its place.
struct Misfit {
  size_t column = 0;
  Readings fitting;
  uint64_t offset = 0;
  std::string excerpt;
};

// Consecutive records of one input, by column.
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

  // Empties it, keeping its memory.
  void Reset(size_t column_count) {
    columns.resize(column_count);
    for (Column& column : columns) column.Truncate(0);
    offsets.Clear();
    skipped = 0;
    misfits.clear();
    unknown_keys.clear();
    remarks.clear();
  }

  // Keeps the first of each kind.
  void AddMisfit(size_t column, Readings fitting, uint64_t offset, std::string_view value,
                 decltype(Excerpt)* show = Excerpt) {
    const auto same = [&](const Misfit& other) { return other.column == column && other.fitting == fitting; };
    if (std::none_of(misfits.begin(), misfits.end(), same)) misfits.push_back({column, fitting, offset, show(value)});
  }

  std::vector<Column> columns;
  uint64_t input = 0;       // Its place in the list of inputs.
  Array<uint64_t> offsets;  // Where each record starts. With `input`, a row's position.
  uint64_t skipped = 0;     // Records left out for a bad value, under --on-error skip.
  std::vector<Misfit> misfits;
  std::vector<std::pair<std::string, uint64_t>> unknown_keys;  // With their offsets. See JsonOptions::known_keys.
  std::vector<Remark> remarks;
};

}  // namespace muster
