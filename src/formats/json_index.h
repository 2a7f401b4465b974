// The JSON reader's hot loop. One pass of vector code finds, for every byte, whether it lies in a string, and lists
// the brackets that do not. Pairing those brackets then lets a reader jump over any value that it does not want.
#pragma once

#include <array>
#include <bit>
#include <string_view>

#include "base/array.h"
#include "formats/json_token.h"

namespace muster {

class JsonIndex {
 public:
  static constexpr uint32_t kUnpaired = UINT32_MAX;
  static constexpr size_t kBytesPerBracket = 2 * sizeof(uint32_t);

  // Indexes `text`, which must be followed by Buffer::kPadding readable bytes and outlive the index's use. It stops
  // at the first byte that no JSON text could have there, or soon after `most_brackets`.
  void Build(std::string_view text, bool starts_in_string, size_t most_brackets);

  const char* text() const { return text_; }
  uint32_t size() const { return size_; }  // How much of the text is indexed.
  bool stopped_at_fault() const { return stopped_at_fault_; }

  uint32_t brackets() const { return static_cast<uint32_t>(positions_.size()); }
  uint32_t PositionOf(uint32_t bracket) const { return positions_[bracket]; }

  // The bracket that closes `opening`, or kUnpaired: then, if `fault` is left false, more text may close it.
  uint32_t Pair(uint32_t opening, bool& fault);

  // For the opening brackets from one that Pair has closed up to its partner.
  uint32_t PartnerOf(uint32_t opening) const { return partners_[opening]; }

  // The first mark at or after `position`; there must be one. Outside strings every byte but white space is a mark.
  // Inside, backslashes and the closing quote are.
  uint32_t NextMark(uint32_t position) const {
    const char* const marks = marks_.bytes().data();
    for (;; position = (position & ~7U) + 64) {
      const uint64_t ahead = Load<uint64_t>(marks + position / 8) >> (position % 8);
      if (ahead != 0) [[likely]]
        return position + std::countr_zero(ahead);
    }
  }

 private:
  const char* text_ = nullptr;
  uint32_t size_ = 0;
  bool stopped_at_fault_ = false;
  Array<uint64_t> marks_;  // A bit for each byte.
  Array<uint32_t> positions_;
  Array<uint32_t> partners_;
};

}  // namespace muster
