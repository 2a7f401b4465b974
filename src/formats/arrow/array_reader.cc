#include "formats/arrow/array_reader.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include "base/scratch.h"
#include "columns/nested.h"
#include "columns/number_text.h"
#include "formats/calendar.h"
#include "formats/values/interval.h"

namespace muster::arrow {
namespace {

constexpr int kViewBytes = 16;

const char* BufferOf(const ArrowArray& array, int64_t buffer) {
  return static_cast<const char*>(array.buffers[buffer]);
}
bool BitAt(const char* bits, int64_t at) { return (bits[at / 8] >> (at % 8) & 1) != 0; }
bool HasNulls(const ArrowArray& array) { return array.null_count != 0 && array.buffers[0] != nullptr; }
bool IsNullAt(const ArrowArray& array, int64_t at) { return HasNulls(array) && !BitAt(BufferOf(array, 0), at); }

double FromHalfFloat(uint16_t bits) {
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  const double size = exponent == 31  ? (fraction == 0 ? HUGE_VAL : std::nan(""))
                      : exponent == 0 ? std::ldexp(fraction, -24)
                                      : std::ldexp(fraction + 1024, exponent - 25);
  return bits >> 15 != 0 ? -size : size;
}

// The numbers after the colon of a format, such as "d:10,2".
std::vector<int> ParametersOf(std::string_view format) {
  std::vector<int> numbers;
  for (const std::string& part :
       std::vector<std::string>(absl::StrSplit(std::string(format.substr(format.find(':') + 1)), ','))) {
    if (!absl::SimpleAtoi(part, &numbers.emplace_back()) || numbers.back() < 0) return {};
  }
  return numbers;
}

}  // namespace

ArrayReader::ArrayReader(const ArrowSchema& schema, int depth) : name_(schema.name != nullptr ? schema.name : "") {
  if (depth > Type::kDeepest) throw Error("its types are nested over 100 deep, the limit");
  for (const ArrowSchema* child : std::span(schema.children, schema.n_children))
    children_.emplace_back(*child, depth + 1);
  const std::string_view format = schema.format;
  if (depth == 0 && format != "+s") throw Error("it is one column, and not a table");
  if (depth == 0) {
    layout_ = Layout::kStruct;
  } else if (!ParseLeaf(format) && !ParseTime(format) && !ParseNested(format)) {
    throw Error(fmt::format("{} has the Arrow type {}, which SQL lacks", Excerpt(name_), Excerpt(format)));
  }
  if (schema.dictionary != nullptr)
    Set(Layout::kDictionary, width_, children_.emplace_back(*schema.dictionary, depth + 1).type());
  has_own_order_ = schema.dictionary != nullptr && (schema.flags & ARROW_FLAG_DICTIONARY_ORDERED) != 0;
  if (schema.metadata != nullptr) ApplyMetadata(schema.metadata);
}

void ArrayReader::Set(Layout layout, int width, Type type) {
  layout_ = layout;
  width_ = width;
  type_ = type;
}

bool ArrayReader::ParseLeaf(std::string_view format) {
  const auto place_in = [&](std::string_view letters) {
    return format.size() == 1 ? letters.find(format[0]) : std::string_view::npos;
  };
  if (const size_t whole = place_in("csilCSIL"); whole < 8) {
    is_unsigned_ = whole >= 4;
    Set(Layout::kWhole, 1 << whole % 4, Type::Integer(8 << whole % 4, !is_unsigned_));
  } else if (const size_t real = place_in("efg"); real < 3) {
    Set(Layout::kFloat, 2 << real, real == 2 ? Type::kDouble : Type::Float());
  } else if (const size_t bytes = place_in("uzUZ"); bytes < 4) {
    Set(Layout::kBytes, bytes < 2 ? 4 : 8, bytes % 2 == 0 ? Type::kText : Type::kBlob);
  } else if (format == "vu" || format == "vz") {
    Set(Layout::kByteViews, kViewBytes, format == "vu" ? Type::kText : Type::kBlob);
  } else if (format == "b") {
    Set(Layout::kBits, 0, Type::kBool);
  } else if (format.starts_with("w:") && ParametersOf(format).size() == 1) {
    Set(Layout::kFixedBytes, ParametersOf(format)[0], Type::kBlob);
  } else if (format.starts_with("d:")) {
    std::vector<int> given = ParametersOf(format);
    if (given.size() == 2) given.push_back(128);
    if (given.size() != 3 || given[2] > 128 || given[1] > given[0] || given[0] > Type::kMostDigits) return false;
    Set(Layout::kWhole, given[2] / 8, Type::Decimal(given[0], given[1]));
  } else {
    return format == "n";
  }
  return true;
}

bool ArrayReader::ParseTime(std::string_view format) {
  if (format.size() < 3 || format[0] != 't') return false;
  const char unit = format[2];
  unit_ns_ = unit == 'D' ? kDay * 1000 : unit == 's' ? 1'000'000'000 : unit == 'm' ? 1'000'000 : unit == 'u' ? 1000 : 1;
  const Type::Id instant = unit == 'n' ? Type::kTimestampNs : Type::kTimestamp;
  switch (format[1]) {
    case 'd': Set(Layout::kWhole, unit == 'D' ? 4 : 8, Type::kDate); break;
    case 't':
      Set(Layout::kWhole, unit_ns_ > 1000 ? 4 : 8, unit == 'n' ? Type::TimeInNanoseconds() : Type::kTime);
      break;
    case 's': Set(Layout::kWhole, 8, format.size() > 4 ? Type::InUtc(instant) : instant); break;
    case 'D': Set(Layout::kWhole, 8, Type::kInterval); break;
    case 'i': Set(Layout::kInterval, unit == 'M' ? 4 : unit == 'D' ? 8 : 16, Type::kInterval); break;
    default: return false;
  }
  return true;
}

bool ArrayReader::ParseNested(std::string_view format) {
  if (children_.empty()) return false;
  const Type item = children_[0].type();
  if (format == "+s") {
    Fields fields;
    for (const ArrayReader& child : children_) fields.push_back({child.name(), child.type()});
    Set(Layout::kStruct, 0, Type::StructOf(std::move(fields)));
  } else if (format == "+m" && item.children().size() == 2) {
    Set(Layout::kList, 4, Type::MapOf(item.children()[0].type, item.children()[1].type));
  } else if (format == "+l" || format == "+L" || format == "+vl" || format == "+vL") {
    Set(format[1] == 'v' ? Layout::kListViews : Layout::kList, format.back() == 'l' ? 4 : 8, Type::ListOf(item));
  } else if (format.starts_with("+w:") && ParametersOf(format).size() == 1) {
    Set(Layout::kFixedList, ParametersOf(format)[0], Type::ListOf(item));
  } else {
    return false;
  }
  return true;
}

void ArrayReader::ApplyMetadata(const char* metadata) {
  const auto take_count = [&] { return Load<int32_t>(std::exchange(metadata, metadata + sizeof(int32_t))); };
  const auto take_word = [&] {
    const int32_t size = take_count();
    return std::string_view(std::exchange(metadata, metadata + size), size);
  };
  for (int32_t pairs = take_count(); pairs > 0; --pairs) {
    const std::string_view key = take_word();
    const std::string_view value = take_word();
    if (layout_ == Layout::kDictionary) return;
    if (key == kHugeKey && type_ == Type::Decimal(Type::kMostDigits, 0)) type_ = Type::kHuge;
    if (key == kJsonKey && type_ == Type::kText) type_ = Type::kJson;
    if (key != kExtensionKey) continue;
    // Others mean what they store.
    if (value == "pandas.period")
      throw Error(fmt::format("{} has the type {}, which SQL lacks", Excerpt(name_), Excerpt(value)));
    if (value == "arrow.bool8" && layout_ == Layout::kWhole) type_ = Type::kBool;
    if (value == "arrow.uuid" && layout_ == Layout::kFixedBytes && width_ == sizeof(Huge)) type_ = Type::kUuid;
    if (value == "arrow.json" && type_ == Type::kText) type_ = Type::kJson;
  }
}

void ArrayReader::FailUnfit() const {
  const std::string_view what = type_ == Type::kInterval ? "a duration that is finer than a microsecond, or too long"
                                : IsTime(type_)          ? "a time outside the years 1 to 9999, the limit"
                                                         : "a value that does not fit its own type";
  throw Error(fmt::format("{} has {}", Excerpt(name_), what));
}

Huge ArrayReader::NumberAt(const ArrowArray& array, int buffer, int64_t at) const {
  const char* const from = BufferOf(array, buffer) + at * width_;
  switch (width_) {
    case 1: return is_unsigned_ ? Huge(Load<uint8_t>(from)) : Load<int8_t>(from);
    case 2: return is_unsigned_ ? Huge(Load<uint16_t>(from)) : Load<int16_t>(from);
    case 4: return is_unsigned_ ? Huge(Load<uint32_t>(from)) : Load<int32_t>(from);
    case 8: return is_unsigned_ ? Huge(Load<uint64_t>(from)) : Load<int64_t>(from);
    default: return Load<Huge>(from);
  }
}

Scalar ArrayReader::IntervalFrom(Huge months, Huge nanoseconds) const {
  const std::optional<Huge> cell = CellOfInterval(months, nanoseconds / 1000);
  if (!cell || nanoseconds % 1000 != 0) FailUnfit();
  return Scalar::Of(*cell);
}

Scalar ArrayReader::FromNumber(Huge number) const {
  if (type_ == Type::kInterval) return IntervalFrom(0, number * unit_ns_);
  if (type_ == Type::kBool) return Scalar::Of<Int>(number != 0 ? 1 : 0);
  if (type_ == Type::kTime) {
    number *= unit_ns_;
    if (number < 0 || number > kDay * 1000) FailUnfit();
  } else if (type_ == Type::kDate || type_ == Type::kTimestamp) {
    number *= unit_ns_ / 1000;
    if (number < kFirstDay * kDay || number >= kEndDay * kDay) FailUnfit();
    if (type_ == Type::kDate) number = FloorTo(static_cast<Int>(number), kDay);
  } else if (type_ == Type::kDecimal) {
    if (const Huge limit = PowerOfTen(type_.precision()); number >= limit || number <= -limit) FailUnfit();
  }
  return CellOf(type_) == Cell::kHuge ? Scalar::Of(number) : Scalar::Of(static_cast<Int>(number));
}

std::string_view ArrayReader::BytesAt(const ArrowArray& array, int64_t at) const {
  if (layout_ == Layout::kBytes) {
    const auto begin = static_cast<size_t>(NumberAt(array, 1, at));
    return {BufferOf(array, 2) + begin, static_cast<size_t>(NumberAt(array, 1, at + 1)) - begin};
  }
  const char* const own = BufferOf(array, 1) + at * width_;
  if (layout_ != Layout::kByteViews) return {own, static_cast<size_t>(width_)};
  const size_t size = Load<uint32_t>(own);
  if (size <= kViewBytes - sizeof(uint32_t)) return {own + sizeof(uint32_t), size};
  return {BufferOf(array, 2 + Load<int32_t>(own + 8)) + Load<int32_t>(own + 12), size};
}

void ArrayReader::AppendItems(const ArrowArray& array, int64_t at, TextArena& arena, Buffer& cell) const {
  const auto append = [&](size_t child, int64_t row) {
    AppendItem(cell, children_[child].type(), children_[child].At(*array.children[child], row, arena));
  };
  if (layout_ == Layout::kStruct) {
    for (size_t field = 0; field < children_.size(); ++field) append(field, at);
    return;
  }
  const int64_t begin = layout_ == Layout::kFixedList ? at * width_ : static_cast<int64_t>(NumberAt(array, 1, at));
  const int64_t end = layout_ == Layout::kFixedList ? begin + width_
                      : layout_ == Layout::kList    ? static_cast<int64_t>(NumberAt(array, 1, at + 1))
                                                    : begin + static_cast<int64_t>(NumberAt(array, 2, at));
  for (int64_t item = begin; item < end; ++item) append(0, item);
}

Scalar ArrayReader::At(const ArrowArray& array, int64_t row, TextArena& arena) const {
  const int64_t at = array.offset + row;
  if (layout_ == Layout::kNull || IsNullAt(array, at)) return {};
  switch (layout_) {
    case Layout::kBits: return Scalar::Of<Int>(BitAt(BufferOf(array, 1), at) ? 1 : 0);
    case Layout::kWhole: return FromNumber(NumberAt(array, 1, at));
    case Layout::kDictionary:
      return children_[0].At(*array.dictionary, static_cast<int64_t>(NumberAt(array, 1, at)), arena);
    case Layout::kFloat: {
      const char* const from = BytesAt(array, at).data();
      return Scalar::Of(width_ == 2   ? FromHalfFloat(Load<uint16_t>(from))
                        : width_ == 4 ? Load<float>(from)
                                      : Load<double>(from));
    }
    case Layout::kInterval: {
      const char* const from = BytesAt(array, at).data();
      if (width_ == 4) return IntervalFrom(Load<int32_t>(from), 0);
      if (width_ == 8)
        return IntervalFrom(0, Huge(Load<int32_t>(from)) * unit_ns_ + Huge(Load<int32_t>(from + 4)) * 1'000'000);
      const auto [months, days, nanoseconds] = Load<MonthsDaysNanos>(from);
      return IntervalFrom(months, Huge(days) * kDay * 1000 + nanoseconds);
    }
    default: break;
  }
  if (IsNested(type_)) {
    Scratch cell;
    AppendItems(array, at, arena, *cell);
    return Scalar::Of(arena.Keep(cell->view()));
  }
  const std::string_view bytes = BytesAt(array, at);
  if (type_ != Type::kUuid) return Scalar::Of(arena.Keep(bytes));
  const auto word = [&](size_t first) { return BigEndian(Load<uint64_t>(bytes.data() + first)); };
  return Scalar::Of(absl::MakeInt128(static_cast<Int>(word(0)), word(8)) ^ absl::Int128Min());
}

void ArrayReader::Read(const ArrowArray& array, int64_t first, size_t rows, Column& out) const {
  out.Clear();
  out.Resize(rows);
  const int64_t at = array.offset + first;
  const auto count = static_cast<int64_t>(rows);
  const bool is_as_cells = width_ == 8 && layout_ != Layout::kDictionary &&
                           (type_ == Type::kInt || type_ == Type::kDouble || type_ == Type::kTimestampNs);
  if (is_as_cells) {
    std::memcpy(out.cells<char>(), BufferOf(array, 1) + at * width_, rows * width_);
  } else if (layout_ == Layout::kBytes) {
    const auto offset = [&](int64_t row) { return static_cast<size_t>(NumberAt(array, 1, at + row)); };
    const size_t base = offset(0);
    const Text all = out.arena().Keep({BufferOf(array, 2) + base, offset(count) - base});
    for (int64_t row = 0; row < count; ++row)
      out.cells<Text>()[row] = {all.data() + (offset(row) - base), offset(row + 1) - offset(row)};
  } else {
    for (int64_t row = 0; row < count; ++row) out.SetScalar(row, At(array, first + row, out.arena()));
    return;
  }
  std::fill_n(out.present(), count, 1);
  for (int64_t row = 0; row < count && HasNulls(array); ++row) out.present()[row] = IsNullAt(array, at + row) ? 0 : 1;
}

void ArrayReader::ReadField(std::span<const size_t> places, const ArrowArray& array, int64_t first, size_t rows,
                            Column& out) const {
  if (places.empty()) return Read(array, first, rows, out);
  if (layout_ == Layout::kDictionary) throw Error(Excerpt(name_) + " is a dictionary of structs; decode it first");
  const int64_t at = array.offset + first;
  children_[places[0]].ReadField(places.subspan(1), *array.children[places[0]], at, rows, out);
  for (size_t row = 0; row < rows && HasNulls(array); ++row) {
    if (IsNullAt(array, at + static_cast<int64_t>(row))) out.present()[row] = 0;
  }
}

uint64_t ArrayReader::BytesOf(const ArrowArray& array) const {
  uint64_t bytes = array.length / 8 + (layout_ == Layout::kFixedList ? 0 : array.length * width_);
  if (layout_ == Layout::kBytes && array.length > 0)
    bytes += static_cast<uint64_t>(NumberAt(array, 1, array.offset + array.length) - NumberAt(array, 1, array.offset));
  // The last buffer has the sizes of those that views point into.
  for (int64_t i = 0; layout_ == Layout::kByteViews && i < array.n_buffers - 3; ++i)
    bytes += Load<int64_t>(BufferOf(array, array.n_buffers - 1) + i * sizeof(int64_t));
  for (size_t i = 0; i < children_.size(); ++i)
    bytes += children_[i].BytesOf(layout_ == Layout::kDictionary ? *array.dictionary : *array.children[i]);
  return bytes;
}

}  // namespace muster::arrow
