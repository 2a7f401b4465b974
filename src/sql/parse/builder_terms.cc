// The syntax of expressions. SQL's special forms all become calls.
#include <fmt/core.h>

#include "base/text.h"
#include "formats/values/type_names.h"
#include "grammar.h"
#include "sql/parse/builder.h"
#include "sql/parse/refusal.h"

namespace muster::sql {
namespace {

Term NotIf(bool negated, Term term) {
  const size_t at = term.at;
  return negated ? CallOf("not", at, TermsOf(std::move(term))) : std::move(term);
}

Terms Prefixed(Term first, Terms rest) {
  rest.insert(rest.begin(), std::move(first));
  return rest;
}

bool IsBareQuery(const Term& term) { return term.kind == Term::Kind::kQuery && term.text.empty(); }

Term AnyOf(Term value, std::string_view comparison, const Term& rows) {
  Term term = CallOf(comparison, rows.at, TermsOf(std::move(value)), Term::Kind::kQuery);
  term.query = rows.query;
  return term;
}

}  // namespace

Term Builder::Literal(size_t token) {
  std::string text(Spelling(token));
  switch (tokens_[token].kind) {
    case Parser::token::LITERALS: return {Term::Kind::kLiterals, std::move(text), At(token)};
    case Parser::token::STRING: return {Term::Kind::kString, strings_.emplace_back(Name(token)), At(token)};
    case Parser::token::PARAMETER: return Parameter(token);
    default:
      std::erase(text, '_');
      if (std::ranges::all_of(text, IsDigit)) text.erase(0, std::min(text.find_first_not_of('0'), text.size() - 1));
      return {Term::Kind::kNumber, std::move(text), At(token)};
  }
}

Term Builder::Parameter(size_t token) {
  const std::string_view spelt = Spelling(token);
  const std::string name =
      spelt == "?" ? std::to_string(std::ranges::lower_bound(question_marks_, token) - question_marks_.begin() + 1)
                   : std::string(spelt.substr(1));
  const auto given = parameters_.values.find(LowerCase(name));
  if (given == parameters_.values.end())
    throw Refusal{fmt::format("{} has no value; give --param {}=VALUE", spelt, name), At(token)};
  used_parameters_.insert(given->first);
  Term value = given->second;
  for (std::vector<Term*> left = {&value}; !left.empty();) {
    Term& term = *left.back();
    left.pop_back();
    term.at = At(token);
    if (ValidUtf8Bytes(term.text) < term.text.size())
      throw Refusal{"the value of this parameter is not UTF-8", term.at};
    if (term.kind == Term::Kind::kString) strings_.push_back(term.text);
    for (Term& arg : term.args) left.push_back(&arg);
  }
  return value;
}

Term Builder::Subquery(QueryPointer query) {
  return {.kind = Term::Kind::kQuery, .at = query->at, .query = std::move(query)};
}

Term Builder::Call(size_t token, Terms args) const {
  std::string name = Words(token);
  if (args.size() == 1) {
    Term& only = args[0];
    if ((name == "exists" || name == "array") && IsBareQuery(only)) {
      only.text = name;
      return std::move(only);
    }
    if (name == "position" && only.Calls("in list")) {
      args = TermsOf(std::move(only.args[1]), std::move(only.args[0]));
    } else if (only.kind == Term::Kind::kStar && name == "count" && only.args.size() == 1) {
      args.clear();
    }
  }
  return CallOf(name == "trim" ? "btrim" : name, At(token), std::move(args));
}

Term Builder::CallWithFrom(size_t token, Term first, Terms rest) const {
  Expect(token, "extract substring substr trim");
  if (Words(token) == "trim") {
    rest.push_back(std::move(first));
    return Call(token, std::move(rest));
  }
  if (Words(token) == "extract" && first.kind == Term::Kind::kName) first.kind = Term::Kind::kString;
  return Call(token, Prefixed(std::move(first), std::move(rest)));
}

Term Builder::Method(Term object, size_t token, Terms args) const {
  const bool is_schema = object.kind == Term::Kind::kName && EqualsIgnoringCase(object.text, "pg_catalog");
  return Call(token, is_schema ? std::move(args) : Prefixed(std::move(object), std::move(args)));
}

Term Builder::Trim(size_t side, Terms args) const {
  return CallOf(Has(side, "leading")    ? "ltrim"
                : Has(side, "trailing") ? "rtrim"
                                        : "btrim",
                At(side - 2), std::move(args));
}

Term Builder::WithinGroup(Term call, std::vector<Ordering> order) {
  if (!call.text.starts_with("percentile_") && call.text != "mode") {
    call.order = std::move(order);
    return call;
  }
  if (order.size() != 1 || order[0].descending) throw Refusal{call.text + " is of one value, in rising order", call.at};
  const std::string name = call.text == "mode" ? call.text : "quantile" + call.text.substr(call.text.find('_'));
  return CallOf(name, call.at, Prefixed(std::move(order[0].term), std::move(call.args)));
}

Term Builder::Operation(size_t token, Terms args) const {
  const std::string_view sign = Spelling(token);
  const std::string_view name = sign == "=="   ? "="
                                : sign == "!=" ? "<>"
                                : sign == "**" ? "^"
                                : sign == "!~" ? "~"
                                               : sign;
  return NotIf(sign == "!~", CallOf(name, At(token), std::move(args)));
}

Term Builder::Negative(size_t token, Term value) const {
  if (value.kind != Term::Kind::kNumber) return Operation(token, TermsOf(std::move(value)));
  const bool is_negative = value.text.starts_with('-');
  return {value.kind, is_negative ? value.text.substr(1) : value.text == "0" ? "0" : "-" + value.text, At(token)};
}

Term Builder::Chain(Term left, size_t token, Term right) const {
  if (!left.Calls(Words(token))) return Call(token, TermsOf(std::move(left), std::move(right)));
  left.depth = std::max<uint16_t>(left.depth, right.depth + 1);
  left.args.push_back(std::move(right));
  return left;
}

Term Builder::Predicate(std::string_view name, size_t token, Terms args, bool negative) const {
  return NotIf(Has(token, "not") != negative, CallOf(name, At(token), std::move(args)));
}

Term Builder::Test(Term value, size_t token) const {
  if (Words(token).ends_with("null"))
    return Predicate("is null", token, TermsOf(std::move(value)), Has(token, "notnull"));
  Term truth{Has(token, "unknown") ? Term::Kind::kNull : Term::Kind::kBool, Has(token, "true") ? "true" : "false"};
  return Predicate("is not distinct from", token, TermsOf(std::move(value), std::move(truth)));
}

Term Builder::Like(size_t token, Terms args) const {
  return Predicate(Has(token, "like") ? "like" : Has(token, "ilike") ? "ilike" : "~", token, std::move(args));
}

Term Builder::Among(Term value, size_t token, std::vector<SelectItem> items) const {
  if (items.size() == 1 && IsBareQuery(items[0].term))
    return NotIf(Has(token, "not"), AnyOf(std::move(value), "=", items[0].term));
  return Predicate("in", token, Prefixed(std::move(value), Named(std::move(items))));
}

Term Builder::InList(Term value, size_t token, Term list) const {
  const bool is_long = list.Calls(kListFunction) && list.args.size() == 1 && list.args[0].kind == Term::Kind::kLiterals;
  if (is_long) return Predicate("in", token, Prefixed(std::move(value), std::move(list.args)));
  return Predicate("in list", token, TermsOf(std::move(value), std::move(list)));
}

// ALL is "not ANY of the opposite".
Term Builder::Quantified(Term value, size_t token, bool of_all, Term rows) const {
  static const std::map<std::string, std::string> kOpposites = {{"=", "<>"}, {"<>", "="}, {"<", ">="},
                                                                {">=", "<"}, {">", "<="}, {"<=", ">"}};
  const std::string comparison = Operation(token, {}).text;
  if (!IsBareQuery(rows)) {
    const size_t at = rows.at;
    rows = Subquery(
        std::make_shared<Query>(Query{.at = at, .select = {{CallOf("unnest", at, TermsOf(std::move(rows)))}}}));
  }
  return NotIf(of_all, AnyOf(std::move(value), of_all ? kOpposites.at(comparison) : comparison, rows));
}

Term Builder::Cast(Term value, size_t token, size_t type) const {
  try {
    ParseType(Spelling(type));
  } catch (const Error& error) {
    throw Refusal{error.what(), At(type)};
  }
  return CallOf(Spelling(type), At(token), TermsOf(std::move(value)),
                EqualsIgnoringCase(Spelling(token), "try_cast") ? Term::Kind::kTryCast : Term::Kind::kCast);
}

Term Builder::Interval(size_t token, Term count, size_t unit) const {
  const std::string word = Words(unit);
  return CallOf("to_" + word + (word.ends_with('s') ? "" : "s"), At(token), TermsOf(std::move(count)));
}

Term Builder::CaseOf(size_t token, Term value, Terms branches) const {
  return CallOf("case of", At(token), Prefixed(std::move(value), std::move(branches)));
}

// An end that was left out is a star.
Term Builder::Slice(size_t token, Term list, Term first, Term last) const {
  if (first.kind == Term::Kind::kStar) first = {Term::Kind::kNumber, "1"};
  if (last.kind == Term::Kind::kStar) last = {Term::Kind::kNumber, "-1"};
  return CallOf("list_slice", At(token), TermsOf(std::move(list), std::move(first), std::move(last)));
}

Terms Builder::Named(std::vector<SelectItem> items) {
  Terms terms;
  for (auto& [term, alias] : items) {
    const size_t at = term.at;
    terms.push_back(alias ? CallOf(*alias, at, TermsOf(std::move(term)), Term::Kind::kNamed) : std::move(term));
  }
  return terms;
}

FrameClause Builder::Frame(size_t token, FrameClause::Bound first, FrameClause::Bound last) const {
  using enum FrameClause::Unit;
  const bool is_empty = first.direction > last.direction || (first.direction > 0 && !first.offset) ||
                        (last.direction < 0 && !last.offset);
  if (is_empty) throw Refusal{"this frame ends before it begins", At(token)};
  return {Has(token, "rows") ? kRows : Has(token, "range") ? kRange : kGroups, std::move(first), std::move(last)};
}

}  // namespace muster::sql
