// What the page needs beyond SpecTcl's routes.
#include "spectra/rest/deflater.h"
#include "spectra/rest/routes.h"

namespace muster::spectra {
namespace {

// The low, high and bins of x and y as doubles, then every cell unless all are empty.
HttpReply CellsReply(const Histogram& histogram) {
  const Axis x = histogram.axes[0];
  const Axis y = histogram.is_2d() ? histogram.axes[1] : Axis();
  const std::array<double, 6> axes = {x.low, x.high, static_cast<double>(x.bins),
                                      y.low, y.high, static_cast<double>(y.bins)};
  Deflater deflater(IGZIP_GZIP);
  deflater.Add({reinterpret_cast<const char*>(axes.data()), sizeof axes});
  return {
      200,
      deflater.Finish({reinterpret_cast<const char*>(histogram.cells.data()), histogram.cells.size() * sizeof(Count)}),
      "application/octet-stream",
      {{"Content-Encoding", "gzip"}}};
}

void DescribeState(Call& call) {
  const RunStatus& status = call.root.status();
  Json scalers = Json::array();
  for (const auto& [source, counts] : status.scalers)
    scalers.push_back({{"source", source}, {"totals", counts.totals}, {"rates", counts.rates}});
  Json busy = Json::array();
  for (const WorkerLoad& load : status.loads) busy.push_back(load.busy_s);
  call.detail = {{"time_s", call.root.job().cluster().elapsed_s()},
                 {"analysing", status.analysing},
                 {"state", status.online_state},
                 {"run", status.total.runs == 0 ? Json() : Json(status.number)},
                 {"title", status.title},
                 {"source", DescribeSource(call.root.attached())},
                 {"events", status.total.events},
                 {"rejected", status.total.events - status.total.accepted},
                 {"scalers", scalers},
                 {"busy_s", busy},
                 {"warnings", status.warnings},
                 {"failure", status.failure},
                 {"exhausted", call.root.exhausted()},
                 {"may_change", call.may_change},
                 {"definitions", call.catalog_revision},
                 {"counts", status.total.events + call.root.sink().edits()}};
}

void Replay(Call& call) {
  const SourceSpec source = call.root.attached();
  if (source.kind == SourceSpec::Kind::kPipe) call.access.RequireExec();
  Strings paths;
  for (const Input& input : source.inputs) {
    if (input.size == kEndOfInput) throw Error("a stream cannot be read again");
    paths.push_back(input.path);
  }
  call.root.Attach(source, paths);
  call.root.Start();
}

}  // namespace

std::span<const Route> DisplayerRoutes() {
  using enum Route::Effect;
  static constexpr auto kRoutes = std::to_array<Route>({
      {"/displayer/state", kReads, DescribeState},
      {"/displayer/cells", kReads, [](Call& call) { ReplyWithContents(call, call.query.Text("name"), CellsReply); }},
      {"/displayer/replay", kChanges, Replay},
  });
  return kRoutes;
}

}  // namespace muster::spectra
