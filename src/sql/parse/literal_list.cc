#include "sql/parse/literal_list.h"

#include <re2/re2.h>

namespace muster::sql {
namespace {

constexpr ptrdiff_t kFewestLiterals = 1000;

}  // namespace

std::string_view LongLiteralListAt(std::string_view rest) {
  if (std::ssize(rest) < 2 * kFewestLiterals) return {};
  static const std::string kValue = R"((?:-?(?:0|[1-9][0-9]{0,17})(?:\.[0-9]+)?|(?:'[^']*')+|(?i:null)))";
  static const RE2 kPattern(kValue + R"((?:\s*,\s*)" + kValue + R"()*\s*[)\]])");
  re2::StringPiece after(rest);
  if (!RE2::Consume(&after, kPattern)) return {};
  const std::string_view list = rest.substr(0, rest.size() - after.size() - 1);
  return std::ranges::count(list, ',') >= kFewestLiterals ? list : std::string_view();
}

std::string ContentsOf(std::string_view literal) {
  if (!literal.starts_with('\'')) return std::string(literal);
  std::string text;
  for (size_t at = 1; at + 1 < literal.size(); at += literal[at] == '\'' ? 2 : 1) text += literal[at];
  return text;
}

void ForEachLiteral(std::string_view list, FunctionRef<void(std::string_view)> visit) {
  constexpr std::string_view kBetween = ", \t\n\f\r";
  for (size_t at = 0; at < list.size(); at = list.find_first_not_of(kBetween, at)) {
    size_t end = at;
    while (end < list.size() && list[end] == '\'') end = std::min(list.find('\'', end + 1), list.size() - 1) + 1;
    end = std::min(list.find_first_of(kBetween, std::max(end, at + 1)), list.size());
    visit(list.substr(at, end - at));
    at = end;
  }
}

}  // namespace muster::sql
