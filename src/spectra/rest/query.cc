#include "spectra/rest/query.h"

#include <charconv>
#include <cmath>

#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include "base/text.h"

namespace muster::spectra {
namespace {

std::string PercentDecoded(absl::string_view text) {
  std::string plain;
  for (size_t at = 0; at < text.size(); ++at) {
    uint8_t byte = 0;
    const char* const digits = text.data() + at + 1;
    const bool escape =
        text[at] == '%' && at + 2 < text.size() && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    if (escape && byte == 0) throw RestError("bad parameter", "a value cannot hold a NUL");
    plain += escape ? static_cast<char>(byte) : text[at] == '+' ? ' ' : text[at];
    at += escape ? 2 : 0;
  }
  return plain;
}

}  // namespace

Query::Query(std::string_view target) {
  using Halves = std::pair<absl::string_view, absl::string_view>;
  const Halves parts = absl::StrSplit(absl::string_view(target.data(), target.size()), absl::MaxSplits('?', 1));
  for (const absl::string_view part : absl::StrSplit(parts.first, '/', absl::SkipEmpty()))
    path_ += '/' + PercentDecoded(part);
  for (const absl::string_view entry : absl::StrSplit(parts.second, '&')) {
    const Halves pair = absl::StrSplit(entry, absl::MaxSplits('=', 1));
    if (!pair.second.empty()) values_[PercentDecoded(pair.first)].push_back(PercentDecoded(pair.second));
  }
}

const Strings& Query::All(const std::string& key) const {
  if (!Has(key)) throw RestError("missing parameter", key);
  return values_.at(key);
}

bool Query::Flag(const std::string& key, bool otherwise) const {
  if (!Has(key)) return otherwise;
  const std::string word = LowerCase(Text(key));
  if (word == "true" || word == "yes" || word == "on") return true;
  return word != "false" && word != "no" && word != "off" && Real(key) != 0;
}

double Query::RealFrom(const std::string& text) {
  const std::optional<double> number = ParseReal(text);
  if (!number || !std::isfinite(*number))
    throw RestError("bad parameter", fmt::format("expected a number, not {}", Excerpt(text)));
  return *number;
}

int64_t Query::WholeFrom(const std::string& text, int64_t least, int64_t most) {
  const double number = RealFrom(text);
  if (number != std::trunc(number) || number < static_cast<double>(least) || number > static_cast<double>(most)) {
    throw RestError("bad parameter",
                    fmt::format("expected a whole number from {} to {}, not {}", least, most, Excerpt(text)));
  }
  return static_cast<int64_t>(number);
}

}  // namespace muster::spectra
