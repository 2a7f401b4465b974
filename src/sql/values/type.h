// SQL's types, and the four kinds of cell that hold them.
#pragma once

#include <cstdint>
#include <string_view>

#include <absl/numeric/int128.h>

#include "formats/reading.h"

namespace muster::sql {

enum class Type : uint8_t {
  kNull,  // Nothing is known: a bare NULL, or a field that has had no value.
  kBool,
  kInt,
  kHuge,
  kDouble,
  kDate,  // These three are microseconds; see formats/calendar.h.
  kTimestamp,
  kInterval,
  kText,
  kJson,  // Well-formed, with no white space between its tokens.
  kList,  // Of texts; see list.h.
};

using Int = int64_t;
using Huge = absl::int128;
using Text = std::string_view;  // Buffer::kPadding readable bytes follow it.

enum class Cell : uint8_t { kInt, kHuge, kDouble, kText };

inline Cell CellOf(Type type) {
  return type >= Type::kText     ? Cell::kText
         : type == Type::kHuge   ? Cell::kHuge
         : type == Type::kDouble ? Cell::kDouble
                                 : Cell::kInt;
}

// Calls `visit` with a zero of the C++ type that holds `type`.
template <class Visit>
auto WithCell(Type type, Visit visit) {
  switch (CellOf(type)) {
    case Cell::kHuge: return visit(Huge(0));
    case Cell::kDouble: return visit(0.0);
    case Cell::kText: return visit(Text());
    default: return visit(Int{0});
  }
}

inline bool IsNumber(Type type) { return type >= Type::kInt && type <= Type::kDouble; }
inline bool IsTime(Type type) { return type == Type::kDate || type == Type::kTimestamp; }

inline std::string_view NameOf(Type type) {
  constexpr std::array<std::string_view, 11> kNames = {"NULL",    "BOOLEAN", "BIGINT",    "HUGEINT",
                                                       "DOUBLE",  "DATE",    "TIMESTAMP", "INTERVAL",
                                                       "VARCHAR", "JSON",    "VARCHAR[]"};
  return kNames[static_cast<size_t>(type)];
}

inline Type TypeOf(Reading reading) {
  using enum Type;
  constexpr std::array kTypes = {kNull,      kNull,   kBool,      kInt,       kHuge, kDouble,    kDouble,
                                 kInt,       kDouble, kDate,      kTimestamp, kDate, kTimestamp, kDate,
                                 kTimestamp, kDate,   kTimestamp, kText,      kJson};
  return kTypes[static_cast<size_t>(reading)];
}

}  // namespace muster::sql
