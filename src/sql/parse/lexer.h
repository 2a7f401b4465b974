// Cuts a script into lexemes. Which words are keywords is left to tokens.h.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace muster::sql {

struct Lexeme {
  enum class Kind : uint8_t { kWord, kQuotedName, kNumber, kString, kParameter, kLiterals, kSymbol, kEnd };

  Kind kind = Kind::kEnd;
  uint32_t at = 0;
  uint32_t size = 0;
};

// The last is kEnd. Throws Refusal.
std::vector<Lexeme> Lex(const std::string& script);

// What a string or a quoted name stands for. Throws Refusal.
std::string Unquote(std::string_view spelt);

}  // namespace muster::sql
