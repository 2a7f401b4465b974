#include "formats/json/json_index.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/json/json_index.cc"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.
#include <hwy/highway.h>

#include "formats/byte_masks-inl.h"

HWY_BEFORE_NAMESPACE();
namespace muster::HWY_NAMESPACE {
namespace {

// A bit for each byte of a block.
struct Classes {
  uint64_t quote = 0;
  uint64_t bracket = 0;
  // Control characters, and quotes that a small letter follows. A lost quote turns strings inside out, and then a
  // string soon seems to close with such a quote, or to hold a line break.
  uint64_t suspect = 0;
  uint64_t rare = 0;  // Not 0 if there is a backslash or a NUL anywhere.
};

// One comparison finds both kinds of suspect, once each range is moved to the bottom of the signed bytes. Only 31
// values lie between ']' and '}', so the last control character, 0x1F, is let through.
HWY_INLINE ByteMask IsSuspect(Bytes bytes, Bytes following, ByteMask quote) {
  const ByteTag d;
  const hn::RebindToSigned<ByteTag> signed_d;
  const Bytes moved =
      hn::IfThenElse(quote, hn::Add(following, hn::Set(d, 0x80 - '^')), hn::Xor(bytes, hn::Set(d, 0x80)));
  return hn::RebindMask(d, hn::Lt(hn::BitCast(signed_d, moved), hn::Set(signed_d, -128 + ('}' - '^'))));
}

HWY_INLINE Classes Classify(const char* block) {
  const ByteTag d;
  Classes classes;
  ByteMask rare = hn::FirstN(d, 0);
#pragma GCC unroll 4
  for (size_t at = 0; at < kBlockBytes; at += hn::Lanes(d)) {
    const Bytes bytes = LoadBytes(block + at);
    const ByteMask quote = Is(bytes, '"');
    classes.quote |= Bits(quote) << at;
    classes.bracket |= Bits(IsOneOf<'{', '}'>(hn::Or(bytes, hn::Set(d, 0x20)))) << at;  // Bit 5 makes [] curly.
    classes.suspect |= Bits(IsSuspect(bytes, LoadBytes(block + at + 1), quote)) << at;
    rare = hn::Or(rare, IsOneOf<'\\', '\0'>(bytes));
  }
  classes.rare = Bits(rare);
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

// Writes the marks and the brackets of each block from state.position up to `end`.
HWY_INLINE void MaskBlocks(const char* text, size_t end, size_t size, JsonIndex::State& state, uint64_t* marks,
                           uint64_t* brackets) {
  const size_t begin = state.position;
  const size_t blocks = (end - begin + kBlockBytes - 1) / kBlockBytes;
  const char* block = text + begin;
  marks += begin / kBlockBytes;
  uint64_t string_carry = state.in_string;
  uint64_t escape_carry = state.escaped;
  size_t i = 0;

  // Returns the faults.
  const auto finish_block = [&](uint64_t quote, uint64_t bracket, uint64_t suspect, uint64_t only_in_strings) HWY_ATTR {
    marks[i] = quote | only_in_strings;
    // From an opening quote up to, but not including, the closing one.
    const uint64_t in_string = PrefixXor(quote) ^ string_carry;
    string_carry = static_cast<uint64_t>(static_cast<int64_t>(in_string) >> 63);
    brackets[i] = bracket & ~in_string;
    return (suspect & (in_string ^ quote)) | (only_in_strings & ~in_string);
  };

  for (; i < blocks; ++i, block += kBlockBytes) {
    const Classes is = Classify(block);
    uint64_t fault = 0;
    if (HWY_LIKELY((is.rare | escape_carry) == 0)) {
      fault = finish_block(is.quote, is.bracket, is.suspect, 0);
    } else {
      const uint64_t backslash = Matches(block, '\\');
      const uint64_t escaped_quote = is.quote & Escaped(backslash, escape_carry);
      fault = finish_block(is.quote ^ escaped_quote, is.bracket, is.suspect & ~escaped_quote,
                           backslash | Matches(block, '\0'));
    }
    if (HWY_UNLIKELY(fault != 0)) {
      const size_t place = block - text + std::countr_zero(fault);
      // A quote that is the last byte was judged by one that is not text.
      if (place + 1 < size || (place + 1 == size && text[place] != '"')) {
        state.position = place;
        state.fault = true;
        return;
      }
    }
  }
  state = {string_carry, escape_carry, static_cast<uint32_t>(end)};
}

}  // namespace

// Indexes the next piece of a text. Returns the new end of `positions`, which needs room for a position for each byte
// of a piece, and kBlockBytes more.
//
// Masks first and positions after: where a position is stored depends on all the work before it, and a processor that
// does not speculate past such stores (most virtual machines) would finish each block before loading the next.
uint32_t* ScanJsonPiece(const char* text, uint32_t size, JsonIndex::State& state, uint64_t* marks,
                        uint32_t* positions) {
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init)
  std::array<uint64_t, JsonIndex::kPieceBytes / kBlockBytes> brackets;
  const uint32_t begin = state.position;
  MaskBlocks(text, std::min(size, begin + JsonIndex::kPieceBytes), size, state, marks, brackets.data());
  const size_t blocks = (state.position - begin + kBlockBytes - 1) / kBlockBytes;
  return AppendPositions({brackets.data(), blocks}, begin, positions);
}

}  // namespace muster::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace muster {

