#include <re2/re2.h>

#include <absl/strings/escaping.h>

#include "base/text.h"
#include "sql/parse/lexer.h"
#include "sql/parse/refusal.h"

namespace muster::sql {
namespace {

// `text` has C's escapes, but any other character may follow a backslash too.
std::string WithoutEscapes(std::string_view text) {
  std::string known;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\\' && at + 1 < text.size()) {
      if (std::string_view("bfnrtxuU01234567\\").find(text[++at]) != std::string_view::npos) known += '\\';
    }
    known += text[at];
  }
  std::string plain;
  if (!absl::CUnescape(known, &plain) || ValidUtf8Bytes(plain) < plain.size())
    throw Refusal{"this string has an escape that stands for no character"};
  return plain;
}

}  // namespace

std::string Unquote(std::string_view spelt) {
  if (spelt.front() == '$') {
    const size_t tag = spelt.find('$', 1) + 1;
    return std::string(spelt.substr(tag, spelt.size() - 2 * tag));
  }
  const char quote = spelt.back();
  const char prefix = LowerCase(spelt.front());
  std::string text;
  for (size_t at = spelt.find(quote) + 1; at + 1 < spelt.size(); ++at) {
    if (prefix == 'e' && spelt[at] == '\\') {
      text += spelt[at++];
    } else if (spelt[at] == quote) {
      ++at;
      if (spelt[at] != quote) {
        at = spelt.find(quote, at);
        continue;
      }
    }
    text += spelt[at];
  }
  if (prefix == 'u') {
    RE2::GlobalReplace(&text, R"(\\([[:xdigit:]]{4}))", R"(\\u\1)");
    RE2::GlobalReplace(&text, R"(\\\+([[:xdigit:]]{6}))", R"(\\U00\1)");
  }
  return prefix == 'e' || prefix == 'u' ? WithoutEscapes(text) : text;
}

}  // namespace muster::sql
