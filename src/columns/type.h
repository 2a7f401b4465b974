// The types of values, and the four kinds of cell that hold them.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <absl/numeric/int128.h>

namespace muster {

// A small value; equal types are equal in every parameter and child. Against an Id, only the id is compared.
//
// Only a DECIMAL's parameters change what its cells mean. Those of other types say how narrowly a file stores them, so
// that a column is written as it was read; any calculation gives the plain type.
class Type {
 public:
  enum class Id : uint8_t {
    kNull,  // Nothing is known: a bare NULL, or a field that has had no value.
    kBool,
    kInt,
    kHuge,
    kDecimal,  // A count of units of 10^-scale.
    kDouble,
    kDate,  // These two are microseconds; see formats/calendar.h.
    kTimestamp,
    kTimestampNs,
    kTime,      // Nanoseconds since midnight.
    kInterval,  // See formats/values/interval.h.
    kUuid,      // With its top bit flipped, so that it sorts as its text does.
    kBlob,
    kText,
    kJson,
    kList,  // See nested.h for these three.
    kStruct,
    kMap,
    kUnsigned,  // In 64 bits, for ids that tweets and the library read. SQL computes with Integer(64, false).
  };
  // Spelt out, as GCC 12 crashes on `using enum` where a generic lambda names one.
  static constexpr Id kNull = Id::kNull, kBool = Id::kBool, kInt = Id::kInt, kHuge = Id::kHuge, kDecimal = Id::kDecimal,
                      kDouble = Id::kDouble, kDate = Id::kDate, kTimestamp = Id::kTimestamp,
                      kTimestampNs = Id::kTimestampNs, kTime = Id::kTime, kInterval = Id::kInterval, kUuid = Id::kUuid,
                      kBlob = Id::kBlob, kText = Id::kText, kJson = Id::kJson, kList = Id::kList, kStruct = Id::kStruct,
                      kMap = Id::kMap, kUnsigned = Id::kUnsigned;
  static constexpr int kMostDigits = 38;
  static constexpr int kMostDigitsOfInt = 18;
  static constexpr int kDeepest = 100;  // Levels of nested types.

  struct Child;

  constexpr Type(Id id = kNull) : id_(id) {}  // NOLINT(google-explicit-constructor)
  // Thread-safe, as are the functions that make types.
  Type(Id id, std::vector<int> parameters, std::vector<Child> children);
  static Type Integer(int bits, bool is_signed);
  static Type Float();
  static Type Decimal(int precision, int scale);
  static Type InUtc(Id timestamp);
  static Type TimeInNanoseconds();
  static Type ListOf(Type item);
  static Type StructOf(std::vector<Child> fields);
  static Type MapOf(Type key, Type value);

  constexpr Id id() const { return id_; }
  std::span<const int> parameters() const;
  std::span<const Child> children() const;

  // Whether it has parameters that only say how it is stored, and the type without those.
  bool is_narrowed() const { return details_ != nullptr && id_ != kDecimal && id_ < kList; }
  Type plain() const { return is_narrowed() ? Type(id_) : *this; }

  int precision() const { return parameters()[0]; }
  int scale() const { return id_ == kDecimal ? parameters()[1] : 0; }
  // Of a list or, for a map, the struct of a key and a value.
  Type item() const;

  constexpr bool operator==(Id id) const { return id_ == id; }
  constexpr std::strong_ordering operator<=>(Id id) const { return id_ <=> id; }
  bool operator==(const Type&) const = default;
  std::strong_ordering operator<=>(const Type& other) const;

 private:
  struct Details;

  Id id_;
  const Details* details_ = nullptr;  // Interned, so equal ones have one address.
};

struct Type::Child {
  std::strong_ordering operator<=>(const Child&) const = default;

  std::string name;
  Type type;
};

// As SQL spells it.
std::string NameOf(Type type);

inline bool IsNumber(Type type) { return (type >= Type::kInt && type <= Type::kDouble) || type == Type::kUnsigned; }
inline bool IsWhole(Type type) { return type == Type::kInt || type == Type::kHuge; }
inline bool IsTime(Type type) { return type >= Type::kDate && type <= Type::kTimestampNs; }
inline bool IsNested(Type type) { return type >= Type::kList && type <= Type::kMap; }

// Where a struct has that field: as spelt or, failing that, in any letter case.
std::optional<size_t> FindField(Type type, std::string_view name);

// The type that holds the values of both, if there is one short of text.
std::optional<Type> CommonType(Type a, Type b);

// The narrowest DECIMAL for all values of a whole or decimal type; for HUGEINT, the widest that there is.
Type AsDecimal(Type type);

using Int = int64_t;
using Huge = absl::int128;
using Text = std::string_view;  // Buffer::kPadding readable bytes follow it.

enum class Cell : uint8_t { kInt, kHuge, kDouble, kText };

inline Cell CellOf(Type type) {
  switch (type.id()) {
    case Type::kHuge:
    case Type::kInterval:
    case Type::kUuid: return Cell::kHuge;
    case Type::kDecimal: return type.precision() > Type::kMostDigitsOfInt ? Cell::kHuge : Cell::kInt;
    case Type::kDouble: return Cell::kDouble;
    case Type::kBlob:
    case Type::kText:
    case Type::kJson:
    case Type::kList:
    case Type::kStruct:
    case Type::kMap: return Cell::kText;
    default: return Cell::kInt;
  }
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

// Likewise, for a type whose cells are whole numbers.
template <class Visit>
auto WithWholeCell(Type type, Visit visit) {
  return CellOf(type) == Cell::kHuge ? visit(Huge(0)) : visit(Int{0});
}

inline size_t CellBytes(Type type) {
  return WithCell(type, [](auto cell) { return sizeof cell; });
}

}  // namespace muster
