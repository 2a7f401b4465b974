#include <fmt/chrono.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "base/units.h"
#include "job/text_table.h"
#include "spectra/events/event_census.h"

namespace muster::spectra {
namespace {

using OrderedJson = nlohmann::ordered_json;

constexpr auto kRight = TextTable::Align::kRight;

std::string RunText(const Run& run) {
  std::string text =
      run.number ? fmt::format(fmt::runtime("Run {}, {:?}\n  "), *run.number, run.title) : "A part of a run\n  ";
  if (run.began)
    text += fmt::format("began {:%Y-%m-%d %H:%M:%S} UTC; ", fmt::gmtime(static_cast<std::time_t>(*run.began)));
  text += fmt::format("{} {:g} s\n",
                      run.ended  ? "lasted"
                      : run.died ? "died after"
                                 : "has no end, and reaches",
                      run.duration_s());
  for (const auto& [source, triggers] : run.triggers)
    text += fmt::format("  source {}: {}\n", source, FormatCountOf(triggers, "trigger"));
  for (const auto& [source, totals] : run.scalers)
    text += fmt::format("  source {}: scaler totals {}\n", source, fmt::join(totals, " "));
  return text + '\n';
}

// The keys of an object are text.
template <class Value>
OrderedJson ById(const std::map<uint32_t, Value>& values) {
  OrderedJson::object_t object;
  for (const auto& [id, value] : values) object.push_back({std::to_string(id), value});
  return object;
}

OrderedJson RunJson(const Run& run) {
  return {{"run", run.number ? OrderedJson(*run.number) : OrderedJson()},
          {"title", run.number ? OrderedJson(run.title) : OrderedJson()},
          {"begin_unix", run.began ? OrderedJson(*run.began) : OrderedJson()},
          {"duration_s", run.duration_s()},
          {"ended", run.ended},
          {"triggers", ById(run.triggers)},
          {"scalers", ById(run.scalers)}};
}

}  // namespace

std::string CensusText(const EventCensus& census) {
  if (census.format == 0) return "There are no items.\n";
  const ItemCounts& counts = census.counts;
  std::string text =
      fmt::format("Format {}{}\n\n", census.format, census.format_declared ? "" : ", which the data does not declare");
  for (const Run& run : census.runs) text += RunText(run);

  TextTable types({{"Type", kRight}, {"Name"}, {"Items", kRight}});
  for (const auto& [type, count] : counts.by_type)
    types.AddRow({std::to_string(type), std::string(NameOf(RingType{type})), FormatCount(count)});
  text += fmt::format("{}\nPhysics events hold {}; {} of them are built.\n", types.Render(),
                      FormatSize(counts.physics_bytes), FormatCount(counts.built_events));

  std::map<uint32_t, std::array<uint64_t, 2>> by_source;
  for (const auto& [source, count] : counts.events_by_source) by_source[source][0] = count;
  for (const auto& [source, count] : counts.fragments_by_source) by_source[source][1] = count;
  TextTable sources({{"Source", kRight}, {"Events", kRight}, {"Fragments", kRight}});
  for (const auto& [source, both] : by_source)
    sources.AddRow({std::to_string(source), FormatCount(both[0]), FormatCount(both[1])});
  return sources.rows() == 0 ? text : text + '\n' + sources.Render();
}

std::string CensusJson(const EventCensus& census) {
  OrderedJson json = {{"format", census.format == 0 ? OrderedJson() : OrderedJson(census.format)},
                      {"format_declared", census.format_declared}};
  json.update(RunJson(census.runs.empty() ? Run() : census.runs.front()));
  json.update({{"items", ById(census.counts.by_type)},
               {"physics_bytes", census.counts.physics_bytes},
               {"built_events", census.counts.built_events},
               {"events_by_source", ById(census.counts.events_by_source)},
               {"fragments_by_source", ById(census.counts.fragments_by_source)},
               {"truncated_inputs", census.truncated_inputs},
               {"runs", OrderedJson::array()}});
  for (const Run& run : census.runs) json["runs"].push_back(RunJson(run));
  return json.dump(-1, ' ', false, OrderedJson::error_handler_t::replace) + '\n';
}

}  // namespace muster::spectra
