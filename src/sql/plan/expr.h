// Typed expressions.
#pragma once

#include <deque>
#include <map>
#include <optional>

#include "columns/kernel.h"

namespace muster::sql {

struct Origin;

// What a time is the time of, which tells AT TIME ZONE the way to convert it.
enum class Clock : uint8_t {
  kLocal,
  kUtcByOffsets,  // A text file spells such times with Z or an offset.
  kUtc,
};

struct Expr {
  enum class Kind : uint8_t {
    kColumn,
    kConstant,
    kCall,         // Null if any argument is.
    kLenientCall,  // Its kernel looks at nulls itself.
    // These evaluate an argument only for the rows that need it, so that one can guard another.
    kCase,  // Condition, value, ..., otherwise.
    kCoalesce,
    kAnd,
    kOr,
  };

  bool is_column() const { return kind == Kind::kColumn; }
  bool is_constant() const { return kind == Kind::kConstant; }
  bool is_null() const { return is_constant() && present == 0; }

  // For a constant.
  Vector value() const { return {cell.data(), &present}; }
  template <class T>
  T as() const {
    return *value().as<T>();
  }

  Kind kind = Kind::kColumn;
  Type type = Type::kNull;
  std::string name;  // With the type and the arguments, it identifies a call.
  std::vector<const Expr*> args;
  Kernel kernel;

  size_t slot = 0;                   // A column's place in a chunk.
  std::vector<const Expr*> columns;  // All that it reads, by slot.
  int depth = 0;

  const Origin* origin = nullptr;          // If it is a value of an input as it was read.
  const Expr* same_as = nullptr;           // For a column that a scan reads in place of a cast: that cast.
  std::vector<const Origin*> copied_from;  // For a date or time without an origin: the values that it may be one of.

  // A DECIMAL only because literals are exact. Where it would need over 38 digits, it becomes DOUBLE.
  bool from_literals = false;
  int most_digits = 0;          // If it is known to have fewer than its type allows, as a sum has.
  Clock clock = Clock::kLocal;  // Of a TIMESTAMP, or of those in a list or struct.

  Buffer cell;
  Buffer text;
  uint8_t present = 0;
};

using Exprs = std::vector<const Expr*>;

// Sets of columns are ordered by slot, which is the same on every rank.
Exprs Union(const Exprs& a, const Exprs& b);
Exprs ColumnsOf(const Exprs& exprs);
bool InSet(const Exprs& set, const Expr* column);

bool Has(const Exprs& exprs, const Expr* expr);
Exprs Joined(Exprs first, const Exprs& second);

// The name of IS NOT DISTINCT FROM.
inline constexpr std::string_view kSame = "is";

// Its `clock`, unless its type says UTC.
Clock ClockOf(const Expr* expr);

// The conditions that an AND joins, at any depth.
Exprs Conjuncts(const Expr* condition);

// The most that a whole-number column can be where all the conditions hold, if one compares it with a constant.
std::optional<Int> UpperBoundOn(const Expr* column, const Exprs& conditions);

// As EXPLAIN and messages show it; cut short if it is long.
std::string Describe(const Expr* expr);

// Owns a script's expressions. Equal ones are the same object, and those of constants are worked out at once.
class ExprPool {
 public:
  Expr* Column(Type type, std::string name);
  // A column each of whose values is one of `values`, which have one type.
  Expr* CopyOf(const Exprs& values, std::string name);

  const Expr* Null(Type type = Type::kNull) { return Constant(type, Vector{}); }
  const Expr* Bool(bool value) { return Constant(Type::kBool, Int{value ? 1 : 0}); }

  template <class T>
  const Expr* Constant(Type type, T value) {
    const uint8_t present = 1;
    return Constant(type, Vector{&value, &present});
  }
  const Expr* Constant(Type type, Vector value, Clock clock = Clock::kLocal);
  const Expr* Whole(Int number) { return Constant(Type::kInt, number); }
  const Expr* String(std::string_view text) { return Constant(Type::kText, text); }

  const Expr* Make(Expr::Kind kind, Type type, std::string name, Exprs args, Kernel kernel = {},
                   const Origin* origin = nullptr);
  const Expr* WithArgs(const Expr* expr, Exprs args) {
    return Make(expr->kind, expr->type, expr->name, std::move(args), expr->kernel);
  }
  // With each of the columns `from` replaced by its counterpart in `to`.
  const Expr* Substituted(const Expr* expr, const Exprs& from, const Exprs& to);

  const Expr* AllOf(const Exprs& conditions);
  const Expr* AnyOf(const Exprs& conditions);
  const Expr* WithClock(const Expr* time, Clock clock);

  size_t slots() const { return slots_; }

 private:
  const Expr* Substituted(const Expr* expr, std::map<const Expr*, const Expr*>& changed);

  std::deque<Expr> exprs_;
  std::map<std::tuple<Expr::Kind, Type, std::string, Exprs>, const Expr*> known_;
  size_t slots_ = 0;
};

}  // namespace muster::sql
