#include "columns/row_codec.h"

#include <algorithm>

#include "base/short_bytes.h"
#include "columns/packed_value.h"

namespace muster {
namespace {

using namespace packing;  // NOLINT(google-build-using-namespace)

char NullTag(const PackedField& field) { return static_cast<char>(field.nulls_first ? 0 : 0xFF); }
uint64_t FlipOf(const PackedField& field) { return field.descending ? ~uint64_t{0} : 0; }

// Wrong if `unescaped` gets any bits.
[[gnu::always_inline]] inline char* PackPlainText(char* to, Text text, uint8_t flip, Bytes16& unescaped) {
  const auto copy = [&](size_t at, Bytes16 mask) __attribute__((always_inline)) {
    const auto bytes = Load<Bytes16>(text.data() + at);
    Store(to + 1 + at, bytes ^ flip);
    unescaped |= Where((bytes & 0xFE) == 0) & mask;
  };
  size_t at = 0;
  for (; text.size() - at > kShortBytes; at += 16) copy(at, ~Bytes16{});
  copy(at, ShortMask<Bytes16>(text.size() - at, 0));
  copy(at + 16, ShortMask<Bytes16>(text.size() - at, 16));
  to[0] = static_cast<char>(kValueTag ^ flip);
  to[text.size() + 1] = static_cast<char>(flip);
  return to + text.size() + 2;
}

// Where the rows of a single column go: end to end.
struct EndToEnd {
  char* Begin(size_t /*row*/) const { return next; }
  void End(size_t row, char* end) {
    rows[row] = {next, static_cast<size_t>(end - next)};
    next = end;
  }

  std::string_view* rows;
  char* next;
};

// Where those of several go: each has room of its own.
struct InOwnRoom {
  char* Begin(size_t row) const { return const_cast<char*>(rows[row].data() + rows[row].size()); }
  void End(size_t row, const char* end) const { rows[row] = {rows[row].data(), end}; }

