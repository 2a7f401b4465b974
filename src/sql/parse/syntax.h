// A parsed script. It holds only what muster supports, so nothing after the parser knows of PostgreSQL.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace muster::sql {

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
    kField,  // args[0].text
    kStar,   // Of the table `text`, or of all.
    kCall,   // Operators too, and CASE as "case"(when, then, ..., else). `text` is in lower case.
    kCast,   // To the type `text`. A second argument is the precision of a TIMESTAMP.
    kTryCast,
    kNamed,  // text => args[0]
    kQuery,  // A scalar subquery or, with an argument, IN.
  };

  Kind kind = Kind::kNull;
  std::string text;
  size_t at = 0;  // Its byte in the script.
  std::vector<Term> args;

  // For an aggregate or window function.
  bool distinct = false;
  std::vector<Ordering> order;
  std::shared_ptr<const Term> filter;
  std::shared_ptr<const WindowClause> over;

  std::shared_ptr<const Query> query;
};

struct Ordering {
  Term term;
  bool descending = false;
  bool nulls_first = false;
};

struct WindowClause {
  enum class Frame : uint8_t { kUpToPeers, kUpToRow, kPartition };

  std::vector<Term> partition;
  std::vector<Ordering> order;
  Frame frame = Frame::kUpToPeers;
};

struct Alias {
  std::string name;
  std::vector<std::string> columns;
};

struct FromItem {
  enum class Kind : uint8_t { kTerm, kInnerJoin, kLeftJoin };

  Kind kind = Kind::kTerm;
  Term term;  // A name, call or query; for a join, its condition.
  Alias alias;
  bool with_ordinality = false;
  std::vector<FromItem> sides;
  std::vector<std::string> using_columns;
};

struct SelectItem {
  Term term;
  std::optional<std::string> alias;
};

struct Query {
  size_t at = 0;
  std::vector<std::pair<Alias, std::shared_ptr<const Query>>> with;
  std::vector<Query> branches;  // Of a UNION ALL or VALUES. If there are any, it has no SELECT of its own.

  bool distinct = false;
  std::vector<SelectItem> select;
  std::optional<FromItem> from;
  std::optional<Term> where;
  std::vector<Term> group;
  std::optional<Term> having;

  std::vector<Ordering> order;
  std::optional<Term> limit;
  std::optional<Term> offset;
};

struct Statement {
  enum class Kind : uint8_t { kSelect, kCopy, kDescribe, kExplain };

  Kind kind = Kind::kSelect;
  Query query;
  std::string path;                  // For COPY.
  std::vector<Term> options;         // Likewise; each is kNamed.
  std::vector<std::string> strings;  // Every string in it, and so every path that it reads.
};

// Throws Refusal.
std::vector<Statement> Parse(const std::string& script);

// The name of a result column that has no alias.
std::string DefaultName(const Term& term);

}  // namespace muster::sql
