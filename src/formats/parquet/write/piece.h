// Rows on their way to a row group, by column: a chunk with its text in one run of bytes.
#pragma once

#include "formats/table/table_sink.h"

namespace muster::parquet {

class Piece {
 public:
  static void Append(Buffer& out, std::span<const TableSink::Column> columns, Chunk& chunk);

  // The first of several that lie end to end.
  explicit Piece(const char* bytes) : bytes_(bytes), header_(Load<Header>(bytes)) {}

  std::string_view bytes() const { return {bytes_, static_cast<size_t>(header_.bytes)}; }
  size_t rows() const { return header_.count; }

  // Appends a copy that stands only for some of its rows.
  void AppendSlice(Buffer& out, size_t first, size_t count) const;

  // The size of some of its values, which does not depend on what other rows it has.
  uint64_t ValueBytes(std::span<const TableSink::Column> columns, size_t first, size_t count) const;

  // Flat. The piece must be aligned as an allocation is, and `texts` is for its cells if those are text.
  Vector ColumnAt(size_t index, Type type, Array<Text>& texts) const;

 private:
  struct Header {
    uint64_t bytes;
    uint32_t stored_rows;
    uint16_t first;
    uint16_t count;
  };

  const char* PresentAt(size_t index) const {
    return bytes_ + Load<uint64_t>(bytes_ + sizeof(Header) + index * sizeof(uint64_t));
  }
  const char* CellsAt(size_t index) const;

  const char* bytes_;
  Header header_;
};

}  // namespace muster::parquet
