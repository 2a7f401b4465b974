#include "sql/values/value_text.h"

#include <algorithm>
#include <cmath>

#include <fmt/compile.h>

#include "formats/calendar.h"
#include "formats/json/json_token.h"
#include "sql/values/list.h"

namespace muster::sql {
namespace {

char* WriteTwoDigits(char* out, Int number, char after) {
  out[0] = static_cast<char>('0' + number / 10);
  out[1] = static_cast<char>('0' + number % 10);
  out[2] = after;
  return out + 3;
}

char* WriteClock(char* out, Int time) {
  out = WriteTwoDigits(WriteTwoDigits(out, time / kHour, ':'), time / kMinute % 60, ':');
  out = WriteTwoDigits(out, time / kSecond % 60, '.');
  if (time % kSecond == 0) return out - 1;
  for (out = fmt::format_to(out, FMT_COMPILE("{:06}"), time % kSecond); out[-1] == '0';) --out;
  return out;
}

char* WriteTime(char* out, Int time, bool with_clock) {
  const CivilDate date = DateOf(time);
  out = WriteTwoDigits(WriteTwoDigits(out, date.year / 100, ' ') - 1, date.year % 100, '-');
  out = WriteTwoDigits(WriteTwoDigits(out, date.month, '-'), date.day, ' ');
  return with_clock ? WriteClock(out, time - FloorTo(time, kDay)) : out - 1;
}

char* WriteInterval(char* out, Int time) {
  const Int days = time / kDay;
  if (days != 0) out = fmt::format_to(out, FMT_COMPILE("{} day{} "), days, std::abs(days) == 1 ? "" : "s");
  if (days != 0 && time % kDay == 0) return out - 1;
  if (time < 0) *out++ = '-';
  return WriteClock(out, std::abs(time % kDay));
}

void AppendList(Buffer& out, Text list) {
  out.Put('[');
  Items items(Type::kList, list);
  for (bool first = true; const std::optional<Text> item = items.Next(); first = false) {
    if (!first) out.Append(", ");
    if (item == kNullItem) {
      out.Append("NULL");
      continue;
    }
    const bool quoted = item->empty() || item->find_first_of("\"'(),:=[]{}") != Text::npos ||
                        TrimBlanks(*item).size() != item->size() || EqualsIgnoringCase(*item, "null");
    if (quoted) out.Put('\'');
    for (const char c : *item) {
      if (quoted && (c == '\'' || c == '\\')) out.Put('\\');
      out.Put(c);
    }
    if (quoted) out.Put('\'');
  }
  out.Put(']');
}

}  // namespace

void AppendValue(Buffer& out, Type type, Vector values, size_t row) {
  if (CellOf(type) == Cell::kText) {
    const Text text = values.as<Text>()[row];
    if (type == Type::kList) return AppendList(out, text);
    if (type == Type::kText || text.front() != '"') return out.Append(text);
    DecodeJsonString(text.substr(1, text.size() - 2), out);
    return;
  }
  if (type == Type::kBool) return out.Append(values.as<Int>()[row] != 0 ? "true" : "false");
  char* const begin = out.Extend(kLongestNumber);
  const char* end = nullptr;
  switch (type.id()) {
    case Type::kHuge: end = WriteHuge(begin, values.as<Huge>()[row]); break;
    case Type::kDouble: end = WriteDouble(begin, values.as<double>()[row]); break;
    case Type::kDate:
    case Type::kTimestamp: end = WriteTime(begin, values.as<Int>()[row], type == Type::kTimestamp); break;
    case Type::kInterval: end = WriteInterval(begin, values.as<Int>()[row]); break;
    default: end = WriteInt(begin, values.as<Int>()[row]);
  }
  out.Resize(end - out.data());
}

std::optional<Interval> ParseInterval(std::string_view text) {
  static constexpr std::array<std::pair<std::string_view, Interval>, 9> kUnits = {{{"microsecond", {0, 1}},
                                                                                   {"millisecond", {0, 1000}},
                                                                                   {"second", {0, kSecond}},
                                                                                   {"minute", {0, kMinute}},
                                                                                   {"hour", {0, kHour}},
                                                                                   {"day", {0, kDay}},
                                                                                   {"week", {0, 7 * kDay}},
                                                                                   {"month", {1, 0}},
                                                                                   {"year", {12, 0}}}};
  const auto take_word = [&] {
    text = TrimBlanks(text);
    const std::string_view word = text.substr(0, text.find(' '));
    text = TrimBlanks(text.substr(word.size()));
    return word;
  };
  Huge months = 0;
  Huge time = 0;
  do {
    const std::optional<Huge> count = ParseHuge(take_word());
    std::string_view name = take_word();
    name.remove_suffix(name.ends_with('s') || name.ends_with('S') ? 1 : 0);
    const auto unit =
        std::ranges::find_if(kUnits, [&](const auto& known) { return EqualsIgnoringCase(known.first, name); });
    if (!count || *count != static_cast<Int>(*count) || unit == kUnits.end()) return std::nullopt;
    months += *count * unit->second.months;
    time += *count * unit->second.time;
    if (months != static_cast<Int>(months) || time != static_cast<Int>(time)) return std::nullopt;
  } while (!text.empty());
  return Interval{static_cast<Int>(months), static_cast<Int>(time)};
}

}  // namespace muster::sql
