// The types of values, and the four kinds of cell that hold them.
#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <absl/numeric/int128.h>

namespace muster {

// A small value; equal types are equal in every parameter and child. Against an Id, only the id is compared.
class Type {
 public:
  enum class Id : uint8_t {
    kNull,  // Nothing is known: a bare NULL, or a field that has had no value.
    kBool,
    kInt,
    kHuge,
    kDouble,
    kDate,  // These three are microseconds; see formats/calendar.h.
    kTimestamp,
    kInterval,
    kText,
    kJson,
    kList,
    kUnsigned,  // For ids that tweets and the library read. SQL has HUGEINT for them.
  };
  // Spelt out, as GCC 12 crashes on `using enum` where a generic lambda names one.
  static constexpr Id kNull = Id::kNull, kBool = Id::kBool, kInt = Id::kInt, kHuge = Id::kHuge, kDouble = Id::kDouble,
                      kDate = Id::kDate, kTimestamp = Id::kTimestamp, kInterval = Id::kInterval, kText = Id::kText,
                      kJson = Id::kJson, kList = Id::kList, kUnsigned = Id::kUnsigned;

  struct Child;

  constexpr Type(Id id = kNull) : id_(id) {}  // NOLINT(google-explicit-constructor)
  // `parameters` are such as a width and a scale. Thread-safe.
  Type(Id id, std::vector<int> parameters, std::vector<Child> children);
  static Type ListOf(Type item);

  constexpr Id id() const { return id_; }
  std::span<const int> parameters() const;
  std::span<const Child> children() const;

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
inline bool IsTime(Type type) { return type == Type::kDate || type == Type::kTimestamp; }

using Int = int64_t;
using Huge = absl::int128;
using Text = std::string_view;  // Buffer::kPadding readable bytes follow it.

enum class Cell : uint8_t { kInt, kHuge, kDouble, kText };

inline Cell CellOf(Type type) {
  switch (type.id()) {
    case Type::kHuge: return Cell::kHuge;
    case Type::kDouble: return Cell::kDouble;
    case Type::kText:
    case Type::kJson:
    case Type::kList: return Cell::kText;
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

inline size_t CellBytes(Type type) {
  return WithCell(type, [](auto cell) { return sizeof cell; });
}

}  // namespace muster
