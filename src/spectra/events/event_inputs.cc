#include "spectra/events/event_inputs.h"

#include <map>

#include <fmt/core.h>

#include "storage/input/peek.h"

namespace muster::spectra {
namespace {

// Of "run-0012-03.evt.gz": "run-0012" and 3.
std::optional<std::pair<std::string, uint64_t>> SegmentOf(const std::string& path) {
  const std::string_view stem = std::string_view(path).substr(0, path.rfind(".evt"));
  const size_t dash = stem.rfind('-');
  if (stem.size() == path.size() || dash == std::string_view::npos || dash == 0 || !IsDigit(stem[dash - 1]))
    return std::nullopt;
  const std::optional<uint64_t> number = ParseCount(stem.substr(dash + 1));
  return number ? std::optional(std::pair(path.substr(0, dash), *number)) : std::nullopt;
}

}  // namespace

void OrderSegments(Job& job, std::vector<Input>& inputs) {
  std::erase_if(inputs, [](const Input& input) { return input.path.ends_with(".sha512"); });
  std::map<std::string, size_t> first_of_run;
  std::multimap<std::pair<size_t, uint64_t>, Input> ordered;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const auto segment = SegmentOf(inputs[i].path);
    ordered.emplace(segment ? std::pair(first_of_run.try_emplace(segment->first, i).first->second, segment->second)
                            : std::pair(i, uint64_t{0}),
                    std::move(inputs[i]));
  }
  inputs.clear();
  std::pair<size_t, uint64_t> before{SIZE_MAX, 0};
  for (auto& [place, input] : ordered) {
    if (place.first == before.first && place.second > before.second + 1) {
      job.Warn(fmt::format("segment {} is missing before {}", before.second + 1, input.path));
    }
    before = place;
    inputs.push_back(std::move(input));
  }
}

EventInputs ListEventInputs(Job& job, const std::vector<std::string>& patterns, int ring_format) {
  EventInputs events{job.ListInputs(patterns), {.format = ring_format}};
  OrderSegments(job, events.inputs);
  Window window(job.cluster(), job.main_worker());
  for (Input& input : events.inputs) {
    Peek(job.cluster(), input, kRingJudgedBytes, window);
    if (window.end() == 0) continue;
    events.options.format_of_first = JudgeRingFormat(window.From(0), events.options);
    break;
  }
  return events;
}

}  // namespace muster::spectra
