#include "formats/arrow/array_builder.h"

#include <algorithm>

#include "columns/nested.h"
#include "columns/number_text.h"
#include "formats/calendar.h"
#include "formats/values/interval.h"

namespace muster::arrow {
namespace {

int32_t OffsetOf(uint64_t end) {
  if (end > INT32_MAX) throw Error("a few rows of the result hold over 2 GiB, which is Arrow's limit");
  return static_cast<int32_t>(end);
}

void PackBits(Buffer& bytes) {
  Buffer bits;
  bits.Resize((bytes.size() + 7) / 8);
  const size_t whole = bytes.size() / 8;
  for (size_t i = 0; i < bits.size(); ++i) {
    auto eight = Load<uint64_t>(bytes.data() + 8 * i);
    if (i == whole) eight &= (uint64_t{1} << bytes.size() % 8 * 8) - 1;
    bits.data()[i] = static_cast<char>(eight * 0x0102040810204080 >> 56);
  }
  bytes = std::move(bits);
}

}  // namespace

ArrayBuilder::ArrayBuilder(Type type) : type_(type) {
  for (const Type::Child& child : type.children()) children_.emplace_back(child.type);
  if (has_offsets()) offsets_.Put<int32_t>(0);
}

// `present` is null if all are.
void ArrayBuilder::AddPresence(const uint8_t* present, size_t rows) {
  if (present != nullptr && std::memchr(present, 0, rows) != nullptr) {
    if (nulls_ == 0) std::fill_n(present_.Extend(rows_), rows_, 1);
    nulls_ += std::count(present, present + rows, 0);
    std::memcpy(present_.Extend(rows), present, rows);
  } else if (nulls_ > 0) {
    std::fill_n(present_.Extend(rows), rows, 1);
  }
  rows_ += rows;
}

template <class Cell, class Convert>
void ArrayBuilder::AddEach(Vector values, size_t rows, Convert convert) {
  using Stored = decltype(convert(Cell()));
  char* const to = values_.Extend(rows * sizeof(Stored));
  const Cell* const cells = values.as<Cell>();
  for (size_t row = 0; row < rows; ++row)
    Store(to + row * sizeof(Stored), convert(values.present[row] != 0 ? cells[row] : Cell()));
}

void ArrayBuilder::Add(Vector values, size_t rows) {
  AddPresence(values.present, rows);
  switch (CellOf(type_)) {
    case Cell::kInt: return AddInts(values, rows);
    case Cell::kHuge: return AddHuges(values, rows);
    case Cell::kText: return IsNested(type_) ? AddNested(values, rows) : AddTexts(values, rows);
    case Cell::kDouble:
      if (type_.is_narrowed()) return AddEach<double>(values, rows, [](double x) { return static_cast<float>(x); });
      AddEach<double>(values, rows, [](double x) { return x; });
  }
}

void ArrayBuilder::AddInts(Vector values, size_t rows) {
  const auto add = [&](auto convert) { AddEach<Int>(values, rows, convert); };
  if (type_ == Type::kNull) return;
  if (type_ == Type::kDecimal) return add([](Int units) { return Huge(units); });
  if (type_ == Type::kDate) return add([](Int time) { return static_cast<int32_t>(time / kDay); });
  if (type_ == Type::kTime && !type_.is_narrowed()) return add([](Int time) { return time / 1000; });
  switch (type_ == Type::kBool ? 8 : type_ == Type::kInt && type_.is_narrowed() ? type_.parameters()[0] : 64) {
    case 8: return add([](Int x) { return static_cast<uint8_t>(x); });
    case 16: return add([](Int x) { return static_cast<uint16_t>(x); });
    case 32: return add([](Int x) { return static_cast<uint32_t>(x); });
    default: return add([](Int x) { return x; });
  }
}

void ArrayBuilder::AddHuges(Vector values, size_t rows) {
  const auto add = [&](auto convert) { AddEach<Huge>(values, rows, convert); };
  if (type_.is_narrowed()) return add([](Huge x) { return absl::Int128Low64(x); });
  if (type_ == Type::kUuid) {
    return add([](Huge cell) {
      return std::array{BigEndian(static_cast<uint64_t>(absl::Int128High64(cell ^ absl::Int128Min()))),
                        BigEndian(absl::Int128Low64(cell))};
    });
  }
  if (type_ == Type::kInterval) {
    return add([](Huge cell) {
      const auto [months, time] = IntervalOf(cell);
      return MonthsDaysNanos{static_cast<int32_t>(months), static_cast<int32_t>(time / kDay), time % kDay * 1000};
    });
  }
  add([limit = PowerOfTen(Type::kMostDigits)](Huge number) {
    if (number < limit && number > -limit) return number;
    throw Error("the result has a number of over 38 digits, which is Arrow's limit; cast it to DOUBLE or VARCHAR");
  });
}

void ArrayBuilder::AddTexts(Vector values, size_t rows) {
  constexpr size_t kShort = 32;
  const Text* const cells = values.as<Text>();
  uint64_t added = 0;
  for (size_t row = 0; row < rows; ++row) added += cells[row].size() * values.present[row];
  auto end = static_cast<int32_t>(values_.size());
  OffsetOf(end + added);
  values_.Extend(added);
  char* const bytes = values_.data();
  char* const offsets = offsets_.Extend(rows * sizeof end);
  for (size_t row = 0; row < rows; ++row) {
    if (const Text text = cells[row]; values.present[row] != 0 && !text.empty()) {
      // Copying too much, from padding to padding, is quicker than copying exactly.
      text.size() <= kShort ? std::memcpy(bytes + end, text.data(), kShort)
                            : std::memcpy(bytes + end, text.data(), text.size());
      end += static_cast<int32_t>(text.size());
    }
    Store(offsets + row * sizeof end, end);
  }
}

void ArrayBuilder::AddNested(Vector values, size_t rows) {
  for (size_t row = 0; row < rows; ++row, arena_.Clear()) {
    const bool is_null = values.present[row] == 0;
    Items items(type_, is_null ? Text() : values.as<Text>()[row], arena_);
    if (type_ == Type::kStruct) {
      for (ArrayBuilder& field : children_) field.Add((is_null ? Scalar() : items.Next()).view(), 1);
      continue;
    }
    while (!items.done()) children_[0].Add(items.Next().view(), 1);
    offsets_.Put(OffsetOf(children_[0].rows_));
  }
}

void ArrayBuilder::MovePieceTo(Buffer& out) {
  out.Put<uint64_t>(std::exchange(rows_, 0));
  for (const Buffer* buffer : {&present_, &offsets_, &values_}) out.PutText(buffer->view());
  nulls_ = 0;
  present_.Clear();
  offsets_.Resize(has_offsets() ? sizeof(int32_t) : 0);
  values_.Clear();
  for (ArrayBuilder& child : children_) child.MovePieceTo(out);
}

void ArrayBuilder::AddPiece(ByteReader& in) {
  const auto rows = in.Get<uint64_t>();
  const std::string_view present = in.GetText();
  AddPresence(present.empty() ? nullptr : reinterpret_cast<const uint8_t*>(present.data()), rows);
  if (const std::string_view offsets = in.GetText(); !offsets.empty()) {
    const auto base = Load<int32_t>(offsets_.data() + offsets_.size() - sizeof(int32_t));
    const auto end_of = [&](size_t row) { return Load<int32_t>(offsets.data() + row * sizeof base); };
    OffsetOf(static_cast<uint64_t>(base) + end_of(rows));
    char* const to = offsets_.Extend(rows * sizeof base);
    for (size_t row = 0; row < rows; ++row) Store(to + row * sizeof base, base + end_of(row + 1));
  }
  values_.Append(in.GetText());
  for (ArrayBuilder& child : children_) child.AddPiece(in);
}

size_t ArrayBuilder::bytes() const {
  size_t total = present_.size() + offsets_.size() + values_.size();
  for (const ArrayBuilder& child : children_) total += child.bytes();
  return total;
}

bool ArrayBuilder::HasMonths() const {
  for (size_t at = 0; type_ == Type::kInterval && at < values_.size(); at += sizeof(MonthsDaysNanos)) {
    if (Load<MonthsDaysNanos>(values_.data() + at).months != 0) return true;
  }
  return std::ranges::any_of(children_, &ArrayBuilder::HasMonths);
}

void ArrayBuilder::ReserveLike(const ArrayBuilder& other) {
  offsets_.Reserve(other.offsets_.size() + other.offsets_.size() / 16);
  values_.Reserve(other.values_.size() + other.values_.size() / 16);
  for (size_t i = 0; i < children_.size(); ++i) children_[i].ReserveLike(other.children_[i]);
}

void ArrayBuilder::Seal() {
  PackBits(present_);
  if (type_ == Type::kBool) PackBits(values_);
  arena_ = {};
  std::ranges::for_each(children_, &ArrayBuilder::Seal);
}

void ArrayBuilder::Export(const std::shared_ptr<const void>& owner, Intervals intervals, ArrowArray& out) const {
  std::vector<Owned<ArrowArray>> children(children_.size());
  for (size_t i = 0; i < children.size(); ++i) children_[i].Export(owner, intervals, children[i]);
  Buffer durations;
  for (size_t row = 0; type_ == Type::kInterval && intervals == Intervals::kAsDurations && row < rows_; ++row) {
    const auto [months, days, nanoseconds] = Load<MonthsDaysNanos>(values_.data() + row * sizeof(MonthsDaysNanos));
    durations.Put<int64_t>(days * kDay + nanoseconds / 1000);
  }
  std::vector<const void*> buffers;
  if (type_ != Type::kNull) buffers.push_back(nulls_ > 0 ? present_.data() : nullptr);
  if (has_offsets()) buffers.push_back(offsets_.data());
  if (type_ != Type::kNull && !IsNested(type_))
    buffers.push_back(durations.empty() ? values_.data() : durations.data());
  auto& kept = std::get<0>(Keep(out, std::move(children), std::tuple(std::move(buffers), owner, std::move(durations))));
  out.length = static_cast<int64_t>(rows_);
  out.null_count = static_cast<int64_t>(nulls_);
  out.n_buffers = std::ssize(kept);
  out.buffers = kept.data();
}

}  // namespace muster::arrow
