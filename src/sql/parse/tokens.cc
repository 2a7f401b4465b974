#include "sql/parse/tokens.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "grammar.h"
#include "sql/parse/refusal.h"

namespace muster::sql {
namespace {

using enum Parser::token::token_kind_type;

constexpr size_t kDeepestBrackets = 100;

// Where a phrase is a keyword.
enum class Where : uint8_t {
  kAnywhere,
  kStatementStart,
  kQueryStart,
  kAfterValue,
  kBetweenValueAndName,  // Or bracket. At the end of a select item, it would be an alias.
  kAfterCall,
  kBeforeBracket,
  kFrame,  // After a value or the bracket that opens a window.
  kCallStart,
};

struct Keyword {
  std::string_view phrase;  // Words in brackets may be left out, and a bar stands between choices.
  int kind;
  Where where = Where::kAnywhere;
};

// The first that fits counts.
constexpr std::array kKeywords = std::to_array<Keyword>({
    {"explain analyze|analyse", EXPLAIN_ANALYZE, Where::kStatementStart},
    {"explain", EXPLAIN, Where::kStatementStart},
    {"copy", COPY, Where::kStatementStart},
    {"create (or) (replace) (temp|temporary) view|table if not exists", CREATE, Where::kStatementStart},
    {"create (or) (replace) (temp|temporary) view|table", CREATE, Where::kStatementStart},
    {"drop view|table if exists", DROP, Where::kStatementStart},
    {"drop view|table", DROP, Where::kStatementStart},
    {"pragma", PRAGMA, Where::kStatementStart},
    {"describe", DESCRIBE, Where::kQueryStart},
    {"summarize", SUMMARIZE, Where::kQueryStart},
    {"pivot", PIVOT, Where::kQueryStart},
    {"unpivot", UNPIVOT, Where::kQueryStart},
    {"pivot", PIVOT_TABLE, Where::kBetweenValueAndName},
    {"unpivot include|exclude nulls", UNPIVOT_TABLE},
    {"unpivot", UNPIVOT_TABLE, Where::kBetweenValueAndName},
    {"values", VALUES, Where::kBeforeBracket},
    {"with ordinality", WITH_ORDINALITY, Where::kAfterValue},
    {"with recursive", WITH},
    {"as (not) materialized", AS},
    {"group by", GROUP_BY},
    {"order by", ORDER_BY},
    {"partition by", PARTITION_BY},
    {"grouping sets", GROUPING_SETS},
    {"within group", WITHIN_GROUP},
    {"distinct on", DISTINCT_ON},
    {"nulls first|last", NULLS_ORDER},
    {"ignore|respect nulls over", OVER},
    {"ignore|respect nulls", NULL_TREATMENT},
    {"fetch first|next", FETCH_FIRST},
    {"row|rows only", ROWS_ONLY},
    {"using sample", USING_SAMPLE},
    {"repeatable", REPEATABLE, Where::kBetweenValueAndName},
    {"union|except (all|distinct) by name", UNION},
    {"union|except (all|distinct)", UNION},
    {"intersect (all|distinct)", INTERSECT},
    {"cross join", PLAIN_JOIN},
    {"natural (inner|left|right|full|semi|anti) (outer) join", PLAIN_JOIN},
    {"(asof) (inner|left|right|full) (outer|semi|anti) join", JOIN},
    {"positional join", UNSUPPORTED, Where::kAfterValue},
    {"at time zone", AT_TIME_ZONE},
    {"is (not) distinct from", IS_DISTINCT_FROM},
    {"is (not) null|true|false|unknown", IS_TEST},
    {"isnull|notnull", IS_TEST},
    {"not null", IS_TEST, Where::kAfterValue},
    {"(not) between asymmetric", BETWEEN, Where::kAfterValue},
    {"(not) between", BETWEEN, Where::kAfterValue},
    {"(not) like|ilike", LIKE, Where::kAfterValue},
    {"(not) similar to", LIKE, Where::kAfterValue},
    {"(not) in", IN},
    {"escape", ESCAPE, Where::kBetweenValueAndName},
    {"filter", FILTER, Where::kAfterCall},
    {"over", OVER, Where::kAfterCall},
    {"exclude current|group|ties|no", UNSUPPORTED, Where::kFrame},
    {"exclude|replace|rename", STAR_CHANGE, Where::kBetweenValueAndName},
    {"rows|range|groups", FRAME_UNIT, Where::kFrame},
    {"unbounded preceding|following", FRAME_END},
    {"current row", FRAME_END},
    {"preceding|following", FRAME_DIRECTION, Where::kFrame},
    {"leading|trailing|both", TRIM_SIDE, Where::kCallStart},
    {"cast|try_cast", CAST, Where::kBeforeBracket},
    {"any|some", ANY, Where::kBeforeBracket},
    {"asc|desc", DIRECTION},
    {"true|false", TRUTH},
    {"all", ALL},
    {"and", AND},
    {"as", AS},
    {"case", CASE},
    {"distinct", DISTINCT},
    {"else", ELSE},
    {"end", END},
    {"for", FOR},
    {"from", FROM},
    {"having", HAVING},
    {"into", INTO},
    {"lateral", LATERAL},
    {"limit", LIMIT},
    {"not", NOT},
    {"null", NULL_VALUE},
    {"offset", OFFSET},
    {"on", ON},
    {"or", OR},
    {"qualify", QUALIFY, Where::kAfterValue},
    {"select", SELECT},
    {"tablesample", TABLESAMPLE},
    {"then", THEN},
    {"to", TO, Where::kAfterValue},
    {"using", USING},
    {"when", WHEN},
    {"where", WHERE},
    {"window", WINDOW, Where::kBetweenValueAndName},
    {"with", WITH},
    {"collate", UNSUPPORTED, Where::kAfterValue},
});

constexpr std::array kSymbols = std::to_array<std::pair<std::string_view, int>>(
    {{"::", CAST_SIGN},  {":=", NAMING},     {"=>", NAMING},    {"=", COMPARISON},  {"==", COMPARISON},
     {"<>", COMPARISON}, {"!=", COMPARISON}, {"<", COMPARISON}, {"<=", COMPARISON}, {">", COMPARISON},
     {">=", COMPARISON}, {"||", OPERATOR},   {"->", OPERATOR},  {"->>", OPERATOR},  {"~", OPERATOR},
     {"!~", OPERATOR},   {"&", OPERATOR},    {"|", OPERATOR},   {"<<", OPERATOR},   {">>", OPERATOR},
     {"//", '/'},        {"**", '^'}});

constexpr std::string_view kTimeUnits =
    "microsecond|microseconds|millisecond|milliseconds|second|seconds|minute|minutes|hour|hours|day|days|week|weeks|"
    "month|months|quarter|quarters|year|years";

bool IsChoice(std::string_view word, std::string_view choices) {
  for (size_t end = 0; end != std::string_view::npos; choices.remove_prefix(end + 1)) {
    end = choices.find('|');
    if (EqualsIgnoringCase(word, choices.substr(0, end))) return true;
  }
  return false;
}

class Tokeniser {
 public:
  explicit Tokeniser(const std::string& script) : script_(script), lexemes_(Lex(script)), closing_(lexemes_.size()) {
    std::vector<size_t> open;
    for (size_t i = 0; i < lexemes_.size(); ++i) {
      if (Is(i, "(|[|{")) open.push_back(i);
      if (open.size() > kDeepestBrackets) throw Refusal{"brackets are nested over 100 deep, the limit", lexemes_[i].at};
      if (!Is(i, ")|]|}") || open.empty()) continue;
      closing_[open.back()] = i;
      open.pop_back();
    }
    for (const size_t unclosed : open) closing_[unclosed] = lexemes_.size() - 2;
  }

