#include "sql/parse/rewrite.h"

#include <pg_query.h>
#include <pg_query/pg_query.pb-c.h>

#include <memory>
#include <span>

#include <fmt/core.h>

#include "base/units.h"
#include "formats/values/characters.h"
#include "sql/parse/literal_list.h"
#include "sql/parse/script.h"

namespace muster::sql {
namespace {

// These bound the depth of the parse tree, which every later step recurses through.
constexpr size_t kDeepestBrackets = 100;
constexpr size_t kLongestChain = 1000;
constexpr size_t kMostTables = 500;

struct Token {
  bool Is(std::initializer_list<std::string_view> words) const { return std::ranges::count(words, word) > 0; }
  bool is_keyword() const { return keyword != PG_QUERY__KEYWORD_KIND__NO_KEYWORD; }
  bool may_be_name() const {
    return identifier || (is_keyword() && keyword <= PG_QUERY__KEYWORD_KIND__COL_NAME_KEYWORD);
  }

  size_t at = 0;
  std::string_view text;
  std::string word;  // In lower case.
  bool identifier = false;
  bool string = false;
  PgQuery__KeywordKind keyword = PG_QUERY__KEYWORD_KIND__NO_KEYWORD;
  size_t closing = 0;  // For a parenthesis or square bracket: its partner.
  std::string after;   // To be written after it.
  bool dropped = false;
  bool ends_list = false;
  std::string_view literals;  // If it stands for a long list.
};

std::vector<Token> Tokenise(const std::string& script) {
  const PgQueryScanResult scan = pg_query_scan(script.c_str());
  const std::shared_ptr<void> free_scan(nullptr, [&](void*) { pg_query_free_scan_result(scan); });
  if (scan.error != nullptr) {
    const std::string_view message = scan.error->message;
    throw Refusal{std::string(message.substr(0, message.find(" at or near"))),
                  BytesOfCharacters(script, scan.error->cursorpos - 1)};
  }
  const std::shared_ptr<PgQuery__ScanResult> result(
      pg_query__scan_result__unpack(nullptr, scan.pbuf.len, reinterpret_cast<const uint8_t*>(scan.pbuf.data)),
      [](PgQuery__ScanResult* unpacked) { pg_query__scan_result__free_unpacked(unpacked, nullptr); });
  std::vector<Token> tokens;
  std::vector<size_t> open;
  for (const PgQuery__ScanToken* token : std::span(result->tokens, result->n_tokens)) {
    if (token->token == PG_QUERY__TOKEN__SQL_COMMENT || token->token == PG_QUERY__TOKEN__C_COMMENT) continue;
    const std::string_view text = std::string_view(script).substr(token->start, token->end - token->start);
    tokens.push_back({static_cast<size_t>(token->start), text, LowerCase(text), token->token == PG_QUERY__TOKEN__IDENT,
                      token->token == PG_QUERY__TOKEN__SCONST, token->keyword_kind});
    if (text == "(" || text == "[") open.push_back(tokens.size() - 1);
    if ((text == ")" || text == "]") && !open.empty()) {
      tokens[open.back()].closing = tokens.size() - 1;
      open.pop_back();
    }
  }
  return tokens;
}

// Makes one token of each long list. `blanked` is where the text of the tokens is kept.
std::vector<Token> TokeniseWithLists(const std::string& script, std::string& blanked) {
  std::vector<std::string_view> lists = FindLongLiteralLists(script);
  while (true) {
    blanked = script;
    for (const std::string_view list : lists) {
      blanked.replace(list.data() - script.data(), list.size(), fmt::format("{:<{}}", 0, list.size()));
    }
    std::vector<Token> tokens = Tokenise(blanked);
    const auto mark_if_code = [&](std::string_view list) {
      const size_t at = list.data() - script.data();
      const auto token = std::ranges::lower_bound(tokens, at, {}, &Token::at);
      const bool is_code = token != tokens.end() && token->at == at && token - tokens.begin() > 2 &&
                           token[-1].word == "(" && token[-2].word == "in" && token[-3].word != ".";
      if (is_code) token->literals = list;
      return is_code;
    };
    const auto other = std::ranges::find_if_not(lists, mark_if_code);
    if (other == lists.end()) return tokens;
    lists.erase(other);
  }
}

bool IsTimeUnit(const Token& token) {
  std::string_view word = token.word;
  word.remove_suffix(word.ends_with('s') ? 1 : 0);
  return Token{.word = std::string(word)}.Is(
      {"millisecond", "second", "minute", "hour", "day", "week", "month", "year"});
}

class Rewriter {
 public:
  explicit Rewriter(const std::string& script) : tokens_(TokeniseWithLists(script, blanked_)) {
    out_.script_size = script.size();
  }

