#include "spectra/model/type_names.h"

#include <algorithm>
#include <array>
#include <span>

#include <fmt/ranges.h>

#include "base/error.h"

namespace muster::spectra {
namespace {

// In the order of the enums.
constexpr auto kSpectrumTypes =
    std::to_array<std::string_view>({"1", "2", "s", "b", "g1", "g2", "gd", "gs", "m2", "S", "2dmproj"});
constexpr auto kCellTypes = std::to_array<std::string_view>({"long", "word", "byte"});
constexpr auto kGateTypes = std::to_array<std::string_view>(
    {"s", "c", "b", "gs", "gc", "gb", "*", "+", "-", "T", "F", "em", "am", "nm", "c2band"});

template <class Enum>
Enum ParseCode(std::span<const std::string_view> codes, std::string_view name, std::string_view what) {
  const auto found = std::ranges::find(codes, name);
  if (found == codes.end())
    throw Error(fmt::format("{} is no {}; there are {}", Excerpt(name), what, fmt::join(codes, " ")));
  return static_cast<Enum>(found - codes.begin());
}

}  // namespace

std::string_view NameOf(SpectrumType type) { return kSpectrumTypes[static_cast<size_t>(type)]; }
std::string_view NameOf(CellType type) { return kCellTypes[static_cast<size_t>(type)]; }
std::string_view NameOf(GateType type) { return kGateTypes[static_cast<size_t>(type)]; }

SpectrumType ParseSpectrumType(std::string_view name) {
  if (name == "1d" || name == "2d" || name == "g1d" || name == "g2d") name.remove_suffix(1);
  if (name == "summary" || name == "bitmask") name = name.substr(0, 1);
  return ParseCode<SpectrumType>(kSpectrumTypes, name, "spectrum type");
}

CellType ParseCellType(std::string_view name) { return ParseCode<CellType>(kCellTypes, name, "channel type"); }
GateType ParseGateType(std::string_view name) { return ParseCode<GateType>(kGateTypes, name, "gate type"); }

}  // namespace muster::spectra
