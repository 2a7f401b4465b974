#include "base/units.h"

#include <array>
#include <cctype>
#include <charconv>
#include <cmath>

#include <fmt/format.h>

namespace muster {

std::optional<uint64_t> ParseSize(std::string_view text) {
  double number = 0;
  const char* const end = text.data() + text.size();
  const auto [rest, error] = std::from_chars(text.data(), end, number, std::chars_format::fixed);
  if (error != std::errc()) return std::nullopt;

  std::string unit;
  for (const char c : std::string_view(rest, end)) {
    if (c != ' ') unit += static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  }
  if (!unit.empty() && unit != "B") {
    const size_t power = std::string_view("KMGT").find(unit[0]);
    const std::string tail = unit.substr(1);
    if (power == std::string_view::npos || (!tail.empty() && tail != "B" && tail != "IB")) return std::nullopt;
    number = std::ldexp(number, 10 * static_cast<int>(power + 1));
  }
  if (std::isnan(number) || number < 0 || number > 1000 * 0x1p40) return std::nullopt;
  return static_cast<uint64_t>(number);
}

std::optional<uint64_t> ParseCount(std::string_view text) {
  uint64_t count = 0;
  const char* const end = text.data() + text.size();
  const auto [rest, error] = std::from_chars(text.data(), end, count);
  if (error != std::errc() || rest != end) return std::nullopt;
  return count;
}

std::string FormatSize(uint64_t bytes) {
  if (bytes < kKiB) return fmt::format("{} B", bytes);
  constexpr std::array kUnits = {"KiB", "MiB", "GiB", "TiB"};
  double value = static_cast<double>(bytes) / kKiB;
  size_t unit = 0;
  for (; value >= kKiB && unit + 1 < kUnits.size(); ++unit) value /= kKiB;
  return fmt::format("{:.1f} {}", value, kUnits[unit]);
}

std::string FormatSizeOption(uint64_t bytes) { return fmt::format("{}M", (bytes + kMiB - 1) / kMiB); }

std::string FormatCount(uint64_t count) { return fmt::format("{}", fmt::group_digits(count)); }

std::string FormatCountOf(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", FormatCount(count), noun, count == 1 ? "" : "s");
}

std::string FormatPercent(double share) {
  share = std::isfinite(share) ? share : 0;
  return fmt::format("{:.{}f}%", 100 * share, share > 0 && share < 0.0995 ? 1 : 0);
}

std::string FormatDuration(double seconds) {
  if (seconds < 10) return fmt::format("{:.2f} s", seconds);
  const int64_t whole = std::llround(seconds);
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
  return fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

}  // namespace muster
