// Makes typed expressions: chooses overloads, adds casts, and follows JSON paths. Its refusals have no place.
#pragma once

#include "sql/plan/plan.h"

namespace muster::sql {

class Typer {
 public:
  enum class CastMode : uint8_t { kImplicit, kExplicit, kTry };

  explicit Typer(Plan& plan) : plan_(plan), exprs_(plan.exprs()) {}

  ExprPool& exprs() const { return exprs_; }

  // Any scalar function, operator or form of Term::Kind::kCall.
  const Expr* Call(const std::string& name, Exprs args);
  static bool HasFunction(const std::string& name);
  // Of those that a script can spell.
  static std::vector<std::string> FunctionNames();

  const Expr* Cast(const Expr* expr, Type to, CastMode mode = CastMode::kImplicit);
  const Expr* Condition(const Expr* expr);

  const Expr* Struct(const std::vector<std::string>& names, Exprs fields);

  // IN, for a list of parse/literal_list.h.
  const Expr* AmongLiterals(const Expr* expr, std::string_view list);

  // Casts it to the first of `types` that suits it, or says why `user` cannot take it.
  const Expr* Require(const Expr* expr, std::initializer_list<Type> types, std::string_view user);

  // Casts all to one type. If they are `compared`, text is read as the type of the others.
  Exprs Unify(Exprs exprs, bool compared);

  // `at` is where the script names it.
  const Expr* Member(const Expr* parent, const std::string& key, size_t at);
  const Expr* Member(const Origin& parent, const std::string& key, size_t at);
  // As JSON. It is no fault if no record has it.
  const Expr* OptionalMember(const Origin& parent, const std::string& key);
  const Expr* Item(const Expr* parent, const Expr* index, size_t at);
  const Expr* Read(const Origin& origin);

  // Fills in `step`, and returns the typed item.
  const Expr* Unnest(const Expr* list, UnnestStep& step, size_t at);

  // A struct, or JSON from a file that has objects there and no arrays.
  bool IsObject(const Expr* expr) const;
  // For JSON, it adds to `checks` a condition that notices any other key.
  std::vector<std::string> FieldNames(const Expr* object, Exprs& checks);

  // A list as it is, or a JSON array as a list of its items' type. `user` is for the refusal.
  const Expr* AsList(const Expr* expr, std::string_view user);
  // A column that stands for an item of `list`, which AsList made of `given`.
  const Expr* ItemOf(const Expr* given, const Expr* list);
  // The list of `body` for each `item`; or, if it `filters`, of the items for which that holds.
  const Expr* MapItems(const Expr* list, const Expr* item, const Expr* body, bool filters);

  // The first value, the end and the step of range or generate_series.
  Exprs SeriesArguments(const std::string& name, Exprs args);

  // What is sorted, or compared by size, in place of a value: itself, unless it is JSON.
  const Expr* Ordered(const Expr* value);

 private:
  // Functions that are not simply overloads. One may give null, to leave the call to the next, or to those.
  using Form = const Expr* (Typer::*)(const std::string& name, Exprs args);
  static const std::multimap<std::string, Form>& Forms();

  const Expr* CallOverload(const std::string& name, Exprs args);
  const Expr* CallComparison(const std::string& name, Exprs args);
  const Expr* CallLogic(const std::string& name, Exprs args);
  const Expr* CallWithNulls(const std::string& name, Exprs args);
  const Expr* CallOnText(const std::string& name, Exprs args);
  const Expr* CallOnAnything(const std::string& name, Exprs args);
  const Expr* CallOnDecimals(const std::string& name, Exprs args);
  const Expr* CallWithPart(const std::string& name, Exprs args);
  const Expr* CallOnTimes(const std::string& name, Exprs args);
  const Expr* CallOnNested(const std::string& name, Exprs args);
  const Expr* CallToSearchList(const std::string& name, Exprs args);
  const Expr* CallToRearrangeList(const std::string& name, Exprs args);
  const Expr* CallToJoinLists(const std::string& name, Exprs args);
  const Expr* CallToReduceList(const std::string& name, Exprs args);
  const Expr* CallOnJson(const std::string& name, Exprs args);
  const Expr* CallToMakeJson(const std::string& name, Exprs args);

  const Expr* Field(const Expr* parent, const std::string& key);
  const Expr* AsJson(const Expr* expr);
  const Expr* JsonAt(const Expr* json, const Expr* path);
  void LoosenDecimals(Exprs& exprs, bool compared);
  const Expr* Compare(const std::string& name, Exprs args);
  const Expr* Case(Exprs args);
  const Expr* In(Exprs args);
  const Expr* AmongValues(Exprs args);
  const Expr* SpeltJson(const Expr* expr);
  const Expr* CastValue(const Expr* expr, Type to, CastMode mode);
  void MatchLocalTimes(Exprs& exprs);
  Origin OriginOfMember(const Origin& parent, const std::string& key);
  const Expr* JsonOf(const Expr* expr);
  const Expr* RawMember(const Expr* json, const std::string& key, bool ignore_case);
  const Expr* WithoutJsonNull(const Expr* json);

  Plan& plan_;
  ExprPool& exprs_;
};

// Its type as a DECIMAL; that of a whole constant has just its digits.
Type DecimalTypeOf(const Expr* expr);

// Whether its shape tells what the input has there.
bool IsFromJson(const Expr* expr);

void RequireArguments(const std::string& name, const Exprs& args, size_t least, size_t most);

// How much an implicit cast is to be avoided; nothing if there is none.
std::optional<int> CostOfCast(const Expr* expr, Type to);

// For a message: why a value is text or JSON, and what to write to get a number from it. May be empty.
std::string AdviceOn(const Expr* expr);

// For whatever is about to be sorted or compared.
void WarnIfNumbersAreOrderedAsText(const Expr* expr);

}  // namespace muster::sql
