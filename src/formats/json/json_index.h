// The JSON reader's hot loop. One pass of vector code finds, for every byte, whether it lies in a string, and lists
// the brackets that do not. Pairing those brackets then lets a reader jump over any value that it does not want.
#pragma once

#include <bit>
#include <string_view>

#include "base/array.h"
#include "formats/json/json_token.h"

namespace muster {

class JsonIndex {
 public:
  static constexpr uint32_t kUnpaired = UINT32_MAX;
  static constexpr size_t kBytesPerBracket = 8;  // With room to grow.
  static constexpr size_t kDeepestPartner = 254;
  static constexpr uint32_t kPieceBytes = 8192;

  // What one piece of text hands to the next.
  struct State {
    uint64_t in_string = 0;  // All ones or all zeros.
    uint64_t escaped = 0;    // 1 if the last byte was a backslash that escapes the next.
    uint32_t position = 0;
    bool fault = false;  // At `position`.
  };

  // Begins on `text`, which must be followed by Buffer::kPadding readable bytes and outlive the index's use.
  void Start(std::string_view text, bool starts_in_string, size_t most_brackets);

  // Indexes `bytes` more, in whole pieces; taking little at a time keeps the text in the first-level cache for its
  // reader. Returns whether it got any further. It stops for good soon after `most_brackets`, or at a fault: a line
  // break in a string, a small letter straight after one, a backslash outside one, or a NUL.
  bool Extend(size_t bytes);

  const char* text() const { return text_; }
  uint32_t size() const { return state_.position; }  // How much of the text is indexed.
  bool stopped_at_fault() const { return state_.fault; }

  uint32_t brackets() const { return static_cast<uint32_t>(positions_.size()); }
  uint32_t PositionOf(uint32_t bracket) const { return positions_[bracket]; }

  // The bracket that closes `opening`, or kUnpaired: then, if `fault` is left false, more text may close it.
  uint32_t Pair(uint32_t opening, bool& fault);

  // For an opening bracket in a record that Pair has closed, at most kDeepestPartner levels in.
  uint32_t PartnerOf(uint32_t opening) const {
    const uint8_t* const from = &depths_[opening];
    return opening + (static_cast<const uint8_t*>(std::memchr(from, *from - 1, depths_.end() - from)) - from);
  }

  // From inside a string: the next backslash or the closing quote, whichever comes first.
  uint32_t NextMark(uint32_t position) const {
    const char* const marks = marks_.bytes().data();
    for (;; position = (position & ~7U) + 64) {
      const uint64_t ahead = Load<uint64_t>(marks + position / 8) >> (position % 8);
      if (ahead != 0) [[likely]]
        return position + __builtin_ctzll(ahead);
    }
  }

 private:
  uint32_t PairPlainly(uint32_t opening, bool& fault);

  const char* text_ = nullptr;
  uint32_t text_size_ = 0;
  size_t most_brackets_ = 0;
  State state_;
  Array<uint64_t> marks_;  // A bit for each byte.
  Array<uint32_t> positions_;
  Array<uint8_t> depths_;  // After each bracket.
};

}  // namespace muster
