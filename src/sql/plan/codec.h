// Columns to the bytes of an operator's rows, and back. Packed values compare as bytes the way they do in SQL, and none
// is the beginning of another, so the same form serves to group, to join, to sort and to carry.
//
// A value is a tag and then: a whole number's significant bytes, whose count and sign the tag holds; a double's eight;
// or text, with 0 and 1 escaped, and a closing 0. Descending complements all of that. A null is a tag alone.
#pragma once

#include <bit>
#include <cmath>

#include "base/short_bytes.h"
#include "ops/key_sample.h"
#include "sql/plan/plan.h"

namespace muster::sql {

// For columns that only travel.
SortKeys Carried(const Exprs& columns);

// Bits that compare as the number does. NaN is above all.
inline uint64_t OrderedBits(double number) {
  const auto bits = std::bit_cast<int64_t>(std::isnan(number) ? std::numeric_limits<double>::quiet_NaN() : number);
  return bits ^ (bits >> 63 | INT64_MIN);
}
inline double FromOrderedBits(uint64_t ordered) {
  const auto bits = static_cast<int64_t>(ordered);
  return std::bit_cast<double>(bits ^ (~bits >> 63 | INT64_MIN));
}

// Not zero if any byte is 0 or 1.
inline uint64_t NeedsEscape(uint64_t word) {
  constexpr uint64_t kEachByte = 0x0101010101010101;
  return (word - 2 * kEachByte) & ~word & (0x80 * kEachByte);
}

// Packs rows for one worker.
class Packer {
 public:
  explicit Packer(const SortKeys& keys);

  // Chooses the values that rows refer to.
  void Look(const Chunk& chunk);
  void Look(std::span<const Vector> values);

  bool HasNull(size_t row) const {
    return std::ranges::any_of(fields_, [row](const Field& field) { return field.values.present[row] == 0; });
  }

  [[gnu::always_inline]] void Append(size_t row, Buffer& out) const {
    for (const Field& field : fields_) {
      if (field.values.present[row] == 0) [[unlikely]] {
        out.Put(field.null_tag);
      } else if (field.cell == Cell::kInt) {
        AppendInt(field.values.as<Int>()[row], field.flip, out);
      } else if (field.cell == Cell::kText) {
        AppendText(field.values.as<Text>()[row], field.flip, out);
      } else if (field.cell == Cell::kDouble) {
        const double number = field.values.as<double>()[row];
        AppendWord(kValueTag, OrderedBits(number == 0 && !field.keeps_minus_zero ? 0 : number), 8, field.flip, out);
      } else {
        AppendHuge(field.values.as<Huge>()[row], field.flip, out);
      }
    }
  }

 private:
  friend class Unpacker;
  static constexpr uint8_t kValueTag = 0x80;

  struct Field {
    explicit Field(const SortKey& key);

    size_t slot;
    Cell cell;
    uint8_t null_tag;
    bool keeps_minus_zero;
    uint64_t flip;
    Vector values;
  };

  // The top `bytes` of `word`. The rest land in the buffer's padding.
  static void AppendWord(uint8_t tag, uint64_t word, size_t bytes, uint64_t flip, Buffer& out) {
    char* const to = out.Extend(1 + bytes);
    to[0] = static_cast<char>(tag ^ flip);
    Store(to + 1, BigEndian(word) ^ flip);
  }

  static void AppendInt(Int number, uint64_t flip, Buffer& out) {
    const auto sign = static_cast<uint64_t>(number >> 63);
    const int bytes = static_cast<int>(std::bit_width(number ^ sign) + 7) / 8;
    AppendWord((kValueTag + bytes) ^ sign, std::rotr(static_cast<uint64_t>(number), 8 * bytes), bytes, flip, out);
  }

  static void AppendHuge(Huge number, uint64_t flip, Buffer& out);
  static void AppendAnyText(Text text, uint64_t flip, Buffer& out);

  // False if a byte needs an escape. Writes kShortBytes.
  [[gnu::always_inline]] static bool CopyShortText(Text text, uint64_t flip, char* to) {
    return AllZeros(text.size(), [&](size_t at) __attribute__((always_inline)) {
      const auto word = Load<uint64_t>(text.data() + at);
      Store(to + at, word ^ flip);
      return NeedsEscape(word);
    });
  }

  [[gnu::always_inline]] static void AppendText(Text text, uint64_t flip, Buffer& out) {
    if (text.size() <= kShortBytes) [[likely]] {
      char* const to = out.Extend(text.size() + 2);
      const bool plain = CopyShortText(text, flip, to + 1);
      to[0] = static_cast<char>(kValueTag ^ flip);
      to[text.size() + 1] = static_cast<char>(flip);
      if (plain) return;
      out.Resize(to - out.data());
    }
    AppendAnyText(text, flip, out);
  }

  std::vector<Field> fields_;
};

// Unpacks rows into columns of its own, for one worker.
class Unpacker {
 public:
  explicit Unpacker(const SortKeys& keys);

  // Returns where the packed values end. Buffer::kPadding readable bytes must follow them.
  const char* Unpack(const char* packed, size_t row);
  void SetNull(size_t row);

  // Makes the columns those of `chunk`, for good.
  void Show(Chunk& chunk) const;
  Vector column(size_t index) const { return stores_[index].view(); }
  Vector last() const { return stores_.back().view(); }

  // Text is copied, and stays until Clear.
  size_t text_bytes() const { return arena_.bytes(); }
  void Clear() { arena_.Clear(); }

 private:
  const char* UnpackText(const char* packed, char flip, Text& text);

  std::vector<Packer::Field> fields_;
  std::vector<VectorStore> stores_;
  TextArena arena_;
};

// For rows that are keyed by `keys`, ascending. `operation` is followed by their names: "the join on".
KeyNames NamesOfKeys(std::string_view operation, const Exprs& keys);

// Packs its arguments into text.
Kernel PackingKernel(const SortKeys& keys);

}  // namespace muster::sql
