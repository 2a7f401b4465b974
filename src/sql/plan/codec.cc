#include "sql/plan/codec.h"

#include <fmt/ranges.h>

#include "sql/values/value_text.h"

namespace muster::sql {
namespace {

constexpr char kEscape = 1;
constexpr int kHugeBytes = 16;

// `tag` has the flip taken off.
const char* UnpackInt(const char* packed, uint8_t tag, uint64_t flip, Int& number) {
  const uint64_t sign = tag < 0x80 ? ~uint64_t{0} : 0;
  const unsigned bytes = (tag ^ sign) & 0x7F;
  const uint64_t top = BigEndian(Load<uint64_t>(packed) ^ flip ^ sign);
  number = static_cast<Int>((top >> (32 - 4 * bytes) >> (32 - 4 * bytes)) ^ sign);
  return packed + bytes;
}

const char* UnpackHuge(const char* packed, uint8_t tag, uint64_t flip, Huge& number) {
  if (tag == 0x80 + kHugeBytes || tag == 0x7F - kHugeBytes) {
    const auto word = [&](size_t at) { return BigEndian(Load<uint64_t>(packed + at) ^ flip); };
    number = absl::MakeInt128(static_cast<Int>(word(0)), word(8));
    return packed + kHugeBytes;
  }
  Int small = 0;
  packed = UnpackInt(packed, tag, flip, small);
  number = small;
  return packed;
}

}  // namespace

SortKeys Carried(const Exprs& columns) {
  SortKeys keys = Ascending(columns);
  for (SortKey& key : keys) key.keeps_minus_zero = true;
  return keys;
}

Packer::Field::Field(const SortKey& key)
    : slot(key.expr->slot),
      cell(CellOf(key.expr->type)),
      null_tag(key.nulls_first ? 0 : 0xFF),
      keeps_minus_zero(key.keeps_minus_zero),
      flip(key.descending ? ~uint64_t{0} : 0) {}

Packer::Packer(const SortKeys& keys) : fields_(keys.begin(), keys.end()) {}

void Packer::Look(const Chunk& chunk) {
  for (Field& field : fields_) field.values = chunk.columns[field.slot];
}

void Packer::Look(std::span<const Vector> values) {
  for (size_t i = 0; i < fields_.size(); ++i) fields_[i].values = values[i];
}

void Packer::AppendHuge(Huge number, uint64_t flip, Buffer& out) {
  if (number == static_cast<Int>(number)) return AppendInt(static_cast<Int>(number), flip, out);
  AppendWord(number < 0 ? 0x7F - kHugeBytes : 0x80 + kHugeBytes, absl::Int128High64(number), 8, flip, out);
  out.Put(BigEndian(absl::Int128Low64(number)) ^ flip);
}

void Packer::AppendAnyText(Text text, uint64_t flip, Buffer& out) {
  char* const to = out.Extend(text.size() + 2) + 1;
  to[-1] = static_cast<char>(kValueTag ^ flip);
  bool plain = true;
  for (size_t begin = 0; begin < text.size(); begin += kShortBytes) {
    plain &= CopyShortText(text.substr(begin, kShortBytes), flip, to + begin);
  }
  to[text.size()] = static_cast<char>(flip);
  if (plain) [[likely]]
    return;
  out.Resize(to - out.data());
  for (const char c : text) {
    const bool escaped = c == 0 || c == kEscape;
    if (escaped) out.Put(static_cast<char>(kEscape ^ flip));
    out.Put(static_cast<char>((c + (escaped ? 1 : 0)) ^ flip));
  }
  out.Put(static_cast<char>(flip));
}

Unpacker::Unpacker(const SortKeys& keys) : fields_(keys.begin(), keys.end()) {
  for (const SortKey& key : keys) stores_.emplace_back(key.expr->type);
}

const char* Unpacker::UnpackText(const char* packed, char flip, Text& text) {
  const uint64_t flips = flip == 0 ? 0 : ~uint64_t{0};
  size_t size = 0;
  uint64_t special = 0;
  while ((special = NeedsEscape(Load<uint64_t>(packed + size) ^ flips)) == 0) size += 8;
  size += std::countr_zero(special) / 8;
  if (flip == 0 && packed[size] == 0) [[likely]] {
    text = arena_.Keep({packed, size});
    return packed + size + 1;
  }
  Buffer& plain = arena_.Begin();
  for (; *packed != flip; ++packed) {
    const bool escaped = (*packed ^ flip) == kEscape;
    plain.Put(static_cast<char>(escaped ? (*++packed ^ flip) - 1 : *packed ^ flip));
  }
  text = arena_.End();
  return packed + 1;
}

const char* Unpacker::Unpack(const char* packed, size_t row) {
  VectorStore* next = stores_.data();
  for (const Packer::Field& field : fields_) {
    VectorStore& store = *next++;
    const auto tag = static_cast<uint8_t>(*packed++);
    store.present()[row] = tag != field.null_tag ? 1 : 0;
    if (tag == field.null_tag) continue;
    if (field.cell == Cell::kInt) {
      packed = UnpackInt(packed, tag ^ field.flip, field.flip, store.cells<Int>()[row]);
    } else if (field.cell == Cell::kText) {
      packed = UnpackText(packed, static_cast<char>(field.flip), store.cells<Text>()[row]);
    } else if (field.cell == Cell::kDouble) {
      store.cells<double>()[row] = FromOrderedBits(BigEndian(Load<uint64_t>(packed) ^ field.flip));
      packed += sizeof(double);
    } else {
      packed = UnpackHuge(packed, tag ^ field.flip, field.flip, store.cells<Huge>()[row]);
    }
  }
  return packed;
}

void Unpacker::SetNull(size_t row) {
  for (VectorStore& store : stores_) store.present()[row] = 0;
}

void Unpacker::Show(Chunk& chunk) const {
  for (size_t i = 0; i < fields_.size(); ++i) chunk.columns[fields_[i].slot] = stores_[i].view();
}

KeyNames NamesOfKeys(std::string_view operation, const Exprs& keys) {
  std::vector<std::string> columns;
  std::ranges::transform(keys, std::back_inserter(columns), Describe);
  const auto name = [keys](std::string_view packed) {
    Unpacker unpacker(Ascending(keys));
    unpacker.Unpack(packed.data(), 0);
    std::vector<std::string> values;
    for (size_t i = 0; i < keys.size(); ++i) {
      const bool null = unpacker.column(i).present[0] == 0;
      Buffer text(null ? "NULL" : "");
      if (!null) AppendValue(text, keys[i]->type, unpacker.column(i), 0);
      values.push_back(!null && CellOf(keys[i]->type) == Cell::kText ? Excerpt(text.view()) : std::string(text.view()));
    }
    return fmt::format("{}", fmt::join(values, ", "));
  };
  if (keys.empty()) return {std::string(operation.substr(0, operation.rfind(' '))), name};
  return {fmt::format("{} {}", operation, fmt::join(columns, ", ")), name};
}

Kernel PackingKernel(const SortKeys& keys) {
  return [packer = Packer(keys)](const Call& call) mutable {
    packer.Look(call.args);
    for (size_t row = 0; row < call.rows; ++row) {
      if (call.present[row] == 0) continue;
      packer.Append(row, call.arena.Begin());
      static_cast<Text*>(call.cells)[row] = call.arena.End();
    }
  };
}

}  // namespace muster::sql
