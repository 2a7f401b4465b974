#include "formats/table/table_option.h"

#include "base/text.h"
#include "base/units.h"

namespace muster {

bool TableOption::truth() const {
  const std::string word = LowerCase(text);
  if (word != "true" && word != "false" && word != "1" && word != "0") Require("true or false");
  return word == "true" || word == "1";
}

uint64_t TableOption::count() const {
  const std::optional<uint64_t> number = ParseCount(text);
  if (!number) Require("a whole number");
  return *number;
}

char TableOption::character() const {
  if (text == "\\t") return '\t';
  if (!is_text() || text.size() != 1 || text == "\n" || text == "\r") Require("one character, or '\\t'");
  return text[0];
}

std::vector<std::string> TableOption::texts() const {
  if (is_text()) return {text};
  if (kind != Kind::kList || !std::ranges::all_of(items, &TableOption::is_text))
    Require("a string, or a list such as ['a', 'b']");
  std::vector<std::string> all;
  std::ranges::transform(items, std::back_inserter(all), &TableOption::text);
  return all;
}

}  // namespace muster
