#include "sql/parse/builder.h"

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include "base/buffer.h"
#include "base/text.h"
#include "base/units.h"
#include "grammar.h"
#include "sql/parse/refusal.h"

namespace muster::sql {
namespace {

constexpr size_t kLongestScript = kMiB;

bool HasEnding(const Query& query) { return !query.order.empty() || query.limit || query.offset; }

QueryPointer Wrapped(QueryPointer query) {
  const uint16_t depth = query->depth;
  return std::make_shared<Query>(Query{.at = query->at, .branches = {std::move(query)}, .depth = depth});
}

FromItem Around(FromItem::Kind kind, size_t at, FromItem first) {
  FromItem item{.kind = kind, .term = {Term::Kind::kBool, "true", at}, .depth = static_cast<uint16_t>(first.depth + 1)};
  item.sides.push_back(std::move(first));
  if (item.depth > kDeepestSyntax) throw Refusal{"this statement has over 1,000 tables, the limit", at};
  return item;
}

}  // namespace

Builder::Builder(const std::string& script, const Parameters& parameters)
    : script_(script), parameters_(parameters), tokens_(Tokenise(script)) {
  for (size_t token = 0; token < tokens_.size(); ++token) {
    if (tokens_[token].kind == Parser::token::PARAMETER && Spelling(token) == "?") question_marks_.push_back(token);
  }
}

std::string Builder::Name(size_t token) const {
  const std::string_view spelt = Spelling(token);
  if (tokens_[token].kind != Parser::token::STRING && !spelt.starts_with('"')) return std::string(spelt);
  try {
    return Unquote(spelt);
  } catch (Refusal& refusal) {
    refusal.at = At(token);
    throw;
  }
}

std::string Builder::Words(size_t token) const {
  if (Spelling(token).starts_with('"')) return LowerCase(Name(token));
  const std::string spelt(Spelling(token));
  std::string words;
  for (const Lexeme& word : Lex(spelt)) {  // Which leaves out any comments.
    if (word.size > 0) words += (words.empty() ? "" : " ") + LowerCase(spelt.substr(word.at, word.size));
  }
  return words;
}

bool Builder::Has(size_t token, std::string_view word) const {
  return fmt::format(" {} ", Words(token)).find(fmt::format(" {} ", word)) != std::string::npos;
}

void Builder::Expect(size_t token, std::string_view choices) const {
  if (fmt::format(" {} ", choices).find(fmt::format(" {} ", Words(token))) != std::string::npos) return;
  throw Refusal{fmt::format("syntax error at {}: expected {}", Excerpt(Spelling(token)),
                            absl::StrReplaceAll(UpperCase(choices), {{" ", " or "}})),
                At(token)};
}

void Builder::RefuseRepeat(size_t token) const {
  throw Refusal{fmt::format("this query has {} already; is a semicolon missing?", UpperCase(Words(token))), At(token)};
}

void Builder::Add(Statement statement, size_t token) {
  // A rule that begins with nothing has the place of the token before it.
  statement.at = At(tokens_[token].kind == ';' ? token + 1 : token);
  statement.strings = std::exchange(strings_, {});
  statements_.push_back(std::move(statement));
}

Statement Builder::Copy(QueryPointer query, Term target, Terms options) {
  return {.kind = Statement::Kind::kCopy,
          .query = std::move(query),
          .path = target.text.empty() ? "-" : std::move(target.text),
          .options = std::move(options)};
}

Term Builder::Stdout(size_t token) const {
  if (Words(token) != "stdout") throw Refusal{"a file's name goes in single quotes", At(token)};
  return {Term::Kind::kString, "-"};
}

Term Builder::Option(size_t token, Term value) const {
  return CallOf(Words(token), At(token), TermsOf(std::move(value)), Term::Kind::kNamed);
}

Term Builder::BareOption(size_t token) const {
  const bool is_format = Words(token) == "csv";
  Term option = Option(token, {Term::Kind::kString, is_format ? "csv" : "true", At(token)});
  if (is_format) option.text = "format";
  return option;
}

Statement Builder::Definition(size_t token, Alias name, QueryPointer query) const {
  using enum Statement::Kind;
  return {.kind = !query               ? kDrop
                  : Has(token, "view") ? kCreateView
                                       : kCreateTable,
          .query = std::move(query),
          .name = std::move(name),
          .replaces = Has(token, "replace"),
          .if_possible = Has(token, "if")};
}

QueryPointer Builder::Select(QueryPointer query, size_t token) {
  selects_.pop_back();
  if (query->select.empty()) query->select.push_back({CallOf("", At(token), Terms(1), Term::Kind::kStar)});
  query->at = query->select.front().term.at;
  return query;
}

QueryPointer Builder::AllOf(FromItem table) {
  const size_t at = table.term.at;
  return std::make_shared<Query>(
      Query{.at = at, .select = {{CallOf("", at, Terms(1), Term::Kind::kStar)}}, .from = std::move(table)});
}

QueryPointer Builder::Merge(QueryPointer query, const QueryPointer& ending) {
  const bool clashes = (!query->order.empty() && !ending->order.empty()) || (query->limit && ending->limit) ||
                       (query->offset && ending->offset);
  if (clashes) query = Wrapped(std::move(query));
  if (!ending->order.empty()) query->order = std::move(ending->order);
  if (ending->limit) query->limit = ending->limit;
  if (ending->offset) query->offset = ending->offset;
  return query;
}

QueryPointer Builder::WithTables(size_t token, std::vector<WithTable> tables, QueryPointer query) const {
  for (WithTable& table : tables) table.recursive = Has(token, "recursive");
  if (!query->with.empty()) query = Wrapped(std::move(query));
  query->with = std::move(tables);
  return query;
}

QueryPointer Builder::SetOperation(QueryPointer left, size_t token, QueryPointer right) const {
  using enum Query::SetOperation;
  const Query::SetOperation operation = Has(token, "union") ? kUnion : Has(token, "except") ? kExcept : kIntersect;
  const bool keeps_repeats = Has(token, "all");
  const bool by_name = Has(token, "name");
  const bool goes_on = operation == kUnion && left->branches.size() > 1 && left->operation == kUnion &&
                       left->keeps_repeats == keeps_repeats && left->by_name == by_name && left->with.empty() &&
                       !HasEnding(*left);
  if (!goes_on) {
    left = Wrapped(std::move(left));
    std::tie(left->operation, left->keeps_repeats, left->by_name) = std::tie(operation, keeps_repeats, by_name);
    if (++left->depth > kDeepestSyntax) throw Refusal{"this statement has over 1,000 tables, the limit", At(token)};
  }
  left->branches.push_back(std::move(right));
  return left;
}

QueryPointer Builder::Description(FromItem::Kind kind, QueryPointer query) {
  const size_t at = query->at;
  const int depth = query->depth + 1;
  if (depth > kDeepestSyntax) throw Refusal{"this statement has over 1,000 tables, the limit", at};
  QueryPointer described = AllOf(Around(kind, at, {.term = Subquery(std::move(query))}));
  described->depth = depth;
  return described;
}

FromItem Builder::Join(FromItem left, size_t token, FromItem right) const {
  using enum FromItem::Join;
  left.depth = std::max(left.depth, right.depth);
  FromItem item = Around(FromItem::Kind::kJoin, At(token), std::move(left));
  item.sides.push_back(std::move(right));
  for (const auto& [word, join] :
       {std::pair("left", kLeft), {"right", kRight}, {"full", kFull}, {"semi", kSemi}, {"anti", kAnti}}) {
    if (!Has(token, word)) continue;
    if (item.join > kLeft) throw Unsupported(UpperCase(Words(token)), At(token));
    item.join = join;
  }
  item.natural = Has(token, "natural");
  item.asof = Has(token, "asof");
  if (item.asof && item.join > kLeft) throw Unsupported(UpperCase(Words(token)), At(token));
  return item;
}

FromItem Builder::Aliased(FromItem table, Alias alias) {
  if (table.kind == FromItem::Kind::kJoin) table = {.term = Subquery(AllOf(std::move(table)))};
  table.alias = std::move(alias);
  return table;
}

FromItem Builder::Reshape(FromItem::Kind kind, size_t token, FromItem table,
                          std::shared_ptr<PivotClause> clause) const {
  FromItem item = Around(kind, At(token), std::move(table));
  item.pivot = std::move(clause);
  return item;
}

uint64_t Builder::Seed(const Term& number) {
  const std::optional<uint64_t> seed = ParseCount(number.text);
  if (!seed) throw Refusal{"a seed is a whole number", number.at};
  return *seed;
}

std::vector<Statement> Parse(const std::string& script, const Parameters& parameters) {
  if (script.size() > kLongestScript) throw Refusal{"the script is over 1 MiB, the limit"};
  if (const size_t bad = std::min(ValidUtf8Bytes(script), script.find('\0')); bad < script.size()) {
    throw Refusal{"the script is not UTF-8 text at byte " + std::to_string(bad)};
  }
  Builder builder(script, parameters);
  Parser(builder).parse();
  std::vector<Statement> statements = builder.TakeStatements();
  if (statements.empty()) throw Refusal{"there is no statement to run"};
  if (const size_t used = builder.used_parameters(); parameters.are_all_needed && used < parameters.values.size())
    throw Refusal{fmt::format("{} given, but the script has a place for {}",
                              FormatCountOf(parameters.values.size(), "parameter"), used)};
  return statements;
}

std::string Parameters::Spelling() const {
  Buffer text;
  for (const auto& [name, value] : values) {
    text.PutText(name);
    for (std::vector<const Term*> left = {&value}; !left.empty();) {
      const Term& term = *left.back();
      left.pop_back();
      text.Put(term.kind);
      text.PutText(term.text);
      text.Put<uint64_t>(term.args.size());
      for (const Term& arg : term.args) left.push_back(&arg);
    }
  }
  return std::string(text.view());
}

}  // namespace muster::sql