  std::vector<Token> Run() {
    while (at_ < lexemes_.size()) {
      const auto [kind, count] = Classify();
      const Lexeme& last = lexemes_[at_ + count - 1];
      const Token token{Track(kind), lexemes_[at_].at, last.at + last.size - lexemes_[at_].at};
      tokens_.push_back(token);
      at_ += count;
    }
    return std::move(tokens_);
  }

 private:
  // What is between a pair of brackets, or CASE and END.
  struct Level {
    int opened_by = 0;  // The token before the bracket.
    size_t begin = 0;
    bool is_window = false;
    bool in_window_clause = false;
    int open_betweens = 0;
  };
  struct Match {
    int kind = 0;
    size_t lexemes = 1;
  };

  Lexeme::Kind KindOf(size_t i) const { return i < lexemes_.size() ? lexemes_[i].kind : Lexeme::Kind::kEnd; }
  std::string_view TextOf(size_t i) const {
    return i < lexemes_.size() ? script_.substr(lexemes_[i].at, lexemes_[i].size) : std::string_view();
  }
  bool Is(size_t i, std::string_view choices) const { return i < lexemes_.size() && IsChoice(TextOf(i), choices); }
  bool IsName(size_t i) const {
    return KindOf(i) == Lexeme::Kind::kQuotedName || (KindOf(i) == Lexeme::Kind::kWord && !IsReserved(TextOf(i)));
  }
  int Previous() const { return tokens_.empty() ? ';' : tokens_.back().kind; }
  bool Follows(std::initializer_list<int> kinds) const { return std::ranges::count(kinds, Previous()) > 0; }
  bool FollowsValue() const {
    return Follows({NAME, NUMBER, STRING, PARAMETER, TYPE, TIME_UNIT, STAR, TRUTH, NULL_VALUE, END, IS_TEST, DIRECTION,
                    NULLS_ORDER, WITH_ORDINALITY, ')', ']', '}'}) ||
           (Follows({ALL, '%'}) && Is(at_, "qualify|window"));
  }

