#include <fmt/core.h>

#include "base/scratch.h"
#include "base/units.h"
#include "formats/parquet/fault.h"
#include "formats/parquet/parquet.h"
#include "formats/parquet/write/chunk_writer.h"
#include "formats/parquet/write/piece.h"

namespace muster::parquet {
namespace {

// Unless ROW_GROUP_SIZE is given, a row group ends at either. The first is DuckDB's.
constexpr uint64_t kUsualGroupRows = 122'880;
constexpr uint64_t kUsualGroupBytes = 12 * kMiB;

class PieceStager final : public TableSink::Stager {
 public:
  explicit PieceStager(std::span<const TableSink::Column> columns) : columns_(columns) {}
  void AppendPiece(Chunk& chunk, Buffer& out) override { Piece::Append(out, columns_, chunk); }

 private:
  std::span<const TableSink::Column> columns_;
};

// A block is a row group. Its summary is its metadata, as if it began straight after the magic.
class ParquetSink final : public TableSink, BlockEncoder {
 public:
  bool SetOption(const TableOption& option) override {
    if (option.name == "row_group_size") {
      group_rows_ = option.count();
      if (group_rows_ == 0) option.Require("at least 1");
      group_bytes_ = UINT64_MAX;
      return true;
    }
    if (option.name != "compression" && option.name != "codec") return false;
    static const std::map<std::string, Codec> kCodecs = {
        {"snappy", Codec::kSnappy}, {"zstd", Codec::kZstd},     {"gzip", Codec::kGzip},         {"lz4", Codec::kLz4},
        {"lz4_raw", Codec::kLz4},   {"brotli", Codec::kBrotli}, {"uncompressed", Codec::kNone}, {"none", Codec::kNone}};
    const auto codec = kCodecs.find(LowerCase(option.text));
    if (codec == kCodecs.end()) option.Require("snappy, zstd, gzip, lz4, brotli or uncompressed for Parquet");
    codec_ = codec->second;
    return true;
  }

  std::string extension() const override { return ".parquet"; }
  bool is_text() const override { return false; }

  void Open(std::vector<Column> columns) override {
    columns_ = std::move(columns);
    RenameRepeats(columns_);
    std::vector<Type::Child> fields;
    fields.reserve(columns_.size());
    for (const Column& column : columns_) fields.push_back({column.name, column.type});
    elements_ = ElementsOf(Type::StructOf(std::move(fields)));
    try {
      schema_.emplace(elements_);
    } catch (const Fault& fault) {
      throw Error("cannot write the result as Parquet: " + fault.cause);
    }
    for (const Leaf& leaf : schema_->leaves) paths_.push_back(leaf.path);
  }

  std::unique_ptr<Stager> MakeStager() const override { return std::make_unique<PieceStager>(columns_); }
  const BlockEncoder* encoder() const override { return this; }

 private:
  bool Cut(std::string_view bytes, uint64_t& used, Fill& fill, Take keep) const override {
    const Piece piece(bytes.data());
    size_t count = std::min<uint64_t>(piece.rows() - used, group_rows_ - fill.rows);
    // The row that reaches the limit is the last.
    while (count > 1 && fill.bytes + piece.ValueBytes(columns_, used, count - 1) >= group_bytes_) --count;
    Scratch slice;
    if (count < piece.rows()) piece.AppendSlice(*slice, used, count);
    keep(count < piece.rows() ? slice->view() : bytes);
    fill.rows += count;
    fill.bytes += piece.ValueBytes(columns_, used, count);
    fill.full = fill.rows == group_rows_ || fill.bytes >= group_bytes_;
    used += count;
    return used < piece.rows();
  }

  std::string Encode(ForEachPiece pieces, Take write) const override {
    const auto for_each_piece = [&](FunctionRef<void(const Piece&)> visit) {
      pieces([&](std::string_view joined) {
        for (; !joined.empty(); joined.remove_prefix(Piece(joined.data()).bytes().size())) visit(Piece(joined.data()));
      });
    };
    RowGroup group;
    for_each_piece([&](const Piece& piece) { group.rows += static_cast<int64_t>(piece.rows()); });
    int64_t offset = kMagic.size();
    Array<Text> texts;
    const Schema& schema = schema_.value();
    for (size_t column = 0; column < columns_.size(); ++column) {
      const Field& field = schema.root.children[column];
      for (size_t leaf = field.first_leaf; leaf < field.end_leaf; ++leaf) {
        Shredder shredder(schema, field, leaf);
        const auto for_each_entries = [&](TakeEntries take, const bool& enough) {
          for_each_piece([&](const Piece& piece) {
            if (!enough) shredder.Shred(piece.ColumnAt(column, columns_[column].type, texts), piece.rows(), take);
          });
        };
        try {
          offset +=
              group.columns.emplace_back(WriteColumnChunk(schema.leaves[leaf], codec_, offset, for_each_entries, write))
                  .stored_bytes;
        } catch (const Fault& fault) {
          throw Error(fmt::format("cannot write the column {} as Parquet: {}", Excerpt(field.name), fault.cause));
        }
      }
    }
    Buffer summary;
    AppendRowGroup(summary, group, paths_);
    return std::string(summary.view());
  }

  uint64_t working_bytes() const override { return 2 * kUsualGroupBytes; }
  std::string Prologue() const override { return std::string(kMagic); }

  std::string Epilogue(std::span<const Written> blocks) const override {
    Buffer footer;
    AppendFooter(footer, elements_, paths_, blocks.size(), [&](size_t index) {
      RowGroup group = ParseRowGroup(blocks[index].summary);
      const auto shift = static_cast<int64_t>(blocks[index].offset - kMagic.size());
      for (ColumnChunk& chunk : group.columns) {
        chunk.data_at += shift;
        chunk.dictionary_at += chunk.dictionary_at > 0 ? shift : 0;
      }
      return group;
    });
    footer.Put(static_cast<uint32_t>(footer.size()));
    footer.Append(kMagic);
    return std::string(footer.view());
  }

  Codec codec_ = Codec::kSnappy;
  uint64_t group_rows_ = kUsualGroupRows;
  uint64_t group_bytes_ = kUsualGroupBytes;
  std::vector<Column> columns_;
  std::vector<SchemaElement> elements_;
  std::optional<Schema> schema_;
  std::vector<std::vector<std::string>> paths_;
};

}  // namespace
}  // namespace muster::parquet

namespace muster {

std::unique_ptr<TableSink> MakeParquetSink() { return std::make_unique<parquet::ParquetSink>(); }

}  // namespace muster
