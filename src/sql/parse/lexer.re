// For re2c. The rules are PostgreSQL's, which DuckDB has too.
#include "sql/parse/lexer.h"

#include "base/text.h"
#include "sql/parse/literal_list.h"
#include "sql/parse/refusal.h"

namespace muster::sql {
namespace {

class Lexer {
 public:
  explicit Lexer(const std::string& script) : script_(script), cursor_(Bytes(script.c_str())) {}

  std::vector<Lexeme> Run() {
    do {
      const Lexeme::Kind kind = Next();
      lexemes_.push_back({kind, Offset(start_), static_cast<uint32_t>(cursor_ - start_)});
    } while (lexemes_.back().kind != Lexeme::Kind::kEnd);
    return std::move(lexemes_);
  }

 private:
  static const uint8_t* Bytes(const char* text) { return reinterpret_cast<const uint8_t*>(text); }
  uint32_t Offset(const uint8_t* place) const { return static_cast<uint32_t>(place - Bytes(script_.data())); }
  std::string_view From(const uint8_t* place) const { return std::string_view(script_).substr(Offset(place)); }
  [[noreturn]] void Fail(std::string cause) const { throw Refusal{std::move(cause), Offset(start_)}; }

  bool Spells(size_t back, std::string_view text) const {
    if (lexemes_.size() < back) return false;
    const Lexeme& lexeme = lexemes_[lexemes_.size() - back];
    return EqualsIgnoringCase(std::string_view(script_).substr(lexeme.at, lexeme.size), text);
  }

  bool TakeLongList() {
    if (!(Spells(1, "(") || Spells(1, "[")) || !Spells(2, "in") || Spells(3, ".")) return false;
    cursor_ += LongLiteralListAt(From(cursor_)).size();
    return cursor_ > start_;
  }

  // Comments of this kind nest.
  void SkipComment() {
    for (int depth = 1; depth > 0;) {
      const std::string_view rest = From(cursor_);
      if (rest.empty()) Fail("this comment is never closed");
      const int change = rest.starts_with("/*") ? 1 : rest.starts_with("*/") ? -1 : 0;
      depth += change;
      cursor_ += change != 0 ? 2 : 1;
    }
  }

  void SkipToClosingTag() {
    const std::string_view tag = From(start_).substr(0, cursor_ - start_);
    const size_t end = From(cursor_).find(tag);
    if (end == std::string_view::npos) Fail("this string is never closed");
    cursor_ += end + tag.size();
  }

  Lexeme::Kind Next() {
    using enum Lexeme::Kind;
    const uint8_t* marker = nullptr;
    while (true) {
      start_ = cursor_;
      if (TakeLongList()) return kLiterals;
      /*!re2c
        re2c:define:YYCTYPE = uint8_t;
        re2c:define:YYCURSOR = cursor_;
        re2c:define:YYMARKER = marker;
        re2c:yyfill:enable = 0;

        letter = [a-zA-Z_\x80-\xFF];
        digits = [0-9]+ ("_" [0-9]+)*;
        // A string goes on after a line break.
        gap = [ \t]* [\r\n] [ \t\r\n]*;
        plain = "'" ([^'\x00] | "''" | "'" gap "'")* "'";
        escaped = "'" ([^'\\\x00] | "\\" [^\x00] | "''")* "'";

        "\x00" { cursor_ = start_; return kEnd; }
        [ \t\r\n\f\v]+ | "--" [^\r\n\x00]* { continue; }
        "/" "*" { SkipComment(); continue; }

        letter (letter | [0-9$])* { return kWord; }
        ["] ([^"\x00] | ["]["])+ ["] { return kQuotedName; }
        (digits ("." digits?)? | "." digits) ([eE] [+-]? [0-9]+)? { return kNumber; }
        digits letter { Fail("a name cannot begin with a digit, unless it is in double quotes"); }
        [nN]? plain | [eE] escaped | [uU] "&" plain { return kString; }
        "$" (letter (letter | [0-9])*)? "$" { SkipToClosingTag(); return kString; }
        "$" (letter | [0-9])+ | "?" { return kParameter; }
        "::" | ":=" | "=>" | "<>" | "!=" | "<=" | ">=" | "==" | "||" | "//" | "**" | "->" | "->>" | "!~" | "<<" | ">>"
          | [-+*/%^<>=~&|#()[\]{},;.:] { return kSymbol; }

        "'" { Fail("this string is never closed"); }
        ["]["] { Fail("a name cannot be empty; text goes in single quotes"); }
        ["] { Fail("this name is never closed"); }
        "`" { Fail("a name goes in double quotes, and a file's name in single ones"); }
        * { Fail("syntax error: this character has no meaning here"); }
      */
    }
  }

  const std::string& script_;
  const uint8_t* cursor_;
  const uint8_t* start_ = nullptr;
  std::vector<Lexeme> lexemes_;
};

}  // namespace

std::vector<Lexeme> Lex(const std::string& script) { return Lexer(script).Run(); }

}  // namespace muster::sql