  // How many lexemes from `first` spell the phrase; 0 if they do not.
  size_t Spelt(size_t first, std::string_view phrase) const {
    size_t next = first;
    for (size_t end = 0; end != std::string_view::npos; phrase.remove_prefix(end + 1)) {
      end = phrase.find(' ');
      const std::string_view word = phrase.substr(0, end);
      const bool optional = word.front() == '(';
      const bool found = Is(next, optional ? word.substr(1, word.size() - 2) : word) && !Is(next + 1, ".");
      if (!found && !optional) return 0;
      next += found ? 1 : 0;
    }
    return next - first;
  }

  bool Fits(Where where, size_t next) const {
    const bool before_operand = IsName(next) || Is(next, "(") || KindOf(next) == Lexeme::Kind::kString;
    switch (where) {
      case Where::kAnywhere: return true;
      case Where::kStatementStart: return Follows({';'});
      case Where::kQueryStart: return AtQueryStart();
      case Where::kAfterValue: return FollowsValue() || Follows({FRAME_UNIT});
      case Where::kBetweenValueAndName: return FollowsValue() && before_operand && !Is(next, "qualify|window");
      case Where::kAfterCall: return Follows({')'}) && (Is(next, "(") || (Is(at_, "over") && IsName(next)));
      case Where::kBeforeBracket: return Is(next, "(");
      case Where::kFrame: return levels_.back().is_window && (FollowsValue() || Follows({'('}));
      case Where::kCallStart: return Follows({'('}) && Is(at_ - 2, "trim");
    }
    return false;
  }

  bool AtQueryStart() const {
    if (Follows({')'})) return levels_.back().opened_by != NAME && awaits_query_.contains(levels_.size());
    return Follows({';', QUERY_BRACKET, EXPLAIN, EXPLAIN_ANALYZE, UNION, INTERSECT, DESCRIBE, SUMMARIZE}) ||
           (Follows({AS}) && awaits_query_.contains(levels_.size()));
  }

  bool BeginsQuery(size_t i) const {
    if (Is(i, "select|with|from")) return !Is(i + 1, ".");
    if (Is(i, "values")) return Is(i + 1, "(");
    if (Is(i, "describe|summarize|pivot|unpivot"))
      return IsName(i + 1) || Is(i + 1, "(|select|from|with") || KindOf(i + 1) == Lexeme::Kind::kString;
    if (!Is(i, "(") || !BeginsQuery(i + 1)) return false;
    // In f((SELECT 1)), the outer brackets are the call's.
    return Is(closing_[i] + 1, "union|intersect|except|order|limit|offset|fetch") ||
           (Is(closing_[i] + 1, ")") && (!Follows({NAME, VALUES, ','}) || Is(at_ - 1, "exists")));
  }

  // How many lexemes from `first` may be a type, which ParseType then reads.
  size_t TypeAt(size_t first) const {
    size_t next = first + std::max<size_t>(Spelt(first, "double precision"), Spelt(first, "character|char varying"));
    if (next == first && (IsName(first) || KindOf(first) == Lexeme::Kind::kWord)) ++next;
    if (next == first) return 0;
    if (Is(next, "(")) next = closing_[next] + 1;
    next += Spelt(next, "with|without time zone");
    while (Is(next, "[") && closing_[next] <= next + 2 && KindOf(next) != Lexeme::Kind::kEnd)
      next = std::max<size_t>(closing_[next], next) + 1;
    return std::min(next, lexemes_.size() - 1) - first;
  }

  // Where the unit of INTERVAL 3 DAYS or INTERVAL (n) DAYS would be.
  size_t UnitOfInterval() const {
    if (Is(at_ + 1, "(")) return closing_[at_ + 1] + 1;
    const Lexeme::Kind count = KindOf(at_ + (Is(at_ + 1, "-") ? 2 : 1));
    const bool is_count =
        count == Lexeme::Kind::kNumber || count == Lexeme::Kind::kString || count == Lexeme::Kind::kParameter;
    return !is_count ? 0 : at_ + (Is(at_ + 1, "-") ? 3 : 2);
  }

  bool MustBeName() const {
    const bool is_key =
        Is(at_ + 1, "=>|:=") || (Is(at_ + 1, ":") && Is(levels_.back().begin, "{") && Follows({'{', ','}));
    const bool is_alias = Follows({AS}) && !AtQueryStart();
    return Follows({'.'}) || Is(at_ + 1, ".") || is_key || is_alias;
  }

