// A parsed script.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace muster::sql {

// The name in GROUP BY ALL and ORDER BY ALL, and the function that FROM 'file' calls.
inline constexpr std::string_view kAllMarker = "\1all";
inline constexpr std::string_view kReadAnything = "\1read";
inline constexpr std::string_view kReadGiven = "\1given";  // For a table of the job's host.
// [1, 2], {'a': 1}, MAP {'a': 1} and (1, 2) are calls. The two in braces have each key before its value.
inline constexpr std::string_view kListFunction = "list_value";
inline constexpr std::string_view kStructFunction = "struct of";
inline constexpr std::string_view kMapFunction = "map of";
inline constexpr std::string_view kRowFunction = "row";

// Of expressions, joins and set operations. Every later step recurses through them.
inline constexpr int kDeepestSyntax = 1000;

struct Query;
struct Ordering;
struct WindowClause;

struct Term {
  enum class Kind : uint8_t {
    kNull,
    kBool,
    kNumber,
    kString,
    kLiterals,  // All the values after an IN; see literal_list.h.
    kName,
    kPlace,  // #2, the second column of FROM.
    kField,  // args[0].text
    kStar,   // Of args[0], or of all tables if that is kNull. Then come calls of exclude, replace and rename.
    kCall,   // Operators too, and CASE as "case"(when, then, ..., else). `text` is in lower case.
    kCast,   // To the type `text`.
    kTryCast,
    kNamed,  // text => args[0], or args[0] AS text
    kQuery,  // For its one value; or `text` is "exists", or "array", or the comparison of args[0] with ANY of its rows.
  };

  bool Calls(std::string_view name) const { return kind == Kind::kCall && text == name; }

  Kind kind = Kind::kNull;
  std::string text;
  size_t at = 0;  // Its byte in the script.
  std::vector<Term> args;
  uint16_t depth = 0;

  // For an aggregate or window function.
  bool distinct = false;
  bool ignores_nulls = false;
  std::vector<Ordering> order;
  std::shared_ptr<const Term> filter;
  std::shared_ptr<const WindowClause> over;

  std::shared_ptr<const Query> query;
};
using Terms = std::vector<Term>;

struct Ordering {
  Term term;
  bool descending = false;
  bool nulls_first = false;
};

// Throws Refusal if the call would be nested too deep.
Term CallOf(std::string_view name, size_t at, Terms args = {}, Term::Kind kind = Term::Kind::kCall);

// Moves its arguments, which a braced list would copy.
template <class... Args>
Terms TermsOf(Args... args) {
  Terms terms;
  (terms.push_back(std::move(args)), ...);
  return terms;
}

// The rows that a window's aggregate takes in.
struct FrameClause {
  enum class Unit : uint8_t { kRows, kRange, kGroups };
  struct Bound {
    int direction = 0;           // -1 for PRECEDING, 0 for CURRENT ROW, 1 for FOLLOWING.
    std::optional<Term> offset;  // None if it is UNBOUNDED.
  };

  Unit unit = Unit::kRange;
  Bound first{-1};
  Bound last;
};

struct WindowClause {
  std::string base;  // A named window that it builds on.
  size_t at = 0;
  Terms partition;
  std::vector<Ordering> order;
  std::optional<FrameClause> frame;
};

struct Alias {
  std::string name;
  std::vector<std::string> columns;
};

struct SampleClause {
  Term size;
  bool is_percent = false;
  uint64_t seed = 0;
};

struct SelectItem {
  Term term;
  std::optional<std::string> alias;
};

struct PivotClause {
  std::vector<SelectItem> on;
  std::vector<SelectItem> aggregates;
  std::optional<Terms> group;

  // For UNPIVOT.
  std::string name_column = "name";
  std::vector<std::string> value_columns = {"value"};
  bool keeps_nulls = false;
};

struct FromItem {
  enum class Kind : uint8_t { kTerm, kJoin, kPivot, kUnpivot, kDescribe, kSummarize };
  enum class Join : uint8_t { kInner, kLeft, kRight, kFull, kSemi, kAnti };

  Kind kind = Kind::kTerm;
  Term term;  // A name, call or query; for a join, its condition.
  Alias alias;
  bool with_ordinality = false;
  std::vector<FromItem> sides;  // Two for a join, and one for the kinds after it.
  uint16_t depth = 0;

  Join join = Join::kInner;
  bool natural = false;
  bool asof = false;
  std::vector<std::string> using_columns;

  std::shared_ptr<const PivotClause> pivot;
  std::shared_ptr<const SampleClause> sample;
};

struct WithTable {
  Alias alias;
  std::shared_ptr<const Query> query;
  bool recursive = false;  // It may name itself.
};

// It has `rows`, or `branches`, or else a SELECT of its own.
struct Query {
  enum class SetOperation : uint8_t { kUnion, kIntersect, kExcept };

  size_t at = 0;
  std::vector<WithTable> with;

  std::vector<Terms> rows;  // Of VALUES.

  std::vector<std::shared_ptr<const Query>> branches;
  SetOperation operation = SetOperation::kUnion;
  bool keeps_repeats = true;
  bool by_name = false;
  uint16_t depth = 0;

  bool distinct = false;
  Terms distinct_on;
  std::vector<SelectItem> select;
  std::optional<FromItem> from;
  std::shared_ptr<const SampleClause> sample;
  std::shared_ptr<const Term> where;
  Terms group;  // Among them calls of rollup, cube, "grouping sets" and row.
  std::shared_ptr<const Term> having;
  std::vector<std::pair<std::string, WindowClause>> windows;
  std::shared_ptr<const Term> qualify;

  std::vector<Ordering> order;
  std::shared_ptr<const Term> limit;
  std::shared_ptr<const Term> offset;
};

struct Statement {
  enum class Kind : uint8_t { kSelect, kCopy, kExplain, kExplainAnalyze, kCreateView, kCreateTable, kDrop, kPragma };

  Kind kind = Kind::kSelect;
  size_t at = 0;
  std::shared_ptr<const Query> query;
  std::string path;                  // For COPY.
  Terms options;                     // Likewise; each is kNamed.
  Alias name;                        // For CREATE, DROP and PRAGMA.
  bool replaces = false;             // OR REPLACE.
  bool if_possible = false;          // IF EXISTS, or IF NOT EXISTS.
  std::vector<std::string> strings;  // Every string in it, and so every path that it reads.
};

// The values of $name, by the name in lower case; each ? stands for $1, $2 and so on in turn. A value is a string,
// NULL, a string that is cast, or a list of values.
struct Parameters {
  static Term Text(std::string text) { return {Term::Kind::kString, std::move(text)}; }
  static Term OfType(std::string_view type, std::string text) {
    return CallOf(type, 0, TermsOf(Text(std::move(text))), Term::Kind::kCast);
  }

  // The same for the same values.
  std::string Spelling() const;

  std::map<std::string, Term> values;
  bool are_all_needed = false;  // So that one which the script does not use is a fault.
};

// Throws Refusal.
std::vector<Statement> Parse(const std::string& script, const Parameters& parameters = {});

// The name of a result column that has no alias.
std::string DefaultName(const Term& term);

}  // namespace muster::sql
