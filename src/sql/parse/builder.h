// What the actions of grammar.y call to make syntax. A `token` is the number of one. All throw Refusal.
#pragma once

#include <array>
#include <set>

#include "sql/parse/syntax.h"
#include "sql/parse/tokens.h"

namespace muster::sql {

using QueryPointer = std::shared_ptr<Query>;

class Builder {
 public:
  Builder(const std::string& script, const Parameters& parameters);

  int NextToken(size_t& token) { return tokens_[token = std::min(next_++, tokens_.size() - 1)].kind; }
  std::vector<Statement> TakeStatements() { return std::move(statements_); }

  // Tokens

  size_t At(size_t token) const { return tokens_[token].at; }
  std::string Name(size_t token) const;
  std::string Words(size_t token) const;  // In lower case.
  bool Has(size_t token, std::string_view word) const;
  void Expect(size_t token, std::string_view choices) const;  // With spaces between them.
  void ExpectSampleMethod(size_t token) const { Expect(token, "bernoulli reservoir system"); }
  // syntax_error.cc. `expected` are Bison's names of tokens.
  [[noreturn]] void RefuseToken(size_t token, const std::vector<std::string_view>& expected) const;

  // Statements, queries and tables: builder.cc

  void Add(Statement statement, size_t token);
  void NotePath(const std::string& path) { strings_.push_back(path); }
  static Statement Copy(QueryPointer query, Term target, Terms options);
  Term Stdout(size_t token) const;
  Term Option(size_t token, Term value) const;
  Term BareOption(size_t token) const;
  Statement Definition(size_t token, Alias name, QueryPointer query) const;

  // The clauses of a SELECT go to the innermost that has begun.
  void BeginSelect() { selects_.push_back(std::make_shared<Query>()); }
  const QueryPointer& Current() const { return selects_.back(); }
  QueryPointer Select(QueryPointer query, size_t token);

  template <class Clause, class Value>
  void Once(Clause& clause, Value value, size_t token) const {
    if constexpr (requires { clause.empty(); }) {
      if (!clause.empty()) RefuseRepeat(token);
    } else {
      if (clause) RefuseRepeat(token);
    }
    clause = std::move(value);
  }

  static QueryPointer AllOf(FromItem table);
  // `ending` has ORDER BY, LIMIT and OFFSET.
  static QueryPointer Merge(QueryPointer query, const QueryPointer& ending);
  QueryPointer WithTables(size_t token, std::vector<WithTable> tables, QueryPointer query) const;
  QueryPointer SetOperation(QueryPointer left, size_t token, QueryPointer right) const;
  static QueryPointer Description(FromItem::Kind kind, QueryPointer query);
  FromItem Join(FromItem left, size_t token, FromItem right) const;
  static FromItem Aliased(FromItem table, Alias alias);
  FromItem Reshape(FromItem::Kind kind, size_t token, FromItem table, std::shared_ptr<PivotClause> clause) const;
  static uint64_t Seed(const Term& number);

  // Expressions: builder_terms.cc

  Term Literal(size_t token);
  Term Column(size_t token) const { return {Term::Kind::kName, Name(token), At(token)}; }
  Term All(size_t token) const { return {Term::Kind::kName, std::string(kAllMarker), At(token)}; }
  static Term Subquery(QueryPointer query);
  Term Call(size_t token, Terms args) const;
  Term CallWithFrom(size_t token, Term first, Terms rest) const;
  Term Method(Term object, size_t token, Terms args) const;
  Term Trim(size_t side, Terms args) const;
  static Term WithinGroup(Term call, std::vector<Ordering> order);
  Term Operation(size_t token, Terms args) const;
  Term Negative(size_t token, Term value) const;
  // AND and OR take any number of arguments.
  Term Chain(Term left, size_t token, Term right) const;
  // The token's NOT, if it has one, negates it; or its lack of one, if the name is `negative` already.
  Term Predicate(std::string_view name, size_t token, Terms args, bool negative = false) const;
  Term Test(Term value, size_t token) const;
  Term Like(size_t token, Terms args) const;
  Term Among(Term value, size_t token, std::vector<SelectItem> items) const;
  Term InList(Term value, size_t token, Term list) const;
  Term Quantified(Term value, size_t token, bool of_all, Term rows) const;
  Term Cast(Term value, size_t token, size_t type) const;
  Term Interval(size_t token, Term count, size_t unit) const;
  Term CaseOf(size_t token, Term value, Terms branches) const;
  Term Slice(size_t token, Term list, Term first, Term last) const;
  static Terms Named(std::vector<SelectItem> items);
  FrameClause Frame(size_t token, FrameClause::Bound first, FrameClause::Bound last) const;

  size_t used_parameters() const { return used_parameters_.size(); }

 private:
  Term Parameter(size_t token);

  std::string_view Spelling(size_t token) const {
    return std::string_view(script_).substr(tokens_[token].at, tokens_[token].size);
  }
  [[noreturn]] void RefuseRepeat(size_t token) const;

  const std::string& script_;
  const Parameters& parameters_;
  std::vector<size_t> question_marks_;  // Their tokens.
  std::set<std::string> used_parameters_;
  const std::vector<Token> tokens_;
  size_t next_ = 0;
  std::vector<QueryPointer> selects_;
  std::vector<std::string> strings_;
  std::vector<Statement> statements_;
};

}  // namespace muster::sql