  Rewritten Run() {
    for (; at_ < tokens_.size(); ++at_) {
      Token& token = tokens_[at_];
      out_.places.emplace_back(out_.text.size(), token.at);
      if (!IsName() && !token.dropped) RefuseIfUnsupported();
      const bool table_place = std::exchange(table_follows_, false);
      if (!token.dropped) Write(token, table_place);
      out_.text += token.after + ' ';
      Track(table_place);
    }
    return std::move(out_);
  }

 private:
  // What is between one pair of brackets.
  struct Level {
    bool is_cast = false;
    bool is_position = false;
    bool is_struct = false;
    bool has_select = false;
    bool in_from = false;
    size_t chain = 0;  // Tokens since the last that begins an expression afresh.
  };

  const Token& Near(ptrdiff_t step) const { return At(at_ + step); }
  const Token& At(size_t index) const { return index < tokens_.size() ? tokens_[index] : none_; }
  bool BeginsStatement() const { return at_ == 0 || Near(-1).word == ";"; }

  std::string Named(std::string name) {
    out_.names.push_back(std::move(name));
    return fmt::format("\"#{}\"", out_.names.size() - 1);
  }

  // Whether a keyword is meant as a name here.
  bool IsName() const {
    const Token& token = Near(0);
    const bool is_key = (Near(1).word == ":" && levels_.back().is_struct) || Near(1).Is({"=>", ":="});
    if (Near(-1).word == "." || Near(1).word == "." || token.word == "user" || is_key)
      return token.identifier || token.is_keyword();
    if (Near(-1).word == "as" && !levels_.back().is_cast && !token.Is({"select", "with", "materialized", "not"})) {
      return token.identifier || token.is_keyword();
    }
    return token.is_keyword() && IsTimeUnit(token);
  }

  void RefuseIfUnsupported() const {
    // A word, and the word that must follow it if any.
    static constexpr std::array<std::pair<std::string_view, std::string_view>, 41> kRefused = {
        {{"intersect", ""},   {"except", ""},         {"recursive", ""},    {"natural", ""},
         {"tablesample", ""}, {"collate", ""},        {"array", ""},        {"into", ""},
         {"similar", ""},     {"analyze", ""},        {"current_date", ""}, {"current_timestamp", ""},
         {"right", "join"},   {"right", "outer"},     {"full", ""},         {"asof", "join"},
         {"asof", "left"},    {"positional", "join"}, {"semi", "join"},     {"anti", "join"},
         {"exists", "("},     {"any", "("},           {"some", "("},        {"rollup", "("},
         {"cube", "("},       {"grouping", ""},       {"distinct", "on"},   {"within", "group"},
         {"at", "time"},      {"with", "ties"},       {"ignore", "nulls"},  {"using", "sample"},
         {"for", "update"},   {"for", "share"},       {"pivot", "("},       {"unpivot", "("},
         {"*", "exclude"},    {"*", "replace"},       {"*", "rename"},      {"qualify", ""},
         {"by", "name"}}};
    const Token& token = Near(0);
    if (BeginsStatement() && !token.Is({"select", "with", "values", "(", ";", "copy", "explain", "describe"})) {
      throw Refusal{
          fmt::format("{} is not supported; a statement begins with SELECT, WITH, COPY, DESCRIBE or EXPLAIN",
                      token.may_be_name() || token.is_keyword() ? UpperCase(token.text) : Excerpt(token.text)),
          token.at};
    }
    if (token.word == "union" && Near(1).word != "all")
      throw Refusal{"UNION is not supported; use UNION ALL, and SELECT DISTINCT around it", token.at};
    if (token.word == "in" && Near(1).may_be_name() && !levels_.back().is_position)
      throw Refusal{"IN takes values in parentheses; for a list there is list_contains", token.at};
    for (const auto& [word, next] : kRefused) {
      if (token.word != word || (!next.empty() && Near(1).word != next) || (word == "by" && Near(-1).word != "all"))
        continue;
      const bool two_words = (next.size() > 1) || word == "full" || (word == "grouping" && Near(1).word == "sets");
      throw Unsupported(UpperCase(two_words ? token.word + " " + Near(1).word : token.word), token.at);
    }
  }

