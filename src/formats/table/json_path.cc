#include "formats/table/json_path.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/error.h"
#include "base/units.h"

namespace muster {
namespace {

constexpr std::string_view kPunctuation = ".[]\"";

// Takes one step off the front of `rest`.
std::optional<JsonStep> TakeStep(std::string_view& rest) {
  const bool enclosed = rest.starts_with('[') || rest.starts_with('"');
  if (!enclosed) {
    const std::string_view key = rest.substr(0, rest.find_first_of(kPunctuation));
    rest.remove_prefix(key.size());
    return key.empty() ? std::nullopt : std::optional<JsonStep>(std::string(key));
  }
  const bool is_index = rest.front() == '[';
  const size_t close = rest.find(is_index ? ']' : '"', 1);
  if (close == std::string_view::npos) return std::nullopt;
  const std::string_view inside = rest.substr(1, close - 1);
  rest.remove_prefix(close + 1);
  if (!is_index) return std::string(inside);
  const std::optional<uint64_t> index = ParseCount(inside);
  return index && *index <= UINT32_MAX ? std::optional<JsonStep>(static_cast<uint32_t>(*index)) : std::nullopt;
}

}  // namespace

JsonPath ParseJsonPath(std::string_view text) {
  JsonPath path;
  if (text == ".") return path;
  std::string_view rest = text;
  do {
    const bool joined = path.empty() || rest.starts_with('.') || rest.starts_with('[');
    if (rest.starts_with('.')) rest.remove_prefix(1);
    std::optional<JsonStep> step = TakeStep(rest);
    if (!joined || !step) throw UsageError(fmt::format("{} is not a JSON path, such as a.b[0].c", Excerpt(text)));
    path.push_back(std::move(*step));
  } while (!rest.empty());
  return path;
}

std::string FormatJsonPath(const JsonPath& path) {
  std::string text;
  for (const JsonStep& step : path) {
    if (const auto* key = std::get_if<std::string>(&step)) {
      if (!text.empty()) text += '.';
      const bool plain = !key->empty() && key->find_first_of(kPunctuation) == std::string::npos &&
                         std::all_of(key->begin(), key->end(), [](unsigned char c) { return c >= ' '; });
      text += plain ? *key : Excerpt(*key);
    } else {
      text += fmt::format("[{}]", std::get<uint32_t>(step));
    }
  }
  return text.empty() ? "." : text;
}

}  // namespace muster
