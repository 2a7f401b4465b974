#include "formats/values/casts.h"

#include <cmath>

#include "formats/calendar.h"
#include "formats/json/json_cursor.h"
#include "formats/json/json_value.h"
#include "formats/values/characters.h"
#include "formats/values/interval.h"
#include "formats/values/value_text.h"

namespace muster {
namespace {

std::optional<Int> Narrowed(std::optional<Huge> number) {
  return number && *number == static_cast<Int>(*number) ? std::optional(static_cast<Int>(*number)) : std::nullopt;
}

std::optional<Huge> Whole(double rounded) {
  return std::abs(rounded) < 0x1p127 ? std::optional(Huge(rounded)) : std::nullopt;
}

std::optional<Huge> ParseWhole(Text text, bool exact) {
  text = TrimSpace(text);
  if (const std::optional<Huge> whole = ParseHuge(text)) return whole;
  // The digits before a point may be more than a double holds.
  const Text fraction = text.substr(std::min(text.find('.'), text.size() - 1) + 1);
  const std::optional<Huge> whole = ParseHuge(text.substr(0, text.find('.')));
  if (whole && std::ranges::all_of(fraction, IsDigit) && *whole != absl::Int128Max() && *whole != absl::Int128Min()) {
    if (exact && fraction.find_first_not_of('0') != Text::npos) return std::nullopt;
    return *whole + (fraction < "5" ? 0 : text.starts_with('-') ? -1 : 1);
  }
  const std::optional<double> number = ParseDouble(text);
  return number && !(exact && *number != std::round(*number)) ? Whole(std::round(*number)) : std::nullopt;
}

// A JSON number is rounded as a double is, so that a half goes to the even side.
std::optional<Huge> WholeOf(Type from, Text text, bool exact) {
  if (from != Type::kJson) return ParseWhole(text, exact);
  if (text.front() == '"') return ParseWhole(text.substr(1, text.size() - 2), exact);
  const std::optional<Huge> whole = ParseWhole(text, exact);
  if (!whole || text.find_first_of(".eE") == Text::npos) return whole;
  const double number = ParseDouble(text).value_or(0);
  return std::abs(number - std::trunc(number)) == 0.5 ? Whole(std::nearbyint(number)) : whole;
}

std::optional<bool> ParseBool(Text text) {
  const auto is_among = [&](std::initializer_list<Text> words) {
    return std::ranges::any_of(words, [&](Text word) { return EqualsIgnoringCase(word, text); });
  };
  if (is_among({"true", "t", "yes", "y", "1"})) return true;
  return is_among({"false", "f", "no", "n", "0"}) ? std::optional(false) : std::nullopt;
}

// A JSON string is cast as the text between its quotes would be.
template <class Parse>
Kernel FromText(Type from, Parse parse) {
  return Lift([parse, json = from == Type::kJson](Text text) {
    return parse(json && text.front() == '"' ? text.substr(1, text.size() - 2) : text);
  });
}

Kernel ParsingKernel(Type from, Type to, bool exact) {
  switch (to.id()) {
    case Type::kBool: return FromText(from, ParseBool);
    case Type::kInt: return Lift([=](Text text) { return Narrowed(WholeOf(from, text, exact)); });
    case Type::kHuge: return Lift([=](Text text) { return WholeOf(from, text, exact); });
    case Type::kDouble: return FromText(from, [](Text text) { return ParseDouble(TrimSpace(text)); });
    case Type::kDate:
    case Type::kTimestamp:
      return FromText(from, [unit = to == Type::kDate ? kDay : 1](Text text) {
        const std::optional<ParsedTime> parsed = ParseTime(TrimSpace(text));
        return parsed ? std::optional(FloorTo(parsed->time, unit)) : std::nullopt;
      });
    case Type::kTimestampNs: return FromText(from, [](Text text) { return ParseTimestampNs(TrimSpace(text)); });
    case Type::kTime:
      return FromText(from, [unit = to.is_narrowed() ? 1 : 1000](Text text) {
        const std::optional<Int> time = ParseTimeOfDay(TrimSpace(text));
        return time ? std::optional(FloorTo(*time, unit)) : std::nullopt;
      });
    case Type::kUuid: return FromText(from, [](Text text) { return ParseUuid(TrimSpace(text)); });
    case Type::kBlob:
      return Lift([](TextArena& arena, Text text) {
        return ParseBlob(text, arena.Begin()) ? std::optional(arena.End()) : std::nullopt;
      });
    case Type::kInterval: return FromText(from, [](Text text) { return ParseInterval(text); });
    case Type::kJson:
      return Lift(
          [kept = Unshared<std::optional<Column>>()](TextArena& arena, Text text) mutable -> std::optional<Text> {
            Column& column = kept.value ? *kept.value : kept.value.emplace(Type::kJson);
            column.Clear();
            try {
              JsonCursor cursor(text);
              cursor.SkipValue();
              if (cursor.Peek() != JsonCursor::kEnd) return std::nullopt;
              AddGuessedJsonValue(text, Reading::kJson, column);
            } catch (const BadJsonValue&) {
              return std::nullopt;
            }
            return arena.Keep(column.IsNull(0) ? "null" : column.GetText(0));
          });
    default: return {};
  }
}

Kernel PrintingKernel(Type from) {
  return [from](const Call& call) {
    for (size_t row = 0; row < call.rows; ++row) {
      if (call.present[row] == 0) continue;
      AppendValue(call.arena.Begin(), from, call.args[0], row);
      static_cast<Text*>(call.cells)[row] = call.arena.End();
    }
  };
}

Kernel NumberKernel(Type from, Type to) {
  using enum Type::Id;
  if (from == kDouble) {
    if (to == kBool) return Lift([](double x) { return x != 0; });
    if (to == kHuge) return Lift([](double x) { return Whole(std::nearbyint(x)); });
    return Lift([](double x) {
      return x >= -0x1p63 && x < 0x1p63 ? std::optional(static_cast<Int>(std::nearbyint(x))) : std::nullopt;
    });
  }
  if (from == kHuge) {
    if (to == kBool) return Lift([](Huge x) { return x != 0; });
    return to == kInt ? Lift([](Huge x) { return Narrowed(x); }) : Lift([](Huge x) { return static_cast<double>(x); });
  }
  if (to == kBool) return Lift([](Int x) { return x != 0; });
  if (to == kHuge) return Lift([](Int x) { return Huge(x); });
  return to == kInt ? Lift([](Int x) { return x; }) : Lift([](Int x) { return static_cast<double>(x); });
}

Kernel JsonKernel(Type from) {
  return LiftScalars(Type::kJson, [from](const Call& call, size_t row) {
    AppendAsJson(call.arena.Begin(), from, Scalar::At(call.args[0], row, from));
    return Scalar::Of(call.arena.End());
  });
}

Kernel TimeKernel(Type from, Type to) {
  constexpr Int kNanoseconds = 1000;  // In a microsecond.
  if (to == Type::kTimestampNs) {
    return Lift([](Int time) { return Narrowed(Huge(time) * kNanoseconds); });
  }
  const Int divisor = from == Type::kTimestampNs ? kNanoseconds : 1;
  const auto microseconds = [divisor](Int time) { return time / divisor - (time % divisor < 0 ? 1 : 0); };
  if (to == Type::kTimestamp) return Lift(microseconds);
  if (to == Type::kDate) return Lift([=](Int time) { return FloorTo(microseconds(time), kDay); });
  return Lift([=](Int time) { return (microseconds(time) - FloorTo(microseconds(time), kDay)) * kNanoseconds; });
}

Kernel CopyingKernel(Type type) {
  return
      [bytes = CellBytes(type)](const Call& call) { std::memcpy(call.cells, call.args[0].cells, call.rows * bytes); };
}

// Follows a cast to the plain type.
Kernel Narrowing(Kernel cast, Type to) {
  if (!cast) return {};
  if (to == Type::kDouble) {
    return [cast = std::move(cast)](const Call& call) {
      cast(call);
      auto* const numbers = static_cast<double*>(call.cells);
      for (size_t row = 0; row < call.rows; ++row) {
        if (call.present[row] == 0) continue;
        const auto narrow = static_cast<float>(numbers[row]);
        call.present[row] = std::isfinite(narrow) || !std::isfinite(numbers[row]) ? 1 : 0;
        numbers[row] = narrow;
      }
    };
  }
  const Huge least = to.parameters()[1] != 0 ? -(Huge(1) << (to.parameters()[0] - 1)) : 0;
  const Huge end = least + (Huge(1) << to.parameters()[0]);
  return WithWholeCell(to, [&]<class T>(T /*cell*/) -> Kernel {
    return [cast, least, end](const Call& call) {
      cast(call);
      const T* const numbers = static_cast<const T*>(call.cells);
      for (size_t row = 0; row < call.rows; ++row) {
        if (call.present[row] != 0 && (numbers[row] < least || numbers[row] >= end)) call.present[row] = 0;
      }
    };
  });
}

}  // namespace

Kernel CastKernel(Type from, Type to, bool exact) {
  using enum Type::Id;
  if (from == kNull) return [](const Call& /*call*/) {};
  if (from == to) return CopyingKernel(to);
  if (to == kText) return PrintingKernel(from);
  if (to == kJson && from != kText) return JsonKernel(from);
  if (IsNested(from) || IsNested(to)) return NestedCastKernel(from, to, exact);
  if (to.is_narrowed() && IsNumber(to)) return Narrowing(CastKernel(from, to.plain(), exact), to);
  if (from == kDecimal || to == kDecimal) return DecimalCastKernel(from, to, exact);
  if (from == kTime && to == Type(kTime)) return Lift([](Int time) { return FloorTo(time, 1000); });
  if (from.id() == to.id()) return CopyingKernel(to);
  if (from == kText || from == kJson) return ParsingKernel(from, to, exact);
  if (from <= kDouble && to <= kDouble && to != kNull) return NumberKernel(from, to);
  if (IsTime(from) && (IsTime(to) || (to == kTime && from != kDate))) return TimeKernel(from, to);
  return {};
}

Kernel Insisting(Kernel cast, Type from, std::string complaint) {
  return [cast = std::move(cast), from, complaint = std::move(complaint)](const Call& call) {
    std::array<uint8_t, kChunkRows> wanted;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    std::memcpy(wanted.data(), call.present, call.rows);
    cast(call);
    if (std::memcmp(wanted.data(), call.present, call.rows) == 0) return;
    for (size_t row = 0; row < call.rows; ++row) {
      if (wanted[row] == call.present[row] || (from == Type::kJson && call.args[0].as<Text>()[row] == "null")) continue;
      Buffer& value = call.arena.Begin();
      AppendValue(value, from, call.args[0], row);
      call.Fail(row, Excerpt(value.view()) + complaint);
    }
  };
}

}  // namespace muster