  std::string_view* rows;
};

template <class T, class Out, class Pack>
[[gnu::always_inline]] inline void PackEach(Vector values, size_t rows, char null_tag, Out out, Pack pack) {
  for (size_t row = 0; row < rows; ++row) {
    char* to = out.Begin(row);
    if (values.present[row] != 0) [[likely]] {
      to = pack(to, values.as<T>()[row]);
    } else {
      *to++ = null_tag;
    }
    out.End(row, to);
  }
}

// False if some text needed `escapes`.
template <class Out>
bool PackColumn(const PackedField& field, Vector values, size_t rows, bool escapes, Out out) {
  const uint64_t flip = FlipOf(field);
  const char null = NullTag(field);
  Bytes16 unescaped{};
  if (const Cell cell = CellOf(field.type); cell == Cell::kInt) {
    PackEach<Int>(values, rows, null, out, [=](char* to, Int number) { return PackInt(to, number, flip); });
  } else if (cell == Cell::kHuge) {
    PackEach<Huge>(values, rows, null, out, [=](char* to, Huge number) { return PackHuge(to, number, flip); });
  } else if (cell == Cell::kDouble) {
    const double zero = field.keeps_minus_zero ? -0.0 : 0.0;  // Adding 0 makes -0 into 0, and adding -0 does nothing.
    PackEach<double>(values, rows, null, out, [=](char* to, double number) {
      return PackWord(to, kValueTag, OrderedBits(number + zero), 8, flip);
    });
  } else if (escapes) {
    PackEach<Text>(values, rows, null, out, [=](char* to, Text text) { return PackAnyText(to, text, flip); });
  } else if (flip == 0) {
    PackEach<Text>(values, rows, null, out, [&](char* to, Text text) { return PackPlainText(to, text, 0, unescaped); });
  } else {
    PackEach<Text>(values, rows, null, out,
                   [&](char* to, Text text) { return PackPlainText(to, text, 0xFF, unescaped); });
  }
  return AllZeros(unescaped);
}

// The usual key of a group, on a path of its own. False unless all the text is short and needs no escapes.
bool PackShortText(Vector values, size_t rows, EndToEnd out) {
  const char* const begin = out.next;
#pragma GCC unroll 2
  for (size_t row = 0; row < rows; ++row) {
    const Text text = values.as<Text>()[row];
    if (text.size() > kShortBytes) return false;
    char* const to = out.next;
    to[0] = static_cast<char>(kValueTag);
    std::memcpy(to + 1, text.data(), kShortBytes);
    to[text.size() + 1] = 0;
    out.End(row, to + text.size() + 2);
  }
  // Each text is closed by a 0, which must be the only bytes below 2.
  constexpr size_t kCountedAtOnce = 128 * sizeof(Bytes16);
  std::memset(out.next, 0xFF, sizeof(Bytes16));
  size_t special = 0;
  for (const char* at = begin; at < out.next;) {
    Bytes16 counts{};
    const char* const end = at + std::min<size_t>(kCountedAtOnce, out.next - at);
#pragma GCC unroll 4
    for (; at < end; at += sizeof counts) counts -= Where((Load<Bytes16>(at) & 0xFE) == 0);
    for (size_t lane = 0; lane < sizeof counts; ++lane) special += counts[lane];
  }
  return special == rows;
}

size_t TextBytesAt(const Vector& values, size_t row) { return values.as<Text>()[row].size() * values.present[row]; }

template <class T, class Unpack>
void UnpackEach(const PackedField& field, std::span<const char*> rows, Column& column, Unpack unpack) {
  const char null_tag = NullTag(field);
  const uint64_t flip = FlipOf(field);
  T* cell = column.cells<T>();
  uint8_t* present = column.present();
  for (const char*& row : rows) {
    const char* const packed = row;
    const char tag = *packed;
    row = tag != null_tag ? unpack(packed + 1, tag ^ flip, flip, *cell) : packed + 1;
    *present++ = tag != null_tag ? 1 : 0;
    ++cell;
  }
}

}  // namespace

PackedRows::PackedRows(const PackedFields& fields, Chunk& chunk) {
  for (const PackedField& field : fields) chunk.Flat(field.slot, field.type);
  Pack(fields, chunk.columns, chunk.rows);
}

PackedRows::PackedRows(const PackedFields& fields, std::span<const Vector> values, size_t rows) {
  Pack(fields, values, rows);
}

void PackedRows::Pack(const PackedFields& fields, std::span<const Vector> values, size_t rows) {
  if (fields.size() == 1 && CellOf(fields[0].type) == Cell::kText && !fields[0].descending &&
      !values[fields[0].slot].HasNull(rows)) {
    char* const room = MakeRoom(rows, rows * (kShortBytes + 2));
    if (PackShortText(values[fields[0].slot], rows, {rows_.data(), room})) return;
  }
  if (!TryPack(fields, values, rows, false)) TryPack(fields, values, rows, true);
}

// Returns where the bytes go.
char* PackedRows::MakeRoom(size_t rows, size_t bytes) {
  const size_t view_bytes = rows * sizeof(std::string_view);
  scratch_->Clear();
  scratch_->Resize(view_bytes + bytes);
  rows_ = {reinterpret_cast<std::string_view*>(scratch_->data()), rows};
  return scratch_->data() + view_bytes;
}

bool PackedRows::TryPack(const PackedFields& fields, std::span<const Vector> values, size_t rows, bool escapes) {
  const size_t stretch = escapes ? 2 : 1;
  size_t fixed_bytes = 0;
  size_t text_bytes = 0;
  bool has_text = false;
  for (const PackedField& field : fields) {
    const bool is_text = CellOf(field.type) == Cell::kText;
    fixed_bytes += is_text ? 2 : 1 + CellBytes(field.type);
    has_text |= is_text;
    const Vector column = values[field.slot];
    for (size_t row = 0; is_text && row < rows; ++row) text_bytes += TextBytesAt(column, row);
  }
  if (fields.size() > 1 && has_text) fixed_bytes += kShortBytes;
  char* next = MakeRoom(rows, rows * fixed_bytes + text_bytes * stretch);
  if (fields.size() == 1)
    return PackColumn(fields[0], values[fields[0].slot], rows, escapes, EndToEnd{rows_.data(), next});

  std::array<size_t, kChunkRows> row_text;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  std::fill_n(row_text.begin(), rows, 0);
  for (const PackedField& field : fields) {
    if (CellOf(field.type) != Cell::kText) continue;
    const Vector column = values[field.slot];
    for (size_t row = 0; row < rows; ++row) row_text[row] += TextBytesAt(column, row);
  }
  for (size_t row = 0; row < rows; ++row) {
    rows_[row] = {next, next};
    next += fixed_bytes + row_text[row] * stretch;
  }
  return std::ranges::all_of(fields, [&](const PackedField& field) {
    return PackColumn(field, values[field.slot], rows, escapes, InOwnRoom{rows_.data()});
  });
}

Unpacker::Unpacker(PackedFields fields) : fields_(std::move(fields)) {
  for (const PackedField& field : fields_) {
    columns_.emplace_back(field.type);
    nulls_.Put(NullTag(field));
  }
}

void Unpacker::Unpack(std::span<const char*> rows) {
  for (size_t i = 0; i < fields_.size(); ++i) {
    Column& column = columns_[i];
    column.arena().Clear();
    column.Resize(rows.size());
    const auto each = [&]<class T>(T /*cell*/, auto unpack) { UnpackEach<T>(fields_[i], rows, column, unpack); };
    switch (CellOf(column.type())) {
      case Cell::kInt:
        each(Int{0}, [](const char* at, uint8_t tag, uint64_t flip, Int& to) { return UnpackInt(at, tag, flip, to); });
        break;
      case Cell::kHuge: each(Huge(0), UnpackHuge); break;
      case Cell::kDouble:
        each(0.0, [](const char* at, uint8_t /*tag*/, uint64_t flip, double& to) {
          to = FromOrderedBits(BigEndian(Load<uint64_t>(at) ^ flip));
          return at + sizeof to;
        });
        break;
      case Cell::kText:
        each(Text(), [&arena = column.arena()](const char* at, uint8_t /*tag*/, uint64_t flip, Text& to) {
          return UnpackText(at, flip, arena, to);
        });
    }
  }
}

void Unpacker::Show(Chunk& chunk) const {
  for (size_t i = 0; i < fields_.size(); ++i) chunk.columns[fields_[i].slot] = columns_[i].view();
}

}  // namespace muster