  void Write(Token& token, bool table_place) {
    std::string& text = out_.text;
    if (WriteNested(token)) return;
    const size_t closing = Near(1).word == "(" ? Near(1).closing : 0;
    if (closing > 0 && (token.may_be_name() || token.word == "cast") && At(closing + 1).Is({"[", "."})) {
      text += '(';
      tokens_[closing].after += ')';
    }
    const size_t unit = closing > 0 ? closing + 1 : at_ + 2;
    if (!token.literals.empty()) {
      text += Named(fmt::format("{}{}", kLiteralsMarker, token.literals));
    } else if (token.string && table_place) {
      text += fmt::format("{}({})", Named(std::string(kReadAnything)), token.text);
    } else if (token.word == "describe" && BeginsStatement()) {
      const bool of_table = !Near(1).Is({"select", "with", "values", "("});
      text += of_table ? "EXPLAIN (describe) SELECT * FROM" : "EXPLAIN (describe)";
      table_follows_ = of_table;
    } else if (token.word == "try_cast" && Near(1).word == "(") {
      text += "CAST";
    } else if (token.word == "interval" && !IsName() && IsTimeUnit(At(unit)) && !Near(1).may_be_name() &&
               !Near(1).Is({",", "as", "by", "from"})) {
      text += Named("to_" + At(unit).word + (At(unit).word.ends_with('s') ? "" : "s")) + '(';
      tokens_[unit].dropped = true;
      tokens_[unit].after += ')';
    } else if (token.word == "," && Near(1).word == "from" && Near(2).word != ".") {
      return;  // DuckDB allows a comma after the last item.
    } else if (token.word == "all" && Near(-1).word == "by") {
      text += Named(std::string(kAllMarker));
    } else if (token.identifier || IsName()) {
      text += Named(Unquoted(token.text));
    } else {
      text += token.word == "//" ? "/" : token.word == "==" ? "=" : token.word == "**" ? "^" : token.text;
    }
  }

  // Lists and structs in brackets, and the types that have other types in them. False for any other token.
  bool WriteNested(Token& token) {
    std::string& text = out_.text;
    const bool is_type = Near(-1).word == "::" || (Near(-1).word == "as" && levels_.back().is_cast);
    const bool after_value =
        Near(-1).may_be_name() || Near(-1).string || Near(-1).Is({")", "]", "}", "user"}) || Near(-2).word == ".";
    if (is_type && token.Is({"struct", "map"}) && Near(1).word == "(" && Near(1).closing > 0) {
      std::string spelt;
      for (size_t i = at_; i <= Near(1).closing; ++i) {
        spelt += std::string(tokens_[i].text) + ' ';
        tokens_[i].dropped = true;
      }
      text += Named(spelt);
    } else if (token.word == "map" && Near(1).word == "{") {
      return true;
    } else if (token.word == "{" || (token.word == "[" && !after_value && token.closing > 0)) {
      const std::string_view function = token.word == "["        ? kListFunction
                                        : Near(-1).word == "map" ? kMapFunction
                                                                 : kStructFunction;
      text += "(" + Named(std::string(function)) + "(";
      tokens_[token.closing].ends_list |= token.word == "[";
    } else if (token.word == "}" || token.ends_list) {
      text += "))";
    } else if (token.word == ":" && levels_.back().is_struct) {
      text += ',';
    } else {
      return false;
    }
    return true;
  }

