// From the tokens that the grammar would have taken to a message that says what to write.
#include <fmt/ranges.h>

#include "base/text.h"
#include "grammar.h"
#include "sql/parse/builder.h"
#include "sql/parse/refusal.h"

namespace muster::sql {
namespace {

// Those worth naming, the likeliest first. Operators and optional parts are left out.
std::vector<std::string> WorthNaming(const std::vector<std::string_view>& expected) {
  const auto expects = [&](std::string_view name) { return std::ranges::count(expected, name) > 0; };
  if (expects("CASE")) return {"a value"};
  if (expects("LATERAL")) return {"a table"};
  if (expects("SELECT") && expects("VALUES")) return {"a query, such as SELECT"};
  if (expects("ON") && expects("USING")) return {"ON", "USING"};
  std::vector<std::string> named;
  for (const std::string_view name : {"THEN",
                                      "WHEN",
                                      "END",
                                      "BETWEEN_AND",
                                      "ON",
                                      "FOR",
                                      "TO",
                                      "a type",
                                      "a unit of time",
                                      "PRECEDING or FOLLOWING",
                                      "ROWS ONLY",
                                      "')'",
                                      "']'",
                                      "'}'",
                                      "':'",
                                      "','",
                                      "'('",
                                      "a subquery",
                                      "FROM",
                                      "WHERE",
                                      "GROUP BY",
                                      "ORDER BY",
                                      "AS",
                                      "a name",
                                      "a string",
                                      "a number",
                                      "';'"}) {
    const bool goes_on = expects("'.'") && (name == "'('" || name == "a subquery" || name == "a name");
    if (!expects(name) || goes_on || named.size() == 6) continue;
    named.emplace_back(name == "BETWEEN_AND" ? "AND" : name.starts_with('\'') ? Excerpt(name.substr(1, 1)) : name);
  }
  return named;
}

// What people write by habit from other dialects.
std::string_view AdviceFor(const std::string& word, const std::string& before) {
  if (word == "top" || before == "top") return "; put LIMIT at the end of the query";
  if (word == "minus" || before == "minus") return "; write EXCEPT";
  if (before == "group" || before == "order") return "; write BY after it, or put a name in double quotes";
  if (word == "regexp" || word == "rlike" || before == "regexp" || before == "rlike") return "; use regexp_matches";
  if (word == "is" || before == "is") return "; IS goes before NULL, TRUE, FALSE or DISTINCT FROM";
  if (word == "into") return "; to write a file, use COPY (...) TO 'file'";
  return "";
}

}  // namespace

void Builder::RefuseToken(size_t token, const std::vector<std::string_view>& expected) const {
  const std::string word = Words(token);
  const std::string before = token > 0 ? LowerCase(Spelling(token - 1)) : ";";
  if (tokens_[token].kind == Parser::token::UNSUPPORTED) throw Unsupported(UpperCase(word), At(token));
  if (before == ";" && word == "create")
    throw Refusal{"only CREATE VIEW name AS query and CREATE TABLE name AS query are supported", At(token)};
  if (before == ";" && tokens_[token].kind == Parser::token::NAME) {
    throw Refusal{fmt::format("{} is not supported; a statement begins with SELECT, FROM, WITH, COPY, CREATE VIEW, "
                              "CREATE TABLE, DESCRIBE, SUMMARIZE or EXPLAIN",
                              UpperCase(word)),
                  At(token)};
  }
  std::string cause = "syntax error at " + (word.empty() ? "end of input" : Excerpt(Spelling(token)));
  std::vector<std::string> named = WorthNaming(expected);
  if (named.size() > 1) named.end()[-2] += " or " + named.back(), named.pop_back();
  if (!named.empty()) cause += fmt::format(": expected {}", fmt::join(named, ", "));
  std::string advice(AdviceFor(word, before));
  if (tokens_[token].kind == Parser::token::PARAMETER &&
      tokens_[token - (token > 0 ? 1 : 0)].kind == Parser::token::NAME)
    advice = fmt::format("; a parameter is cast as {}::DATE", Spelling(token));
  if (token >= 4 && tokens_[token - 4].kind == Parser::token::CREATE && Spelling(token - 2) == "(")
    advice = "; a table is made from a query, as in CREATE TABLE t(a) AS VALUES (1), (2)";
  if (advice.empty() && IsReserved(word) && std::ranges::count(expected, "a name") > 0)
    advice = fmt::format("; if {0} is a name, write \"{0}\"", Spelling(token));
  // A keyword that is misspelt is taken for an alias, so the error comes one token later.
  for (size_t back = 0; advice.empty() && back <= std::min<size_t>(token, 1); ++back) {
    if (tokens_[token - back].kind != Parser::token::NAME || tokens_[token - back].size < 4) continue;
    advice =
        SuggestNames(Spelling(token - back), {"FROM", "WHERE", "GROUP", "ORDER", "HAVING", "LIMIT", "JOIN"}, false);
  }
  throw Refusal{cause + advice, At(token)};
}

}  // namespace muster::sql
