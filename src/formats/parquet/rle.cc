#include "formats/parquet/rle.h"

#include <algorithm>

#include <absl/numeric/int128.h>

#include "formats/parquet/fault.h"

namespace muster::parquet {
namespace {

constexpr size_t kGroup = 8;  // Numbers that are packed together, which fill whole bytes.

// With the width known, every shift is a constant.
template <class T, int kBits>
void UnpackGroups(const char* packed, size_t groups, T* out) {
  for (; groups > 0; --groups, packed += kBits, out += kGroup) {
#pragma GCC unroll 8
    for (size_t i = 0; i < kGroup; ++i)
      out[i] = Load<uint64_t>(packed + i * kBits / 8) >> (i * kBits % 8) & ((uint64_t{1} << kBits) - 1);
  }
}

template <class T, int... kBits>
constexpr auto UnpackersOf(std::integer_sequence<int, kBits...> /*widths*/) {
  return std::array{UnpackGroups<T, kBits>...};
}

void AppendVarint(Buffer& out, uint64_t number) {
  for (; number >= 0x80; number >>= 7) out.Put(static_cast<uint8_t>(number | 0x80));
  out.Put(static_cast<uint8_t>(number));
}

template <class T>
void AppendPacked(Buffer& out, std::span<const T> numbers, int bits) {
  if (numbers.empty()) return;
  const size_t groups = (numbers.size() + kGroup - 1) / kGroup;
  AppendVarint(out, groups << 1 | 1);
  char* to = out.Extend(groups * bits);
  const auto pack = [&](const T* group) {
    const auto half = [&](const T* four) {
      return four[0] | uint64_t{four[1]} << bits | uint64_t{four[2]} << 2 * bits | uint64_t{four[3]} << 3 * bits;
    };
    Store(to, absl::uint128(half(group + 4)) << 4 * bits | half(group));  // The rest lands in the padding.
    to += bits;
  };
  for (; numbers.size() >= kGroup; numbers = numbers.subspan(kGroup)) pack(numbers.data());
  std::array<T, kGroup> last{};
  std::ranges::copy(numbers, last.begin());
  if (!numbers.empty()) pack(last.data());
}

}  // namespace

uint64_t TakeVarint(std::string_view& bytes) {
  uint64_t number = 0;
  for (int shift = 0;; shift += 7) {
    RequireSound(!bytes.empty() && shift < 64, "a page is cut short");
    const auto byte = static_cast<uint8_t>(bytes.front());
    bytes.remove_prefix(1);
    number |= uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return number;
  }
}

RleDecoder::RleDecoder(std::string_view bytes, int bits) : rest_(bytes), bits_(bits) {
  RequireSound(bits <= 32, "a page has numbers of over 32 bits");
}

RleDecoder RleDecoder::OfBits(std::string_view bytes) {
  RleDecoder decoder({}, 1);
  decoder.packed_ = bytes.data();
  decoder.left_ = 8 * bytes.size();
  return decoder;
}

void RleDecoder::NextRun() {
  while (left_ == 0) {
    const uint64_t header = TakeVarint(rest_);
    const size_t count = std::min<uint64_t>(header >> 1, INT32_MAX);
    packed_ = header % 2 == 1 ? rest_.data() : nullptr;
    bit_ = 0;
    // Some writers leave out the end of the last group.
    const size_t bytes =
        packed_ != nullptr ? std::min<uint64_t>(uint64_t{count} * bits_, rest_.size()) : (bits_ + 7) / 8;
    RequireSound(bytes <= rest_.size(), "a page is cut short");
    left_ = packed_ == nullptr ? count
            : bits_ == 0       ? std::min<uint64_t>(uint64_t{count} * kGroup, INT32_MAX)
                               : bytes * 8 / bits_;
    value_ = Load<uint32_t>(rest_.data()) & ((uint64_t{1} << bits_) - 1);
    rest_.remove_prefix(bytes);
  }
}

template <class T>
void RleDecoder::Read(std::span<T> out) {
  static constexpr auto kUnpackers = UnpackersOf<T>(std::make_integer_sequence<int, 8 * sizeof(T) + 1>());
  while (!out.empty()) {
    NextRun();
    size_t count = std::min(left_, out.size());
    if (packed_ == nullptr) {
      std::fill_n(out.data(), count, value_);
    } else if (bit_ % 8 == 0 && count >= kGroup) {
      count -= count % kGroup;
      kUnpackers[bits_](packed_ + bit_ / 8, count / kGroup, out.data());
    } else {
      count = 1;
      out[0] = Load<uint64_t>(packed_ + bit_ / 8) >> (bit_ % 8) & ((uint64_t{1} << bits_) - 1);
    }
    bit_ += count * bits_;
    left_ -= count;
    out = out.subspan(count);
  }
}
template void RleDecoder::Read(std::span<uint8_t>);
template void RleDecoder::Read(std::span<uint32_t>);

void RleDecoder::Skip(size_t count) {
  while (count > 0) {
    NextRun();
    const size_t skipped = std::min(left_, count);
    bit_ += skipped * bits_;
    left_ -= skipped;
    count -= skipped;
  }
}

bool RleDecoder::TakeRunOf(uint32_t value, size_t count) {
  NextRun();
  if (packed_ != nullptr || value_ != value || left_ < count) return false;
  left_ -= count;
  return true;
}

template <class T>
void AppendRle(Buffer& out, std::span<const T> numbers, int bits) {
  constexpr size_t kShortestRun = 16;
  size_t unwritten = 0;
  for (size_t at = 0; at < numbers.size();) {
    const T value = numbers[at];
    const size_t run = std::find_if(numbers.begin() + at, numbers.end(), [value](T other) { return other != value; }) -
                       numbers.begin() - at;
    if (run < kShortestRun && at + run < numbers.size()) {
      at += kGroup;
      continue;
    }
    AppendPacked(out, numbers.subspan(unwritten, at - unwritten), bits);
    AppendVarint(out, run << 1);
    Store(out.Extend((bits + 7) / 8), uint32_t{value});
    unwritten = at += run;
  }
  AppendPacked(out, numbers.subspan(unwritten), bits);
}
template void AppendRle(Buffer&, std::span<const uint8_t>, int);
template void AppendRle(Buffer&, std::span<const uint16_t>, int);

}  // namespace muster::parquet
