// The grammar's tokens. Few words are reserved: most are keywords only as part of a phrase or in a certain place, and
// names anywhere else, so that a column may be called filter, rows or value. That takes more than the one token of
// lookahead which the grammar has, and so is settled here.
#pragma once

#include "sql/parse/lexer.h"

namespace muster::sql {

struct Token {
  int kind = 0;  // A character, or one of Parser::token.
  uint32_t at = 0;
  uint32_t size = 0;
};

// The last is the end of the script. Throws Refusal.
std::vector<Token> Tokenise(const std::string& script);

bool IsReserved(std::string_view word);

}  // namespace muster::sql
