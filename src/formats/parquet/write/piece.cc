// After the header comes where each column begins. A column is which rows are present, then its cells; or, for text,
// where each value begins, where the last ends, and the bytes. Each of those starts at a multiple of 16.
#include "formats/parquet/write/piece.h"

#include "base/short_bytes.h"

namespace muster::parquet {
namespace {

size_t RoundedUp(size_t bytes) { return (bytes + 15) / 16 * 16; }

void AppendTexts(Buffer& out, Vector values, size_t rows) {
  char* const places = out.Extend(RoundedUp((rows + 1) * sizeof(uint32_t)));
  uint64_t total = 0;
  for (size_t row = 0; row <= rows; ++row) {
    Store(places + row * sizeof(uint32_t), static_cast<uint32_t>(total));
    if (row < rows) total += values.as<Text>()[row].size() * values.present[row];
  }
  if (total > INT32_MAX) throw Error("some rows have over 2 GiB of text together, the limit for Parquet");
  char* to = out.Extend(RoundedUp(total));
  for (size_t row = 0; row < rows; ++row) {
    if (values.present[row] != 0) to = CopyPadded(to, values.as<Text>()[row]);
  }
}

}  // namespace

void Piece::Append(Buffer& out, std::span<const TableSink::Column> columns, Chunk& chunk) {
  const size_t begin = out.size();
  const size_t rows = chunk.rows;
  out.Extend(sizeof(Header) + RoundedUp(columns.size() * sizeof(uint64_t)));
  for (size_t i = 0; i < columns.size(); ++i) {
    const Type type = columns[i].type;
    const Vector values = chunk.Flat(columns[i].slot, type);
    Store<uint64_t>(out.data() + begin + sizeof(Header) + i * sizeof(uint64_t), out.size() - begin);
    std::memcpy(out.Extend(RoundedUp(rows)), values.present, rows);
    if (CellOf(type) == Cell::kText) {
      AppendTexts(out, values, rows);
    } else {
      std::memcpy(out.Extend(RoundedUp(rows * CellBytes(type))), values.cells, rows * CellBytes(type));
    }
  }
  Store(out.data() + begin, Header{out.size() - begin, static_cast<uint32_t>(rows), 0, static_cast<uint16_t>(rows)});
}

const char* Piece::CellsAt(size_t index) const { return PresentAt(index) + RoundedUp(header_.stored_rows); }

void Piece::AppendSlice(Buffer& out, size_t first, size_t count) const {
  out.Put(Header{header_.bytes, header_.stored_rows, static_cast<uint16_t>(header_.first + first),
                 static_cast<uint16_t>(count)});
  out.Append(bytes().substr(sizeof(Header)));
}

uint64_t Piece::ValueBytes(std::span<const TableSink::Column> columns, size_t first, size_t count) const {
  uint64_t bytes = 0;
  for (size_t i = 0; i < columns.size(); ++i) {
    const auto place = [&](size_t row) {
      return Load<uint32_t>(CellsAt(i) + (header_.first + row) * sizeof(uint32_t));
    };
    const bool is_text = CellOf(columns[i].type) == Cell::kText;
    bytes += count + (is_text ? count * sizeof(uint32_t) + place(first + count) - place(first)
                              : count * CellBytes(columns[i].type));
  }
  return bytes;
}

Vector Piece::ColumnAt(size_t index, Type type, Array<Text>& texts) const {
  const auto* const present = reinterpret_cast<const uint8_t*>(PresentAt(index));
  if (CellOf(type) != Cell::kText) return Vector{CellsAt(index), present}.From(header_.first, type);
  const uint32_t* const places = reinterpret_cast<const uint32_t*>(CellsAt(index)) + header_.first;
  const char* const text = CellsAt(index) + RoundedUp((header_.stored_rows + 1) * sizeof(uint32_t));
  texts.Resize(rows());
  Text* const cells = texts.data();
  for (size_t row = 0, end = rows(); row < end; ++row) cells[row] = {text + places[row], places[row + 1] - places[row]};
  return {cells, present + header_.first};
}

}  // namespace muster::parquet