  static std::string Unquoted(std::string_view text) {
    if (!text.starts_with('"')) return std::string(text);
    std::string name;
    for (size_t at = 1; at + 1 < text.size(); at += text[at] == '"' ? 2 : 1) name += text[at];
    return name;
  }

  void Open(bool table_place) {
    const Token& token = Near(0);
    ptrdiff_t first = 1;
    while (Near(first).word == "(") ++first;
    const bool subquery = Near(first).Is({"select", "with", "values"});
    const Token& following = At(token.closing + 1);
    if (table_place && subquery && token.closing > 0 && following.word != "as" && !following.may_be_name()) {
      tokens_[token.closing].after += " AS " + Named("");
    }
    table_follows_ = table_place && !subquery;
    levels_.push_back({.is_cast = Near(-1).Is({"cast", "try_cast"}),
                       .is_position = Near(-1).word == "position",
                       .is_struct = token.word == "{",
                       .in_from = table_follows_,
                       .chain = levels_.back().chain});
    if (levels_.size() > kDeepestBrackets) throw Refusal{"brackets are nested over 100 deep, the limit", token.at};
  }

  // Follows the brackets and clauses, to know where a table may stand.
  void Track(bool table_place) {
    const Token& token = Near(0);
    Level& level = levels_.back();
    if (token.Is({",", "and", "or", "when", ";"})) level.chain = levels_.size() > 1 ? levels_.end()[-2].chain : 0;
    if (token.word == "case") ++cases_;
    if (token.word == "end" && cases_ > 0) --cases_;
    if (++level.chain + 10 * cases_ > kLongestChain)
      throw Refusal{"this expression has over 1,000 tokens in a chain, the limit", token.at};
    if (token.Is({"(", "[", "{"})) return Open(table_place && token.word == "(");
    if (token.Is({")", "]", "}"}) && levels_.size() > 1) return levels_.pop_back();
    if (IsName()) return;
    if (token.Is({"select", "where", "group", "having", "window", "order", "limit", "offset", "fetch", "union", ";"})) {
      level.in_from = false;
      level.has_select |= token.word == "select";
    }
    const bool from = token.word == "from" && level.has_select && Near(-1).word != "distinct";
    level.in_from |= from;
    table_follows_ |= from || (level.in_from && token.Is({"join", ",", "lateral"}));
    if (token.word == ";") tables_ = 0;
    if ((table_follows_ || token.word == "union") && ++tables_ > kMostTables) {
      throw Refusal{"this statement has over 500 tables and unions, the limit", token.at};
    }
  }

  std::string blanked_;
  std::vector<Token> tokens_;
  const Token none_{};
  size_t at_ = 0;
  std::vector<Level> levels_{1};
  bool table_follows_ = false;
  size_t tables_ = 0;
  size_t cases_ = 0;
  Rewritten out_;
};

}  // namespace

size_t Rewritten::Original(size_t place) const {
  if (place + 1 >= text.size()) return script_size;
  return std::ranges::upper_bound(places, place, {}, &std::pair<size_t, size_t>::first)[-1].second;
}

std::string Rewritten::Name(std::string_view parsed) const {
  const uint64_t number = parsed.starts_with('#') ? ParseCount(parsed.substr(1)).value_or(SIZE_MAX) : SIZE_MAX;
  return number < names.size() ? names[number] : std::string(parsed);
}

Rewritten Rewrite(const std::string& script) { return Rewriter(script).Run(); }

}  // namespace muster::sql
