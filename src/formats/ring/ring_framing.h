// Where ring items begin and end, and which format they have. docs/spectra/events.md gives the rules.
#pragma once

#include "base/units.h"
#include "formats/ring/ring_item.h"

namespace muster {

struct RingOptions {
  int format = 0;           // If the user has said. Otherwise each input is judged by its first items.
  int format_of_first = 0;  // For an input whose items do not prove one, such as a later segment of a run.
};

inline constexpr size_t kRingJudgedBytes = 64 * kKiB;

// The format that the first items of an input prove or, failing that, suggest.
int JudgeRingFormat(std::string_view head, const RingOptions& options);

inline bool IsPossibleItem(const RingHeader& header, int format) {
  constexpr uint32_t kLargestItem = 256 * kMiB;
  return header.type - 1 < UINT16_MAX && header.size >= (format == 10 ? 8U : 12U) && header.size <= kLargestItem;
}

// One event builder writes its unknown payloads in format 10, whatever the rest is.
inline bool HasBodyHeaderField(RingType type) {
  return type == RingType::kPhysicsEvent ||
         (type <= RingType::kGlomInfo && type != RingType::kUnknownPayload && !NameOf(type).empty());
}

// An item inside a built event follows its fragment's header, which repeats its size.
inline bool IsFragmentPayload(std::string_view bytes, size_t at) {
  return at >= 8 && bytes.substr(at - 8, 4) == bytes.substr(at, 4);
}

struct ItemChain {
  size_t items = 0;
  uint64_t end = 0;
};

// The items that seem to follow each other from `at`, up to `most`.
ItemChain ChainAt(std::string_view bytes, size_t at, int format, size_t most);

[[noreturn]] void RefuseImpossibleItem(const RingHeader& header, std::string_view input, uint64_t offset);

// An item that runs past the end of its input was cut short, unless whole ones lie inside `rest`, its remains.
void RefuseUnlessCutShort(std::string_view rest, int format, std::string_view input, uint64_t offset);

std::string CutShortWarning(std::string_view input, uint64_t offset);

}  // namespace muster
