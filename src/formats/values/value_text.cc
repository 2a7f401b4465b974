#include "formats/values/value_text.h"

#include <algorithm>
#include <cmath>

#include <fmt/compile.h>

#include "base/scratch.h"
#include "columns/nested.h"
#include "formats/calendar.h"
#include "formats/json/json_token.h"
#include "formats/json/json_writer.h"
#include "formats/values/characters.h"
#include "formats/values/interval.h"

namespace muster {
namespace {

char* WriteTwoDigits(char* out, Int number, char after) {
  out[0] = static_cast<char>('0' + number / 10);
  out[1] = static_cast<char>('0' + number % 10);
  out[2] = after;
  return out + 3;
}

constexpr Int kNanoseconds = 1000;  // In a microsecond.

char* WriteClock(char* out, Int time, Int nanoseconds = 0) {
  out = WriteTwoDigits(WriteTwoDigits(out, time / kHour, ':'), time / kMinute % 60, ':');
  out = WriteTwoDigits(out, time / kSecond % 60, '.');
  const Int fraction = time % kSecond * kNanoseconds + nanoseconds;
  if (fraction == 0) return out - 1;
  for (out = fmt::format_to(out, FMT_COMPILE("{:09}"), fraction); out[-1] == '0';) --out;
  return out;
}

char* WriteTime(char* out, Int time, Type type) {
  Int nanoseconds = 0;
  if (type == Type::kTimestampNs) {
    nanoseconds = (time % kNanoseconds + kNanoseconds) % kNanoseconds;
    time = time / kNanoseconds - (time % kNanoseconds < 0 ? 1 : 0);
  }
  const CivilDate date = DateOf(time);
  out = WriteTwoDigits(WriteTwoDigits(out, date.year / 100, ' ') - 1, date.year % 100, '-');
  out = WriteTwoDigits(WriteTwoDigits(out, date.month, '-'), date.day, ' ');
  if (type == Type::kDate) return out - 1;
  out = WriteClock(out, time - FloorTo(time, kDay), nanoseconds);
  return type.is_narrowed() ? std::copy_n("+00", 3, out) : out;
}

void AppendInterval(Buffer& out, Interval interval) {
  const size_t begin = out.size();
  const Int days = interval.time / kDay;
  for (const auto& [count, unit] :
       {std::pair(interval.months / 12, "year"), {interval.months % 12, "month"}, {days, "day"}}) {
    if (count != 0) out.Append(fmt::format("{} {}{} ", count, unit, std::abs(count) == 1 ? "" : "s"));
  }
  if (out.size() > begin && interval.time % kDay == 0) return out.Resize(out.size() - 1);
  if (interval.time < 0) out.Put('-');
  const char* const end = WriteClock(out.Extend(kLongestNumber), std::abs(interval.time % kDay));
  out.Resize(end - out.data());
}

char* WriteUuid(char* out, Huge uuid) {
  const uint64_t high = absl::Int128High64(uuid) ^ INT64_MIN;
  const uint64_t low = absl::Int128Low64(uuid);
  return fmt::format_to(out, "{:08x}-{:04x}-{:04x}-{:04x}-{:012x}", high >> 32, high >> 16 & 0xFFFF, high & 0xFFFF,
                        low >> 48, low << 16 >> 16);
}

void AppendBlob(Buffer& out, Text bytes) {
  for (const char c : bytes) {
    if (c >= ' ' && c <= '~' && c != '\\' && c != '\'' && c != '"') {
      out.Put(c);
    } else {
      fmt::format_to(out.Extend(4), FMT_COMPILE("\\x{:02X}"), static_cast<uint8_t>(c));
    }
  }
}

void AppendQuoted(Buffer& out, Text text) {
  out.Put('\'');
  for (const char c : text) {
    if (c == '\'' || c == '\\') out.Put('\\');
    out.Put(c);
  }
  out.Put('\'');
}

void AppendNextItem(Buffer& out, Items& items) {
  const Type type = items.type();
  const Scalar item = items.Next();
  if (item.is_null()) return out.Append("NULL");
  if (type == Type::kJson) return out.Append(item.as<Text>());
  if (IsNested(type)) return AppendValue(out, type, item.view(), 0);
  Scratch spelt;
  AppendValue(*spelt, type, item.view(), 0);
  const Text text = spelt->view();
  const bool quoted = text.empty() || text.find_first_of("\"'(),:=[]{}") != Text::npos ||
                      TrimSpace(text).size() != text.size() || EqualsIgnoringCase(text, "null");
  quoted ? AppendQuoted(out, text) : out.Append(text);
}

// [1, NULL], {'a': x} or {key=value}.
void AppendNested(Buffer& out, Type type, Text cell) {
  TextArena arena;
  out.Put(type == Type::kList ? '[' : '{');
  for (Items items(type, cell, arena); !items.done();) {
    if (type == Type::kMap) {
      Items entry(type.item(), items.Next().as<Text>(), arena);
      AppendNextItem(out, entry);
      out.Put('=');
      AppendNextItem(out, entry);
    } else {
      if (type == Type::kStruct) {
        AppendQuoted(out, items.name());
        out.Append(": ");
      }
      AppendNextItem(out, items);
    }
    if (!items.done()) out.Append(", ");
  }
  out.Put(type == Type::kList ? ']' : '}');
}

void AppendAsJsonString(Buffer& out, Type type, const Scalar& value) {
  if (type == Type::kText) return AppendJsonString(out, value.as<Text>());
  Scratch text;
  AppendValue(*text, type, value.view(), 0);
  AppendJsonString(out, text->view());
}

void AppendNestedAsJson(Buffer& out, Type type, Text cell) {
  TextArena arena;
  const auto append_next = [&](Items& items) {
    const Type of_item = items.type();
    AppendAsJson(out, of_item, items.Next());
  };
  out.Put(type == Type::kList ? '[' : '{');
  for (Items items(type, cell, arena); !items.done();) {
    if (type == Type::kMap) {
      Items entry(type.item(), items.Next().as<Text>(), arena);
      AppendAsJsonString(out, type.item().children()[0].type, entry.Next());
      out.Put(':');
      append_next(entry);
    } else {
      if (type == Type::kStruct) {
        AppendJsonString(out, items.name());
        out.Put(':');
      }
      append_next(items);
    }
    if (!items.done()) out.Put(',');
  }
  out.Put(type == Type::kList ? ']' : '}');
}

// The seventh to ninth decimals of the seconds, which ParseTime drops.
Int NanosecondsIn(Text text) {
  const size_t point = text.find('.', text.find(':'));
  Text digits = point == Text::npos ? Text() : text.substr(point + 1);
  digits = digits.substr(0, digits.find_first_not_of("0123456789"));
  Int nanoseconds = 0;
  for (size_t at = 6; at < 9; ++at) nanoseconds = 10 * nanoseconds + (at < digits.size() ? digits[at] - '0' : 0);
  return nanoseconds;
}

int HexDigit(char c) { return static_cast<int>(Text("0123456789abcdef").find(LowerCase(c))); }

}  // namespace

void AppendValue(Buffer& out, Type type, Vector values, size_t row) {
  if (CellOf(type) == Cell::kText) {
    const Text text = values.as<Text>()[row];
    if (IsNested(type)) return AppendNested(out, type, text);
    if (type == Type::kBlob) return AppendBlob(out, text);
    if (type == Type::kText || text.front() != '"') return out.Append(text);
    DecodeJsonString(text.substr(1, text.size() - 2), out);
    return;
  }
  if (type == Type::kBool) return out.Append(values.as<Int>()[row] != 0 ? "true" : "false");
  if (type == Type::kInterval) return AppendInterval(out, IntervalOf(values.as<Huge>()[row]));
  char* const begin = out.Extend(kLongestNumber);
  const char* end = nullptr;
  const Int* const cell = values.as<Int>() + row;
  switch (type.id()) {
    case Type::kHuge: end = WriteHuge(begin, values.as<Huge>()[row]); break;
    case Type::kUuid: end = WriteUuid(begin, values.as<Huge>()[row]); break;
    case Type::kDecimal:
      end = WriteDecimal(begin, CellOf(type) == Cell::kHuge ? values.as<Huge>()[row] : *cell, type.scale());
      break;
    case Type::kDouble: end = (type.is_narrowed() ? WriteFloat : WriteDouble)(begin, values.as<double>()[row]); break;
    case Type::kDate:
    case Type::kTimestamp:
    case Type::kTimestampNs: end = WriteTime(begin, *cell, type); break;
    case Type::kTime: end = WriteClock(begin, *cell / kNanoseconds, *cell % kNanoseconds); break;
    default: end = WriteInt(begin, *cell);
  }
  out.Resize(end - out.data());
}

void AppendAsJson(Buffer& out, Type type, const Scalar& value) {
  if (value.is_null()) return out.Append("null");
  if (type == Type::kJson) return out.Append(value.as<Text>());
  if (IsNested(type)) return AppendNestedAsJson(out, type, value.as<Text>());
  const bool bare = type < Type::kDouble || (type == Type::kDouble && std::isfinite(value.as<double>()));
  bare ? AppendValue(out, type, value.view(), 0) : AppendAsJsonString(out, type, value);
}

std::optional<Int> ParseTimeOfDay(std::string_view text) {
  std::optional<ParsedTime> parsed = ParseTime("1970-01-01 " + std::string(text));
  if (!parsed) parsed = ParseTime(text);
  if (!parsed || !parsed->has_clock) return std::nullopt;
  return (parsed->time - FloorTo(parsed->time, kDay)) * kNanoseconds + NanosecondsIn(text);
}

std::optional<Int> ParseTimestampNs(std::string_view text) {
  const std::optional<ParsedTime> parsed = ParseTime(text);
  if (!parsed) return std::nullopt;
  const Huge time = Huge(parsed->time) * kNanoseconds + NanosecondsIn(text);
  return time == static_cast<Int>(time) ? std::optional(static_cast<Int>(time)) : std::nullopt;
}

std::optional<Huge> ParseUuid(std::string_view text) {
  if (text.starts_with('{') && text.ends_with('}')) text = text.substr(1, text.size() - 2);
  absl::uint128 bits = 0;
  size_t digits = 0;
  for (const char c : text) {
    if (c == '-') continue;
    if (HexDigit(c) < 0) return std::nullopt;
    bits = bits << 4 | HexDigit(c);
    ++digits;
  }
  return digits == 32 ? std::optional(Huge(bits) ^ absl::Int128Min()) : std::nullopt;
}

bool ParseBlob(std::string_view text, Buffer& out) {
  for (size_t at = 0; (at = text.find('\\')) != Text::npos; text.remove_prefix(at + 4)) {
    if (text.size() < at + 4 || text[at + 1] != 'x' || (HexDigit(text[at + 2]) | HexDigit(text[at + 3])) < 0)
      return false;
    out.Append(text.substr(0, at));
    out.Put(static_cast<char>(HexDigit(text[at + 2]) * 16 + HexDigit(text[at + 3])));
  }
  out.Append(text);
  return true;
}

}  // namespace muster