HWY_EXPORT(ScanJsonPiece);

void JsonIndex::Start(std::string_view text, bool starts_in_string, size_t most_brackets) {
  text_ = text.data();
  text_size_ = static_cast<uint32_t>(text.size());
  most_brackets_ = most_brackets;
  state_ = {.in_string = starts_in_string ? ~uint64_t{0} : 0};
  marks_.Resize(text.size() / 64 + 1);
  positions_.Clear();
}

bool JsonIndex::Extend(size_t bytes) {
  const uint32_t from = size();
  while (size() - from < bytes && size() < text_size_ && !state_.fault && brackets() <= most_brackets_) {
    const size_t before = positions_.size();
    positions_.Resize(before + kPieceBytes + 64);
    const uint32_t* end =
        HWY_DYNAMIC_DISPATCH(ScanJsonPiece)(text_, text_size_, state_, marks_.data(), &positions_[before]);
    while (end != &positions_[before] && end[-1] >= size())
      --end;  // The last block may reach past the text or a fault.
    positions_.Resize(end - positions_.data());
  }
  depths_.Resize(positions_.size());
  return size() > from;
}

// Openers and closers alternate unpredictably, so both take one path with no branch, and the stack is a register: a
// 1, then a bit for each open bracket that says whether it is curly. A closer rotates its opener's bit to the top and
// cancels it. So the top bit is set only by a mismatch, or by nesting too deep for the register.
uint32_t JsonIndex::Pair(uint32_t opening, bool& fault) {
  struct Moves {
    std::array<uint64_t, 128> flip{};
    std::array<uint32_t, 128> turn{};
  };
  static constexpr Moves kMoves = [] {
    Moves moves;
    moves.turn['['] = moves.turn['{'] = 1;
    moves.turn[']'] = moves.turn['}'] = UINT32_MAX;
    moves.flip['{'] = 1;
    moves.flip['}'] = uint64_t{1} << 63;
    return moves;
  }();

  const auto* const text = reinterpret_cast<const uint8_t*>(text_);
  const uint32_t* const positions = positions_.data();
  uint8_t* const depths = depths_.data();
  const size_t count = brackets();
  uint64_t stack = 1;
  uint8_t depth = 0;
  size_t at = opening;
  do {
    const size_t c = text[positions[at]];
    const uint32_t turn = kMoves.turn[c];
    stack = (stack << (turn & 63) | stack >> (-turn & 63)) ^ kMoves.flip[c];  // GCC 12's std::rotl has a branch.
    depths[at++] = depth += turn;
  } while (static_cast<int64_t>(stack) > 1 && at < count);
  if (static_cast<int64_t>(stack) < 0) return PairPlainly(opening, fault);
  return stack == 1 ? at - 1 : kUnpaired;
}

uint32_t JsonIndex::PairPlainly(uint32_t opening, bool& fault) {
  std::string expected;
  for (uint32_t at = opening; at < brackets(); ++at) {
    const char c = text_[positions_[at]];
    if (IsOpeningBracket(c)) {
      expected.push_back(static_cast<char>(ClosingBracketOf(c)));
      fault = expected.size() > kMaxJsonDepth;
    } else {
      fault = c != expected.back();
      expected.pop_back();
    }
    if (fault) break;
    depths_[at] = std::min(expected.size(), kDeepestPartner + 1);
    if (expected.empty()) return at;
  }
  return kUnpaired;
}

}  // namespace muster
#endif
