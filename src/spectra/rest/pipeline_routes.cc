#include "spectra/analysis/add_processors.h"
#include "spectra/model/pipelines.h"
#include "spectra/rest/routes.h"

namespace muster::spectra {
namespace {

Json PipelineObject(const Call& call, const std::string& name) {
  return {{"name", name}, {"processors", ProcessorsIn(call.catalog.processing, name)}};
}

Strings PipelinesAskedFor(const Call& call) {
  return MatchingPipelines(call.catalog.processing, call.query.Text("pattern", "*"));
}

void ClonePipeline(Call& call) {
  Processing& processing = call.catalog.EditProcessing();
  MakePipeline(processing, call.query.Text("new"),
               processing.pipelines[PipelineNamed(processing, call.query.Text("source"))].steps);
}

template <auto edit>
void EditPipelineStep(Call& call) {
  edit(call.catalog.EditProcessing(), call.query.Text("pipeline"), call.query.Text("processor"));
}

template <bool kUnpackers>
void ListProcessors(Call& call) {
  call.detail = MatchingProcessors(call.catalog.processing, call.query.Text("pattern", "*"), kUnpackers);
}

}  // namespace

std::span<const Route> PipelineRoutes() {
  using enum Route::Effect;
  static constexpr auto kRoutes = std::to_array<Route>({
      {"/spectcl/pman/create", kChanges,
       [](Call& call) { MakePipeline(call.catalog.EditProcessing(), call.query.Text("name")); }},
      {"/spectcl/pman/clone", kChanges, ClonePipeline},
      {"/spectcl/pman/use", kChanges,
       [](Call& call) {
         call.catalog.EditProcessing().in_use = PipelineNamed(call.catalog.processing, call.query.Text("name"));
       }},
      {"/spectcl/pman/add", kChanges, EditPipelineStep<AddToPipeline>},
      {"/spectcl/pman/rm", kChanges, EditPipelineStep<RemoveFromPipeline>},
      {"/spectcl/pman/clear", kChanges,
       [](Call& call) { ClearPipeline(call.catalog.EditProcessing(), call.query.Text("pipeline")); }},
      {"/spectcl/pman/current", kReads,
       [](Call& call) { call.detail = PipelineObject(call, call.catalog.processing.current().name); }},
      {"/spectcl/pman/ls", kReads, [](Call& call) { call.detail = PipelinesAskedFor(call); }},
      {"/spectcl/pman/lsall", kReads,
       [](Call& call) {
         call.detail =
             call.Each(PipelinesAskedFor(call), [&](const std::string& name) { return PipelineObject(call, name); });
       }},
      {"/spectcl/pman/lsevp", kReads, ListProcessors<false>},
      {"/spectcl/evbunpack/create", kChanges,
       [](Call& call) {
         MakeUnpacker(call.catalog, call.query.Text("name"), call.query.Real("frequency"), call.query.Text("basename"));
       }},
      {"/spectcl/evbunpack/add", kChanges,
       [](Call& call) {
         RouteUnpacker(call.catalog, call.query.Text("name"), call.query.Whole("source"), call.query.Text("pipe"));
       }},
      {"/spectcl/evbunpack/list", kReads, ListProcessors<true>},
  });
  return kRoutes;
}

}  // namespace muster::spectra
