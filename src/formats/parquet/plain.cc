#include "formats/parquet/plain.h"

#include <algorithm>
#include <cmath>

#include "base/short_bytes.h"
#include "base/text.h"
#include "columns/number_text.h"
#include "formats/calendar.h"
#include "formats/parquet/fault.h"
#include "formats/values/casts.h"
#include "formats/values/interval.h"

namespace muster::parquet {
namespace {

constexpr Int kJulianDayOf1970 = 2'440'588;
constexpr Int kMillisecond = 1000;

[[noreturn]] void FailUnfit(const Leaf& leaf) {
  if (IsTime(leaf.type)) throw Fault{"it has a time outside the years 1 to 9999, the limit"};
  throw Fault{"it has a value that does not fit " + NameOf(leaf.type)};
}

std::string_view TakeWhole(std::string_view& bytes, uint64_t size) {
  RequireSound(size <= bytes.size(), "a page has fewer values than it says");
  const std::string_view taken(bytes.data(), size);
  bytes.remove_prefix(size);
  return taken;
}

Text TakeWithLength(std::string_view& bytes) {
  return TakeWhole(bytes, Load<uint32_t>(TakeWhole(bytes, sizeof(uint32_t)).data()));
}

// Stored numbers from `least` to `most` fit the type, once they are multiplied by `factor`.
struct Scaling {
  Int least = INT64_MIN;
  Int most = INT64_MAX;
  Int factor = 1;
};

Scaling ScalingOf(const Leaf& leaf) {
  const Type type = leaf.type;
  const Int nanoseconds = std::array<Int, 4>{0, 1'000'000, 1000, 1}[static_cast<size_t>(leaf.logical.unit)];
  if (type == Type::kDate) return {kFirstDay, kEndDay - 1, kDay};
  if (type == Type::kTime) return {0, kDay * 1000 / nanoseconds, nanoseconds};
  if (type == Type::kTimestamp) {
    const Int factor = nanoseconds / 1000;
    return {kFirstDay * kDay / factor, kEndDay * kDay / factor - 1, factor};
  }
  if (type == Type::kDecimal && type.precision() <= Type::kMostDigitsOfInt) {
    const auto most = static_cast<Int>(PowerOfTen(type.precision())) - 1;
    return {-most, most};
  }
  if (type != Type::kInt || !type.is_narrowed() || type.parameters()[0] == 32) return {};
  const Int least = type.parameters()[1] != 0 ? -(Int{1} << (type.parameters()[0] - 1)) : 0;
  return {least, least + (Int{1} << type.parameters()[0]) - 1};
}

template <class Stored>
void TakeIntegers(const Leaf& leaf, const char* from, size_t count, Column& out) {
  const auto stored = [from](size_t i) { return Load<Stored>(from + i * sizeof(Stored)); };
  if (CellOf(leaf.type) == Cell::kHuge) {
    for (size_t i = 0; i < count; ++i) out.cells<Huge>()[i] = stored(i);
    return;
  }
  Int* const cells = out.cells<Int>();
  for (size_t i = 0; i < count; ++i) cells[i] = static_cast<Int>(stored(i));
  const auto [least, most, factor] = ScalingOf(leaf);
  if (least == INT64_MIN) return;
  uint64_t signs = 0;  // Which vectorises where a comparison of 64 bits does not.
  for (const uint64_t cell : std::span(cells, count)) signs |= (cell - least) | (most - cell);
  if (signs >> 63 != 0) FailUnfit(leaf);
  for (size_t i = 0; factor != 1 && i < count; ++i) cells[i] *= factor;
}

double FromHalf(uint16_t bits) {
  const int exponent = bits >> 10 & 0x1F;
  const int fraction = bits & 0x3FF;
  const double magnitude = exponent == 0x1F
                               ? (fraction == 0 ? HUGE_VAL : std::nan(""))
                               : std::ldexp(fraction + (exponent > 0 ? 0x400 : 0), std::max(exponent, 1) - 25);
  return bits >= 0x8000 ? -magnitude : magnitude;
}

Huge FromBigEndian(const Leaf& leaf, Text bytes) {
  Huge number = !bytes.empty() && static_cast<int8_t>(bytes.front()) < 0 ? -1 : 0;
  for (const char byte : bytes) {
    if (const auto high = number >> 119; high != 0 && high != -1) FailUnfit(leaf);
    number = number * 256 + static_cast<uint8_t>(byte);
  }
  return number;
}

// Nanoseconds in a day, then the Julian day.
Int FromInt96(const Leaf& leaf, const char* bytes) {
  const Int nanoseconds = Load<Int>(bytes);
  const Huge time = Huge(Load<uint32_t>(bytes + 8) - kJulianDayOf1970) * kDay + nanoseconds / 1000;
  if (time < kFirstDay * kDay || time >= kEndDay * kDay) FailUnfit(leaf);
  return static_cast<Int>(time);
}

Scalar OfBytes(const Leaf& leaf, Text bytes) {
  switch (leaf.type.id()) {
    case Type::kTimestamp: return Scalar::Of(FromInt96(leaf, bytes.data()));
    case Type::kDouble: return Scalar::Of(FromHalf(Load<uint16_t>(bytes.data())));
    case Type::kUuid: return Scalar::Of(FromBigEndian(leaf, bytes) ^ absl::Int128Min());
    case Type::kInterval: {
      // DuckDB writes months and days that are negative.
      const Huge time = Huge(Load<int32_t>(&bytes[4])) * kDay + Int{Load<uint32_t>(&bytes[8])} * kMillisecond;
      const std::optional<Huge> cell = CellOfInterval(Load<int32_t>(bytes.data()), time);
      if (!cell) FailUnfit(leaf);
      return Scalar::Of(*cell);
    }
    default: {
      const Huge units = FromBigEndian(leaf, bytes);
      if (const Huge limit = PowerOfTen(leaf.type.precision()); units >= limit || units <= -limit) FailUnfit(leaf);
      return CellOf(leaf.type) == Cell::kHuge ? Scalar::Of(units) : Scalar::Of(static_cast<Int>(units));
    }
  }
}

void TakeTexts(const Leaf& leaf, std::string_view& bytes, size_t count, Column& out) {
  const std::span<Text> cells(out.cells<Text>(), count);
  const char* const begin = bytes.data();
  std::string_view rest = bytes;
  size_t all_sizes = leaf.physical == Physical::kBytes ? 0 : 0x80;
  for (Text& cell : cells) {
    cell = leaf.physical == Physical::kBytes ? TakeWithLength(rest) : TakeWhole(rest, leaf.fixed_bytes);
    all_sizes |= cell.size();
  }
  bytes = rest;
  if (leaf.type == Type::kBlob) return;
  // Lengths that are ASCII keep the values apart, so that all can be checked at once.
  const auto is_utf8 = [](Text text) { return ValidUtf8Bytes(text) == text.size(); };
  if (!((all_sizes & 0x80808080) == 0 ? is_utf8({begin, rest.data()}) : std::ranges::all_of(cells, is_utf8)))
    throw Fault{"it has text that is not UTF-8"};
  if (leaf.type != Type::kJson) return;
  const Kernel parse = CastKernel(Type::kText, Type::kJson, true);
  for (Text& cell : cells) {
    const Scalar json = Apply(parse, Scalar::Of(cell), out.arena());
    if (json.is_null()) throw Fault{"it has JSON that is not well formed: " + Excerpt(cell)};
    cell = json.as<Text>();
  }
}

template <class T, class Put>
void AppendEach(Buffer& out, size_t width, Vector values, size_t count, Put put) {
  char* to = out.Extend(count * width);
  for (size_t i = 0; i < count; ++i) {
    if (values.present[i] == 0) continue;
    put(to, values.as<T>()[i]);
    to += width;
  }
  out.Resize(to - out.data());
}

void AppendIntervals(Buffer& out, const Leaf& leaf, Vector values, size_t count) {
  AppendEach<Huge>(out, leaf.width(), values, count, [](char* to, Huge cell) {
    const auto [months, time] = IntervalOf(cell);
    if (months < 0 || time < 0 || time % kMillisecond != 0)
      throw Fault{"an INTERVAL there is whole milliseconds, and not negative; cast it to VARCHAR"};
    Store(to, std::array{static_cast<uint32_t>(months), static_cast<uint32_t>(time / kDay),
                         static_cast<uint32_t>(time % kDay / kMillisecond)});
  });
}

void AppendHuges(Buffer& out, const Leaf& leaf, Vector values, size_t count) {
  const Huge flip = leaf.type == Type::kUuid ? absl::Int128Min() : 0;
  const Huge limit = PowerOfTen(Type::kMostDigits);
  AppendEach<Huge>(out, leaf.width(), values, count, [&](char* to, Huge number) {
    if (leaf.physical == Physical::kInt64) return Store(to, absl::Int128Low64(number));
    if (flip == 0 && (number >= limit || number <= -limit))
      throw Fault{"it has a number of over 38 digits; cast it to DOUBLE or VARCHAR"};
    Store(to, std::array{BigEndian(static_cast<uint64_t>(absl::Int128High64(number ^ flip))),
                         BigEndian(absl::Int128Low64(number))});
  });
}

void AppendInts(Buffer& out, const Leaf& leaf, Vector values, size_t count) {
  const size_t width = std::max<size_t>(leaf.width(), 1);
  if (const Int factor = ScalingOf(leaf).factor; factor > 1) {
    AppendEach<Int>(out, width, values, count, [factor](char* to, Int number) { Store(to, number / factor); });
  } else if (width == sizeof(Int) && !values.HasNull(count)) {
    out.Append({values.as<char>(), count * width});
  } else {  // A narrower number is the start of the whole one. The rest lands on the next, or in the padding.
    AppendEach<Int>(out, width, values, count, [](char* to, Int number) { Store(to, number); });
  }
}

}  // namespace

void TakePlain(const Leaf& leaf, std::string_view& bytes, size_t count, Column& out) {
  if (leaf.type == Type::kNull) {
    RequireSound(count == 0, "a column of nulls has a value");
    return;
  }
  if (CellOf(leaf.type) == Cell::kText) return TakeTexts(leaf, bytes, count, out);
  if (leaf.physical >= Physical::kBytes || leaf.physical == Physical::kInt96) {
    for (size_t i = 0; i < count; ++i)
      out.SetScalar(
          i, OfBytes(leaf, leaf.physical == Physical::kBytes ? TakeWithLength(bytes) : TakeWhole(bytes, leaf.width())));
    return;
  }
  const char* const from = TakeWhole(bytes, uint64_t{count} * std::max<size_t>(leaf.width(), 1)).data();
  const bool is_unsigned = leaf.logical.kind == Logical::Kind::kInteger && !leaf.logical.is_signed;
  switch (leaf.physical) {
    case Physical::kBool: return TakeIntegers<uint8_t>(leaf, from, count, out);
    case Physical::kInt32:
      return (is_unsigned ? TakeIntegers<uint32_t> : TakeIntegers<int32_t>)(leaf, from, count, out);
    case Physical::kInt64:
      return (is_unsigned ? TakeIntegers<uint64_t> : TakeIntegers<int64_t>)(leaf, from, count, out);
    case Physical::kDouble: return CopyBytes(out.cells<char>(), from, count * sizeof(double));
    default:
      for (size_t i = 0; i < count; ++i) out.cells<double>()[i] = Load<float>(from + i * sizeof(float));
  }
}

void SkipPlain(const Leaf& leaf, std::string_view& bytes, size_t count) {
  std::string_view rest = bytes;
  if (leaf.physical != Physical::kBytes) TakeWhole(rest, uint64_t{count} * leaf.width());
  for (; leaf.physical == Physical::kBytes && count > 0; --count) TakeWithLength(rest);
  bytes = rest;
}

void AppendPlain(Buffer& out, const Leaf& leaf, Vector values, size_t count) {
  if (count == 0) return;
  switch (CellOf(leaf.type)) {
    case Cell::kInt: return AppendInts(out, leaf, values, count);
    case Cell::kHuge: return (leaf.type == Type::kInterval ? AppendIntervals : AppendHuges)(out, leaf, values, count);
    case Cell::kDouble:
      // Which NaN it is depends on the way that a value came.
      return AppendEach<double>(out, leaf.width(), values, count,
                                [narrow = leaf.physical == Physical::kFloat](char* to, double number) {
                                  if (std::isnan(number)) number = std::numeric_limits<double>::quiet_NaN();
                                  narrow ? Store(to, static_cast<float>(number)) : Store(to, number);
                                });
    case Cell::kText: break;
  }
  size_t bytes = 0;
  for (size_t i = 0; i < count; ++i) bytes += (sizeof(uint32_t) + values.as<Text>()[i].size()) * values.present[i];
  char* to = out.Extend(bytes);
  for (size_t i = 0; i < count; ++i) {
    if (values.present[i] == 0) continue;
    const Text text = values.as<Text>()[i];
    Store(to, static_cast<uint32_t>(text.size()));
    to = CopyPadded(to + sizeof(uint32_t), text);
  }
}

}  // namespace muster::parquet
