// A block is its plain length as a varint, and then elements: literals, and copies of what has been made already. The
// low two bits of an element's first byte, its tag, tell which, and how many bytes of offset follow for a copy.
#include "formats/parquet/snappy_decoder.h"

#include <snappy.h>

#include <array>
#include <utility>

#include "base/bytes.h"

namespace muster::parquet {
namespace {

constexpr size_t kCopiedAtOnce = 16;

struct Tag {
  uint32_t offset_mask;  // For the four bytes after it.
  uint16_t offset_high;
  uint8_t length;
  uint8_t least_offset;  // That the quick path can take. None for a literal, unless it is long.
};

constexpr std::array<Tag, 256> kTags = [] {
  std::array<Tag, 256> tags{};
  for (uint32_t tag = 0; tag < tags.size(); ++tag) {
    const uint32_t kind = tag & 3;
    const auto length = static_cast<uint8_t>(kind == 1 ? 4 + (tag >> 2 & 7) : 1 + (tag >> 2));
    tags[tag] = {std::array{0U, 0xFFU, 0xFFFFU, 0xFFFFFFFFU}[kind],
                 static_cast<uint16_t>(kind == 1 ? tag >> 5 << 8 : 0), length, kind == 0 ? uint8_t{0} : length};
  }
  return tags;
}();

class Decoder {
 public:
  Decoder(std::string_view elements, std::span<char> plain)
      : in_(elements.data()), in_end_(in_ + elements.size()), plain_(plain) {}

  bool Run() {
    while (in_ < in_end_) {
      TakeShortElements();
      if (!TakeAnyElement()) return false;
    }
    return made_ == plain_.size();
  }

 private:
  // With no branch on an element's kind or length. Stops near either end, and leaves at least one byte.
  void TakeShortElements() {
    const char* in = in_;
    size_t made = made_;
    char* const plain = plain_.data();
    const char* const in_end = in_end_;
    for (const size_t size = plain_.size();
         in_end - in > ptrdiff_t{kCopiedAtOnce + 1} && made + kCopiedAtOnce <= size;) {
      const size_t byte = static_cast<uint8_t>(*in);
      const Tag& tag = kTags[byte];
      const size_t offset = (Load<uint32_t>(in + 1) & tag.offset_mask) + tag.offset_high;
      const size_t kind = byte & 3;
      if (tag.length > kCopiedAtOnce || offset < tag.least_offset || offset > made || kind == 3) [[unlikely]]
        break;
      const size_t literal = kind == 0 ? SIZE_MAX : 0;
      const uintptr_t from = (reinterpret_cast<uintptr_t>(in + 1) & literal) |
                             (reinterpret_cast<uintptr_t>(plain + made - offset) & ~literal);
      Store(plain + made, Load<std::array<char, kCopiedAtOnce>>(
                              reinterpret_cast<const char*>(from)));  // NOLINT(performance-no-int-to-ptr)
      made += tag.length;
      in += 1 + kind + (((byte >> 2) + 1) & literal);
    }
    in_ = in;
    made_ = made;
  }

  bool TakeAnyElement() {
    const auto byte = static_cast<uint8_t>(*in_++);
    const size_t kind = byte & 3;
    size_t length = kTags[byte].length;
    const size_t number_bytes = kind == 0 ? std::max<size_t>(length, 60) - 60 : size_t{1} << (kind - 1);
    if (std::cmp_greater(number_bytes, in_end_ - in_)) return false;
    size_t number = 0;
    for (size_t i = 0; i < number_bytes; ++i) number |= size_t{static_cast<uint8_t>(*in_++)} << 8 * i;
    if (kind == 0 && number_bytes > 0) length = number + 1;
    if (length > plain_.size() - made_) return false;
    char* const to = plain_.data() + std::exchange(made_, made_ + length);
    if (kind == 0) {
      if (std::cmp_greater(length, in_end_ - in_)) return false;
      std::memcpy(to, std::exchange(in_, in_ + length), length);
      return true;
    }
    const size_t offset = number + kTags[byte].offset_high;
    if (offset == 0 || std::cmp_greater(offset, to - plain_.data())) return false;
    if (offset == 1) return std::memset(to, to[-1], length), true;
    // A copy that overlaps itself repeats with any multiple of its offset.
    constexpr std::array<uint8_t, sizeof(uint64_t)> kPeriods = {0, 8, 8, 9, 8, 10, 12, 14};
    const size_t period = offset < kPeriods.size() ? kPeriods[offset] : offset;
    const size_t singly = plain_.size() - made_ < sizeof(uint64_t) ? length : std::min(period - offset, length);
    size_t at = 0;
    for (; at < singly; ++at) to[at] = *(to + at - offset);
    for (; at < length; at += sizeof(uint64_t)) Store(to + at, Load<uint64_t>(to + at - period));
    return true;
  }

  const char* in_;
  const char* const in_end_;
  const std::span<char> plain_;
  size_t made_ = 0;
};

}  // namespace

bool DecodeSnappy(std::string_view stored, std::span<char> plain) {
  size_t size = 0;
  if (!snappy::GetUncompressedLength(stored.data(), stored.size(), &size) || size != plain.size()) return false;
  while (static_cast<uint8_t>(stored.front()) >= 0x80) stored.remove_prefix(1);
  return Decoder(stored.substr(1), plain).Run();
}

}  // namespace muster::parquet
