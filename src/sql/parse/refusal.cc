#include "sql/parse/refusal.h"

#include <numeric>

#include <fmt/ranges.h>
#include <utf8proc.h>

#include "formats/values/characters.h"

namespace muster::sql {
namespace {

size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> costs(b.size() + 1);
  std::iota(costs.begin(), costs.end(), 0);
  for (const char c : a) {
    size_t diagonal = costs[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t replaced = diagonal + (LowerCase(c) == LowerCase(b[j - 1]) ? 0 : 1);
      diagonal = std::exchange(costs[j], std::min({replaced, costs[j] + 1, costs[j - 1] + 1}));
    }
  }
  return costs.back();
}

}  // namespace

size_t DisplayWidth(std::string_view text) {
  size_t width = 0;
  for (; !text.empty(); text.remove_prefix(BytesOfCharacters(text, 1))) {
    int32_t character = 0;
    utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()), std::ssize(text), &character);
    width += character < 0 ? 1 : utf8proc_charwidth(character);
  }
  return width;
}

Error Locate(std::string_view script, const Refusal& refusal) {
  if (refusal.at == Refusal::kNoPlace) return Error(refusal.cause);
  constexpr Int kShownEachSide = 70;
  const size_t at = std::min(refusal.at, script.find_last_not_of(" \t\r\n") + 1);
  std::string_view before = script.substr(0, at);
  const auto line_number = std::ranges::count(before, '\n') + 1;
  before.remove_prefix(before.rfind('\n') + 1);
  before.remove_prefix(BytesOfCharacters(before, CountCharacters(before) - kShownEachSide));
  const std::string_view after = script.substr(at, script.find_first_of("\r\n", at) - at);
  std::string line = std::string(before) + std::string(FirstCharacters(after, kShownEachSide));
  std::ranges::replace_if(line, [](unsigned char c) { return c < ' '; }, ' ');
  const size_t indent = DisplayWidth(std::string_view(line).substr(0, before.size()));
  return Error(fmt::format("line {}: {}\n  {}\n  {}^", line_number, refusal.cause, line, std::string(indent, ' ')));
}

std::string SuggestNames(std::string_view name, const std::vector<std::string>& known, bool list_if_none_near) {
  constexpr size_t kCompared = 64;
  std::vector<std::pair<size_t, std::string>> near;
  for (const std::string& other : known) {
    const size_t distance = EditDistance(name.substr(0, kCompared), std::string_view(other).substr(0, kCompared));
    const bool within = name.size() > 2 && LowerCase(other).find(LowerCase(name)) != std::string::npos;
    if ((distance <= 2 + name.size() / 6 && 2 * distance <= name.size()) || within) near.emplace_back(distance, other);
  }
  std::ranges::stable_sort(near, {}, [](const auto& entry) { return entry.first; });
  std::vector<std::string> shown;
  for (size_t i = 0; i < std::min<size_t>(near.size(), 3); ++i) shown.push_back(Excerpt(near[i].second));
  if (!shown.empty()) return fmt::format("; did you mean {}?", fmt::join(shown, " or "));
  for (size_t i = 0; i < std::min<size_t>(known.size(), 12) && list_if_none_near; ++i)
    shown.push_back(Excerpt(known[i]));
  if (shown.empty()) return "";
  return fmt::format("; the names are {}{}", fmt::join(shown, ", "), shown.size() < known.size() ? ", ..." : "");
}

}  // namespace muster::sql
