#include "spectra/model/pipelines.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "spectra/model/change.h"

namespace muster::spectra {
namespace {

const Pipeline* HolderOf(const Processing& processing, uint32_t step) {
  const auto holder = std::ranges::find_if(
      processing.pipelines, [&](const Pipeline& pipeline) { return std::ranges::count(pipeline.steps, step) > 0; });
  return holder == processing.pipelines.end() ? nullptr : &*holder;
}

std::vector<uint32_t>& EditPipeline(Processing& processing, const std::string& name) {
  const uint32_t pipeline = PipelineNamed(processing, name);
  if (pipeline == 0) processing.is_default = false;
  return processing.pipelines[pipeline].steps;
}

[[noreturn]] void RefuseLoop(const std::string& unpacker) {
  throw Error(fmt::format("{} would pass fragments to itself", Excerpt(unpacker)));
}

}  // namespace

std::vector<uint32_t> Processing::Reached(std::span<const uint32_t> first) const {
  std::vector<uint32_t> reached;
  std::vector<bool> seen(steps.size());
  for (std::vector<uint32_t> open(first.rbegin(), first.rend()); !open.empty();) {
    const uint32_t step = open.back();
    open.pop_back();
    if (seen[step]) continue;
    seen[reached.emplace_back(step)] = true;
    for (auto route = steps[step].routes.rbegin(); route != steps[step].routes.rend(); ++route)
      open.insert(open.end(), pipelines[route->pipeline].steps.rbegin(), pipelines[route->pipeline].steps.rend());
  }
  return reached;
}

uint32_t StepNamed(const Processing& processing, const std::string& name) {
  const auto found = std::ranges::find_if(processing.steps,
                                          [&](const Step& step) { return !step.removed && step.ListedName() == name; });
  if (found == processing.steps.end()) throw NotFound("event processor", name);
  return found - processing.steps.begin();
}

uint32_t PipelineNamed(const Processing& processing, const std::string& name) {
  const auto found = std::ranges::find(processing.pipelines, name, &Pipeline::name);
  if (found == processing.pipelines.end()) throw NotFound("pipeline", name);
  return found - processing.pipelines.begin();
}

uint32_t RegisterStep(Processing& processing, const Step& step) {
  for (Step& known : processing.steps) {
    if (step.kind == Step::Kind::kUnpacker) {
      if (!known.removed && known.ListedName() == step.name)
        throw Error(fmt::format("there is an event processor {} already", Excerpt(step.name)));
    } else if (std::tie(known.kind, known.name, known.library, known.entry) ==
                   std::tie(step.kind, step.name, step.library, step.entry) &&
               (known.implied || known.source == step.source)) {
      known = step;
      return &known - processing.steps.data();
    }
  }
  processing.steps.push_back(step);
  return processing.steps.size() - 1;
}

void RemoveStep(Processing& processing, const std::string& name) {
  const uint32_t step = StepNamed(processing, name);
  if (const Pipeline* holder = HolderOf(processing, step))
    throw Error(fmt::format("{} is in the pipeline {}", Excerpt(name), Excerpt(holder->name)));
  processing.steps[step].removed = true;
}

void UseStep(Processing& processing, const Step& step) {
  if (std::exchange(processing.is_default, false)) {
    processing.pipelines[0].steps.clear();
    processing.steps[0].removed = HolderOf(processing, 0) == nullptr;
    processing.reads_parameter_items = false;
  }
  const uint32_t index = RegisterStep(processing, step);
  std::vector<uint32_t>& steps = processing.pipelines[processing.in_use].steps;
  if (std::ranges::count(steps, index) == 0) steps.push_back(index);
}

void MakePipeline(Processing& processing, const std::string& name, std::vector<uint32_t> steps) {
  if (std::ranges::count(processing.pipelines, name, &Pipeline::name) > 0)
    throw Error(fmt::format("there is a pipeline {} already", Excerpt(name)));
  processing.pipelines.push_back({name, std::move(steps)});
}

void AddToPipeline(Processing& processing, const std::string& pipeline, const std::string& step) {
  const uint32_t added = StepNamed(processing, step);
  for (const uint32_t reached : processing.Reached({&added, 1})) {
    const Step& unpacker = processing.steps[reached];
    if (std::ranges::count(unpacker.routes, PipelineNamed(processing, pipeline), &FragmentRoute::pipeline) > 0)
      RefuseLoop(unpacker.name);
  }
  EditPipeline(processing, pipeline).push_back(added);
}

void RemoveFromPipeline(Processing& processing, const std::string& pipeline, const std::string& step) {
  const uint32_t removed = StepNamed(processing, step);
  std::vector<uint32_t>& steps = EditPipeline(processing, pipeline);
  const auto found = std::ranges::find(steps, removed);
  if (found == steps.end()) throw Error(fmt::format("{} is not in the pipeline {}", Excerpt(step), Excerpt(pipeline)));
  steps.erase(found);
}

void ClearPipeline(Processing& processing, const std::string& pipeline) { EditPipeline(processing, pipeline).clear(); }

const Step& RouteFragments(Processing& processing, const std::string& unpacker, uint32_t source,
                           const std::string& pipeline) {
  constexpr size_t kMostSources = 256;  // Each pair has a parameter.
  const uint32_t index = StepNamed(processing, unpacker);
  const uint32_t target = PipelineNamed(processing, pipeline);
  Step& step = processing.steps[index];
  if (step.kind != Step::Kind::kUnpacker) throw Error(fmt::format("{} was not made by evbunpack", Excerpt(unpacker)));
  if (std::ranges::count(step.routes, source, &FragmentRoute::source) > 0)
    throw Error(fmt::format("{} has a pipeline for the source {} already", Excerpt(unpacker), source));
  if (step.routes.size() == kMostSources) throw Error("an unpacker has at most 256 sources");
  if (std::ranges::count(processing.Reached(processing.pipelines[target].steps), index) > 0) RefuseLoop(unpacker);
  step.routes.push_back({source, target});
  return step;
}

}  // namespace muster::spectra
