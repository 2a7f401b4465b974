#include <cmath>
#include <iterator>
#include <sstream>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "spectra/model/spectrum_file.h"
#include "spectra/model/type_names.h"

namespace muster::spectra {
namespace {

using Json = nlohmann::ordered_json;
using Names = std::vector<std::string>;

// Files count the under- and overflow among the bins.
Json AxisJson(const Axis& axis) { return {axis.low, axis.high, axis.cells()}; }

int64_t WholeNumber(const Json& json) {
  const auto number = json.get<double>();
  if (!(std::abs(number) <= UINT32_MAX) || number != std::trunc(number)) {
    throw Error(fmt::format("expected a whole number of 32 bits, not {}", json.dump()));
  }
  return static_cast<int64_t>(number);
}

Axis AxisFrom(const Json& json) {
  return {json.at(0).get<double>(), json.at(1).get<double>(),
          static_cast<uint32_t>(std::max<int64_t>(WholeNumber(json.at(2)) - 2, 0))};
}

// Undoes ParametersAlong.
std::vector<Names> ParametersFrom(SpectrumType type, const Names& x, const Names& y) {
  if (type == SpectrumType::kDeluxe) return {x, y};
  std::vector<Names> lists;
  if (type == SpectrumType::kGammaSummary) {
    for (const std::string& column : x) {
      std::istringstream words(column);
      lists.emplace_back(std::istream_iterator<std::string>(words), std::istream_iterator<std::string>());
    }
    return lists;
  }
  Names& names = lists.emplace_back();
  for (size_t i = 0; i < std::max(x.size(), y.size()); ++i) {
    if (i < x.size()) names.push_back(x[i]);
    if (i < y.size()) names.push_back(y[i]);
  }
  return lists;
}

// `bins` count from the underflow's.
SavedSpectrum SpectrumFrom(const Json& json, const std::vector<ChannelCount>& bins) {
  const Json& about = json.at(json.contains("definition") ? "definition" : "description");
  SavedSpectrum saved{
      {about.at("name").get<std::string>(), ParseSpectrumType(about.at("type_string").get<std::string>())}};
  SpectrumSpec& spec = saved.spec;
  spec.parameters =
      ParametersFrom(spec.type, about.at("x_parameters").get<Names>(), about.value("y_parameters", Names()));
  for (const char* const key : {"x_axis", "y_axis"}) {
    if (about.contains(key) && !about.at(key).is_null()) spec.axes.push_back(AxisFrom(about.at(key)));
  }
  if (spec.axes.empty() || !json.at("channels").is_array())
    throw Error("a spectrum needs an axis and an array of channels");
  const bool summary = IsSummary(spec.type);
  if (summary) spec.axes = {spec.axes.back()};
  const bool two = summary || spec.axes.size() == 2;
  const uint64_t x_over = uint64_t{1} + (summary ? spec.ParametersAlong(0).size() : spec.axes[0].bins);
  for (const auto [x, y, count] : bins) {
    const bool outlier = x == 0 || x == x_over || (two && (y == 0 || y == spec.axes.back().bins + 1));
    if (!outlier) saved.channels.push_back({x - 1, two ? y - 1 : 0, count});
  }
  return saved;
}

// SpecTcl gives each spectrum an array of its own, and the parser takes only one.
std::string NextArray(std::istream& in) {
  std::string text;
  int depth = 0;
  bool quoted = false;
  bool escaped = false;
  for (char c = 0; in.get(c);) {
    text += c;
    if (std::exchange(escaped, c == '\\' && !escaped)) continue;
    quoted ^= c == '"';
    if (!quoted && c == '[') ++depth;
    if (!quoted && c == ']' && --depth == 0) break;
  }
  return text;
}

}  // namespace

void WriteJson(const SpectrumSpec& spec, const Histogram& histogram, WriteText write) {
  const bool two = histogram.is_2d();
  const Json about = {{"name", spec.name},
                      {"type_string", NameOf(spec.type)},
                      {"x_parameters", spec.ParametersAlong(0)},
                      {"y_parameters", spec.ParametersAlong(1)},
                      {"x_axis", AxisJson(histogram.axes[0])},
                      {"y_axis", two ? AxisJson(histogram.axes[1]) : Json()}};
  write(R"({"description":)" + about.dump(-1, ' ', false, Json::error_handler_t::replace) + R"(,"channels":[)");
  const char* separator = "";
  histogram.ForEachChannel([&](uint32_t x, uint32_t y, Count count) {
    write(fmt::format(R"({}{{"chan_type":"Bin","x_coord":{},"y_coord":{},"x_bin":{},"y_bin":{},"value":{}}})",
                      std::exchange(separator, ","), histogram.axes[0].PlaceOf(x + 0.5),
                      two ? histogram.axes[1].PlaceOf(y + 0.5) : 0, x + 1, two ? y + 1 : 0, count));
  });
  write("]}");
}

std::vector<SavedSpectrum> ReadJson(std::istream& in) {
  std::vector<SavedSpectrum> spectra;
  std::vector<ChannelCount> bins;
  // Channels and spectra are taken out as they end, since a tree of them would be many times the file's size.
  const auto take = [&](int depth, Json::parse_event_t event, Json& parsed) {
    constexpr int kSpectrumDepth = 1;
    if (depth > kSpectrumDepth + 8) throw Error("this is not a file of spectra: it nests too deeply");
    if (event != Json::parse_event_t::object_end) return true;
    if (depth == kSpectrumDepth + 2) {
      bins.push_back({static_cast<uint32_t>(WholeNumber(parsed.at("x_bin"))),
                      static_cast<uint32_t>(WholeNumber(parsed.value("y_bin", Json(0)))),
                      WholeNumber(parsed.at("value"))});
    } else if (depth == kSpectrumDepth) {
      spectra.push_back(SpectrumFrom(parsed, std::exchange(bins, {})));
    }
    return depth != kSpectrumDepth && depth != kSpectrumDepth + 2;
  };
  try {
    while (!(in >> std::ws).eof()) {
      const Json emptied = Json::parse(NextArray(in), take);
    }
  } catch (const Json::exception& fault) {
    throw Error(fmt::format("this is not a JSON file of spectra: {}", fault.what()));
  }
  if (spectra.empty()) throw Error("there is no spectrum in it");
  return spectra;
}

}  // namespace muster::spectra
