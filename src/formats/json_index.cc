#include "formats/json_index.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/json_index.cc"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.
#include <hwy/highway.h>

#include "formats/byte_masks-inl.h"

#ifndef MUSTER_JSON_INDEX_STATE
#define MUSTER_JSON_INDEX_STATE
namespace muster {

// What one run of 64-byte blocks hands to the next.
struct JsonScanState {
  uint64_t in_string = 0;        // All ones or all zeros.
  uint64_t escaped = 0;          // 1 if the last byte was a backslash that escapes the next.
  uint64_t after_delimiter = 1;  // 1 if a string may open at the next byte.
  uint32_t position = 0;
  bool fault = false;  // At `position`.
};

}  // namespace muster
#endif

HWY_BEFORE_NAMESPACE();
namespace muster::HWY_NAMESPACE {
namespace {

// A bit for each byte of a block.
struct Classes {
  uint64_t quote = 0;
  uint64_t backslash = 0;
  uint64_t bracket = 0;
  uint64_t space = 0;
  uint64_t control = 0;
  uint64_t separator = 0;  // Comma or colon.
};

HWY_INLINE Classes Classify(const char* block) {
  const ByteTag d;
  Classes classes;
#pragma GCC unroll 4
  for (size_t at = 0; at < kBlockBytes; at += hn::Lanes(d)) {
    const auto bytes = hn::LoadU(d, reinterpret_cast<const uint8_t*>(block) + at);
    const auto folded = hn::Or(bytes, hn::Set(d, 0x20));  // Makes square brackets curly.
    classes.quote |= Bits(Is(bytes, '"')) << at;
    classes.backslash |= Bits(Is(bytes, '\\')) << at;
    classes.bracket |= Bits(hn::Or(Is(folded, '{'), Is(folded, '}'))) << at;
    classes.space |= Bits(IsOneOf<' ', '\t', '\n', '\r'>(bytes)) << at;
    classes.control |= Bits(Is(hn::And(bytes, hn::Set(d, 0xE0)), 0)) << at;
    classes.separator |= Bits(IsOneOf<',', ':'>(bytes)) << at;
  }
  return classes;
}

// The bytes that follow an odd number of backslashes, other than backslashes. Adding a run's first bit to the run
// carries to the byte after it; the run is odd if that byte and the first differ in the parity of their places.
HWY_INLINE uint64_t Escaped(uint64_t backslash, uint64_t& carry) {
  constexpr uint64_t kEvenPlaces = 0x5555555555555555;
  const uint64_t carried_in = carry;
  backslash &= ~carried_in;
  const uint64_t first = backslash & ~(backslash << 1);
  const uint64_t after_even_start = backslash + (first & kEvenPlaces);
  uint64_t after_odd_start = 0;
  carry = __builtin_add_overflow(backslash, first & ~kEvenPlaces, &after_odd_start) ? 1 : 0;
  return (((after_even_start & ~kEvenPlaces) | (after_odd_start & kEvenPlaces)) & ~backslash) | carried_in;
}

}  // namespace

// Indexes whole blocks from state.position up to `end`, ignoring bytes from `size` on. Returns the new end of
// `positions`, which needs room for a position for each byte, and kBlockBytes more.
uint32_t* ScanJsonBlocks(const char* text, uint32_t end, uint32_t size, JsonScanState& state, uint64_t* marks,
                         uint32_t* positions) {
  uint64_t string_carry = state.in_string;
  uint64_t escape_carry = state.escaped;
  uint64_t delimiter_carry = state.after_delimiter;
  size_t at = state.position;
  for (; at < end; at += kBlockBytes) {
    const Classes is = Classify(text + at);
    const uint64_t quote = is.quote & ~Escaped(is.backslash, escape_carry);
    // From an opening quote up to, but not including, the closing one.
    const uint64_t in_string = PrefixXor(quote) ^ string_carry;
    string_carry = static_cast<uint64_t>(static_cast<int64_t>(in_string) >> 63);
    marks[at / kBlockBytes] = ~(in_string | is.space) | quote | is.backslash;
    const uint64_t bracket = is.bracket & ~in_string;
    positions = AppendPositions(bracket, at, positions);

    // A lost quote turns strings inside out. That shows within a few bytes, even in text with no line breaks.
    const uint64_t delimiter = is.space | is.separator | is.bracket;
    const uint64_t misplaced_quote = quote & ~((delimiter << 1) | delimiter_carry);
    delimiter_carry = delimiter >> 63;
    const uint64_t fault =
        (in_string & (is.control | misplaced_quote)) | (~in_string & ((is.control & ~is.space) | is.backslash));
    if (HWY_UNLIKELY(fault != 0) && at + std::countr_zero(fault) < size) {
      state.position = at + std::countr_zero(fault);
      state.fault = true;
      return positions;
    }
  }
  state = {string_carry, escape_carry, delimiter_carry, end};
  return positions;
}

}  // namespace muster::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace muster {

HWY_EXPORT(ScanJsonBlocks);

void JsonIndex::Build(std::string_view text, bool starts_in_string, size_t most_brackets) {
  // Working in pieces bounds the room that must be set aside for brackets.
  constexpr uint32_t kPieceBytes = 16384;
  const auto size = static_cast<uint32_t>(text.size());
  marks_.Resize(size / 64 + 1);
  positions_.Clear();
  JsonScanState state{.in_string = starts_in_string ? ~uint64_t{0} : 0};
  while (state.position < size && !state.fault && positions_.size() <= most_brackets) {
    const size_t before = positions_.size();
    positions_.Resize(before + kPieceBytes + 64);
    const uint32_t* const end = HWY_DYNAMIC_DISPATCH(ScanJsonBlocks)(
        text.data(), std::min(size, state.position + kPieceBytes), size, state, marks_.data(), &positions_[before]);
    positions_.Resize(end - positions_.data());
  }
  // The last block reaches past the end, or past a fault.
  positions_.Resize(std::lower_bound(positions_.begin(), positions_.end(), state.position) - positions_.begin());
  partners_.Resize(positions_.size());
  text_ = text.data();
  size_ = state.position;
  stopped_at_fault_ = state.fault;
}

uint32_t JsonIndex::Pair(uint32_t opening, bool& fault) {
  // Openers and closers alternate unpredictably, so both take the same path, with no branch. Each bracket is written
  // down as the partner of the innermost open one; the closer comes last, and so is the one that stays.
  std::array<uint64_t, kMaxJsonDepth + 2> open;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  const char* const text = text_;
  const uint32_t* const positions = positions_.data();
  uint32_t* const partners = partners_.data();
  const size_t count = brackets();
  open[0] = uint64_t{opening} << 8 | static_cast<uint8_t>(text[positions[opening]]);
  size_t innermost = 0;
  uint64_t mismatches = 0;
  size_t at = opening + 1;
  for (; at < count && innermost < kMaxJsonDepth; ++at) {
    const uint64_t c = static_cast<uint8_t>(text[positions[at]]);
    const uint64_t enclosing = open[innermost];
    partners[enclosing >> 8] = at;
    open[innermost + 1] = uint64_t{at} << 8 | c;
    // In ASCII, bit 1 is set in the openers, bit 2 in the closers, and bit 5 in the curly pair.
    mismatches |= (c ^ enclosing) & (c << 3);
    innermost += static_cast<size_t>(c & 2) - 1;
  }
  fault = (mismatches & 0x20) != 0 || innermost == kMaxJsonDepth;
  return !fault && innermost == SIZE_MAX ? at - 1 : kUnpaired;
}

}  // namespace muster
#endif
