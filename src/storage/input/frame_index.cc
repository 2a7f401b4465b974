#include "storage/input/frame_index.h"

#include <zstd.h>

namespace muster {
namespace {

struct FrameSizes {
  uint64_t stored_bytes = 0;
  uint64_t size = 0;
};

// A gzip member whose one extra field, BC, gives its length. Like any, it ends with its size.
std::optional<FrameSizes> BgzfFrameAt(InputFile& file, uint64_t offset, std::string_view header) {
  using namespace std::string_view_literals;
  if (header.size() < 18 || header.substr(10, 6) != "\6\0BC\2\0"sv) return std::nullopt;
  const uint64_t stored_bytes = Load<uint16_t>(&header[16]) + 1;
  Buffer trailer;
  if (stored_bytes < 26 || file.ReadAt(offset + stored_bytes - 4, 4, trailer).size() < 4) return std::nullopt;
  return FrameSizes{stored_bytes, Load<uint32_t>(trailer.data())};
}

// By RFC 8878: a header, blocks that each have three bytes of their own, and perhaps a checksum.
std::optional<FrameSizes> ZstdFrameAt(InputFile& file, uint64_t offset, std::string_view header, uint64_t longest) {
  FrameSizes frame{.size = ZSTD_getFrameContentSize(header.data(), header.size())};
  if (frame.size > longest) return std::nullopt;  // Its codes for no size and for an error are too.
  const auto descriptor = static_cast<uint8_t>(header[4]);
  const bool single_segment = (descriptor & 0x20) != 0;
  constexpr std::array kDictionaryBytes = {0, 1, 2, 4};
  const std::array size_bytes = {single_segment ? 1 : 0, 2, 4, 8};
  frame.stored_bytes = (single_segment ? 5 : 6) + kDictionaryBytes[descriptor % 4] + size_bytes[descriptor / 64];
  Buffer bytes;
  for (uint32_t block = 0; block % 2 == 0;) {
    if (file.ReadAt(offset + frame.stored_bytes, 3, bytes).size() < 3 || frame.stored_bytes > 2 * longest)
      return std::nullopt;
    block = Load<uint32_t>(bytes.data()) & 0xFFFFFF;
    const bool repeats_one_byte = block / 2 % 4 == 1;
    if (block == 0) return std::nullopt;
    frame.stored_bytes += 3 + (repeats_one_byte ? 1 : block / 8);
  }
  frame.stored_bytes += (descriptor & 4) != 0 ? 4 : 0;
  return frame;
}

}  // namespace

bool LacksEndOfBgzf(InputFile& file) {
  constexpr uint64_t kEmptyBlockBytes = 28;
  Buffer bytes;
  if (!file.seekable() || file.size() < kEmptyBlockBytes) return false;
  const std::string_view head = file.ReadAt(0, kEmptyBlockBytes, bytes);
  if (!head.starts_with("\x1f\x8b\x08\x04") || !BgzfFrameAt(file, 0, head)) return false;
  const uint64_t last = file.size() - kEmptyBlockBytes;
  return !BgzfFrameAt(file, last, file.ReadAt(last, kEmptyBlockBytes, bytes));
}

std::optional<FrameIndex> IndexFrames(InputFile& file, uint64_t part_bytes, uint64_t longest_frame) {
  FrameIndex index{{InputPart{}}};
  Buffer bytes;
  uint64_t offset = 0;
  while (offset < file.size()) {
    const std::string_view header = file.ReadAt(offset, 18, bytes);
    const uint32_t magic = header.size() >= 8 ? Load<uint32_t>(header.data()) : 0;
    std::optional<FrameSizes> frame;
    if (magic == 0x04088B1F) {
      frame = BgzfFrameAt(file, offset, header);
    } else if (magic == ZSTD_MAGICNUMBER) {
      frame = ZstdFrameAt(file, offset, header, longest_frame);
    } else if ((magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START) {
      frame = FrameSizes{uint64_t{8} + Load<uint32_t>(&header[4])};
    }
    if (!frame || frame->size > longest_frame) return std::nullopt;
    if (frame->size > 0 && index.size - index.parts.back().begin >= part_bytes)
      index.parts.push_back({index.size, offset});
    index.size += frame->size;
    offset += frame->stored_bytes;
  }
  return offset == file.size() && index.parts.size() > 1 ? std::optional(std::move(index)) : std::nullopt;
}

}  // namespace muster