  Match ClassifyWord() {
    if (MustBeName()) return {NAME};
    if (std::erase(units_, at_) > 0) return {TIME_UNIT};
    if (Is(at_, "interval") && UnitOfInterval() > 0 && Is(UnitOfInterval(), kTimeUnits)) {
      units_.push_back(UnitOfInterval());
      return {INTERVAL};
    }
    for (const auto& [phrase, kind, where] : kKeywords) {
      const size_t count = Spelt(at_, phrase);
      if (count > 0 && Fits(where, at_ + count)) return {kind, count};
    }
    if (FollowsValue()) return {NAME};
    if (Is(at_, "map") && Is(at_ + 1, "{")) return {MAP};
    if (Is(at_, "array") && Is(at_ + 1, "[")) return {ARRAY};
    if (Is(at_, "lambda") && IsName(at_ + 1) && Is(at_ + 2, ":")) return {LAMBDA};
    // DATE '2024-01-01'. In COPY, DELIMITER ';' is an option.
    const size_t type = in_copy_options_ ? 0 : TypeAt(at_);
    return type > 0 && KindOf(at_ + type) == Lexeme::Kind::kString && !Is(at_, "recursive") ? Match{TYPE, type}
                                                                                            : Match{NAME};
  }

  int ClassifySymbol() const {
    if (Is(at_, "(")) return BeginsQuery(at_ + 1) && !Is(at_ - 1, "trim") ? int{QUERY_BRACKET} : '(';
    if (Is(at_, "*") && !FollowsValue()) return STAR;
    const auto* const symbol = std::ranges::find(kSymbols, TextOf(at_), &std::pair<std::string_view, int>::first);
    return symbol != kSymbols.end() ? symbol->second : TextOf(at_).front();
  }

  Match Classify() {
    const bool is_type = Follows({CAST_SIGN}) || (Follows({AS}) && levels_.back().opened_by == CAST);
    if (is_type && TypeAt(at_) > 0) return {TYPE, TypeAt(at_)};
    switch (KindOf(at_)) {
      case Lexeme::Kind::kWord: return in_copy_options_ && !Is(at_, "with|as") ? Match{NAME} : ClassifyWord();
      case Lexeme::Kind::kQuotedName: return {NAME};
      case Lexeme::Kind::kNumber: return {NUMBER};
      case Lexeme::Kind::kString: return {STRING};
      case Lexeme::Kind::kParameter: return {PARAMETER};
      case Lexeme::Kind::kLiterals: return {LITERALS};
      case Lexeme::Kind::kSymbol: return {ClassifySymbol()};
      default: return {YYEOF};
    }
  }

  // Follows the brackets and clauses, which may make a token of a more particular kind.
  int Track(int kind) {
    Level& level = levels_.back();
    if (kind == BETWEEN) ++level.open_betweens;
    if (kind == AND && level.open_betweens > 0) return --level.open_betweens, BETWEEN_AND;
    if (kind == IN && Is(at_ + (Is(at_, "not") ? 2 : 1), "(") && !Is(level.begin - 1, "position")) return IN_BRACKETS;
    if (kind == WINDOW || kind == SELECT || kind == ';') level.in_window_clause = kind == WINDOW;
    if (kind == TO || kind == ';') in_copy_options_ = kind == TO;
    if (kind == CREATE || kind == WITH) awaits_query_.insert(levels_.size());
    if (kind == SELECT || kind == FROM || kind == PIVOT || kind == UNPIVOT || kind == VALUES || kind == ';')
      awaits_query_.erase(levels_.size());
    if (kind == '(' || kind == QUERY_BRACKET || kind == '[' || kind == '{' || kind == CASE) {
      levels_.push_back(
          {kind == CASE ? 0 : Previous(), at_, Follows({OVER}) || (Follows({AS}) && level.in_window_clause)});
    } else if ((kind == ')' || kind == ']' || kind == '}' || kind == END) && levels_.size() > 1) {
      awaits_query_.erase(levels_.size());
      levels_.pop_back();
    }
    return kind;
  }

  const std::string_view script_;
  const std::vector<Lexeme> lexemes_;
  std::vector<uint32_t> closing_;  // For each opening bracket.
  std::vector<Token> tokens_;
  size_t at_ = 0;
  std::vector<Level> levels_{1};
  std::set<size_t> awaits_query_;  // The levels that have had CREATE or WITH, but not yet the query after it.
  std::vector<size_t> units_;
  bool in_copy_options_ = false;
};

}  // namespace

bool IsReserved(std::string_view word) {
  return IsChoice(word,
                  "all|and|as|asc|case|desc|distinct|else|end|except|false|for|from|group|having|in|intersect|into|"
                  "isnull|join|lateral|limit|not|notnull|null|offset|on|or|order|select|tablesample|then|true|union|"
                  "using|when|where|with");
}

std::vector<Token> Tokenise(const std::string& script) { return Tokeniser(script).Run(); }

}  // namespace muster::sql
