#include "formats/ring/ring_framing.h"

#include <fmt/core.h>

#include "base/error.h"

namespace muster {
namespace {

// Stricter than reading is, since it must tell items from other bytes.
bool LooksLikeItem(std::string_view bytes, int format) {
  const RingHeader header(bytes.data());
  if (!IsPossibleItem(header, format) || NameOf(RingType{header.type}).empty()) return false;
  if (format == 10 || bytes.size() < 12) return true;
  const uint32_t body_header = RingFields(bytes, header.swapped).u32(8);
  return body_header == 0 || body_header == 4 ||
         (body_header >= BodyHeader::kBytes && body_header <= 256 && body_header <= header.size - 8);
}

// A state change has another size in each format, with or without a body header.
std::optional<int> FormatProvenBy(std::string_view item) {
  const RingHeader header(item.data());
  if (RingType{header.type} == RingType::kRingFormat && item.size() >= 16)
    return RingFields(item, header.swapped).u16(12) == 11 ? 11 : 12;
  if (RingType{header.type} > RingType::kResumeRun) return std::nullopt;
  if (header.size == 104) return 10;
  if (header.size == 109 || header.size == 125) return 11;
  return header.size == 113 || header.size == 129 ? std::optional(12) : std::nullopt;
}

}  // namespace

int JudgeRingFormat(std::string_view head, const RingOptions& options) {
  if (options.format != 0) return options.format;
  head = head.substr(0, kRingJudgedBytes);
  int suggested = 11;
  while (head.size() >= 12) {
    const RingHeader header(head.data());
    if (header.size < RingHeader::kBytes || header.type > UINT16_MAX) break;
    if (const std::optional<int> proven = FormatProvenBy(head.substr(0, header.size))) return *proven;
    const uint32_t body_header = header.size < 12 ? 1 : RingFields(head, header.swapped).u32(8);
    if (body_header == 4 && suggested == 11) suggested = 12;
    if (body_header != 0 && body_header != 4 && body_header != BodyHeader::kBytes &&
        RingType{header.type} != RingType::kUnknownPayload)
      suggested = 10;
    head.remove_prefix(std::min<size_t>(header.size, head.size()));
  }
  return options.format_of_first != 0 ? options.format_of_first : suggested;
}

ItemChain ChainAt(std::string_view bytes, size_t at, int format, size_t most) {
  ItemChain chain{0, at};
  for (; chain.items < most && chain.end + RingHeader::kBytes <= bytes.size() &&
         LooksLikeItem(bytes.substr(chain.end), format);
       ++chain.items) {
    chain.end += RingHeader(bytes.data() + chain.end).size;
  }
  return chain;
}

void RefuseImpossibleItem(const RingHeader& header, std::string_view input, uint64_t offset) {
  const char* const cause =
      offset == 0 ? "this is not a file of ring items" : "the data is corrupt here, or in the size before";
  throw InputError(input, offset, fmt::format("{}: no item has size {} and type {}", cause, header.size, header.type));
}

void RefuseUnlessCutShort(std::string_view rest, int format, std::string_view input, uint64_t offset) {
  constexpr size_t kConvincing = 16;
  for (size_t at = RingHeader::kBytes; at < rest.size(); ++at) {
    const ItemChain chain = ChainAt(rest, at, format, kConvincing);
    if ((chain.items < kConvincing && chain.end != rest.size()) || IsFragmentPayload(rest, at)) continue;
    throw InputError(input, offset,
                     fmt::format("the size {} is corrupt: it runs past the end, but other items follow from byte {}",
                                 RingHeader(rest.data()).size, offset + at));
  }
}

std::string CutShortWarning(std::string_view input, uint64_t offset) {
  return fmt::format("{}: byte {}: the last item is cut short, and left out", input, offset);
}

}  // namespace muster
