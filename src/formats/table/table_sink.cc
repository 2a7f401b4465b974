#include "formats/table/table_sink.h"

#include <set>

#include "base/units.h"
#include "storage/output/compress.h"

namespace muster {
namespace {

class Compressor final : public BlockEncoder {
 public:
  explicit Compressor(bool gzip) : gzip_(gzip) {}

  bool Cut(std::string_view piece, uint64_t& used, Fill& fill, Take keep) const override {
    const std::string_view part = piece.substr(used, kBlockBytes - fill.bytes);
    keep(part);
    fill.bytes += part.size();
    fill.full = fill.bytes == kBlockBytes;
    used += part.size();
    return used < piece.size();
  }

  std::string Encode(ForEachPiece pieces, Take write) const override {
    Buffer text;
    text.Reserve(kBlockBytes);
    pieces([&](std::string_view piece) { text.Append(piece); });
    Buffer out;
    if (!gzip_) AppendZstdFrame(out, text.view());
    for (size_t at = 0; gzip_ && at < text.size(); at += kLongestBgzfBlock) {
      AppendBgzfBlock(out, text.view().substr(at, kLongestBgzfBlock));
    }
    write(out.view());
    return "";
  }

  uint64_t working_bytes() const override { return 4 * kMiB; }

  std::string Epilogue(std::span<const Written> blocks) const override {
    Buffer out;
    if (gzip_) AppendBgzfBlock(out, "");
    if (!gzip_ && blocks.empty()) AppendZstdFrame(out, "");  // An empty file is not zstd.
    return std::string(out.view());
  }

 private:
  static constexpr uint64_t kBlockBytes = 16 * kLongestBgzfBlock;

  const bool gzip_;
};

}  // namespace

void RenameRepeats(std::vector<TableSink::Column>& columns) {
  std::set<std::string> names;
  for (TableSink::Column& column : columns) {
    const std::string given = column.name;
    for (int copy = 1; !names.insert(column.name).second; ++copy) column.name = given + "_" + std::to_string(copy);
  }
}

const BlockEncoder& TextCompressor(std::string_view codec) {
  static const Compressor gzip(true);
  static const Compressor zstd(false);
  return codec == "gzip" ? gzip : zstd;
}

}  // namespace muster
