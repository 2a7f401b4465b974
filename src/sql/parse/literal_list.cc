#include "sql/parse/literal_list.h"

#include <re2/re2.h>

namespace muster::sql {
namespace {

constexpr ptrdiff_t kFewestLiterals = 1000;

}  // namespace

std::vector<std::string_view> FindLongLiteralLists(std::string_view script) {
  if (std::ranges::count(script, ',') < kFewestLiterals) return {};
  const auto list_of = [](const std::string& item) { return item + R"((?:\s*,\s*)" + item + ")*"; };
  const RE2 pattern(R"(\b(?i:in)\s*\(\s*()" + list_of("(?:0|-?[1-9][0-9]{0,17})") + "|" + list_of("'[^']*'") +
                    R"()\s*\))");
  std::vector<std::string_view> lists;
  re2::StringPiece list;
  for (re2::StringPiece rest(script); RE2::FindAndConsume(&rest, pattern, &list);) {
    if (std::ranges::count(list, ',') >= kFewestLiterals) lists.emplace_back(list.data(), list.size());
  }
  return lists;
}

void ForEachLiteral(std::string_view list, FunctionRef<void(std::string_view)> visit) {
  constexpr std::string_view kBetween = ", \t\n\f\r";
  for (size_t at = 0; at < list.size(); at = list.find_first_not_of(kBetween, at)) {
    const size_t quote = list[at] == '\'' ? 1 : 0;
    const size_t end = std::min(list.find_first_of(quote > 0 ? "'" : kBetween, at + 1), list.size());
    visit(list.substr(at + quote, end - at - quote));
    at = end + quote;
  }
}

}  // namespace muster::sql
