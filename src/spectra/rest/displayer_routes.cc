// What the page needs beyond SpecTcl's routes.
#include <random>

#include <fmt/core.h>

#include "base/hash.h"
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

bool CanBeReadAgain(const SourceSpec& source) {
  return source.kind == SourceSpec::Kind::kFiles && std::ranges::count(source.inputs, kEndOfInput, &Input::size) == 0;
}

// Differs from that of any earlier muster on the same port.
std::string RevisionOf(const Call& call) {
  static const uint32_t process = std::random_device()();
  return fmt::format("{}.{}", process, call.catalog_revision);
}

void DescribeState(Call& call) {
  const RunStatus& status = call.root.status();
  const bool runs = status.analysing && status.online_state != "Paused" && status.online_state != "Halted";
  Json scalers = Json::array();
  for (const auto& [source, counts] : status.scalers) {
    scalers.push_back(
        {{"source", source},
         {"totals", counts.totals},
         {"rates", runs && !counts.IsOverdue() ? counts.rates : std::vector<double>(counts.rates.size())}});
  }
  Json busy = Json::array();
  for (const WorkerLoad& load : status.loads) busy.push_back(load.busy_s);
  call.detail = {
      {"time_s", call.root.job().cluster().elapsed_s()},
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
      {"replayable", CanBeReadAgain(call.root.attached())},
      {"may_change", call.may_change},
      {"takes_token", call.access.has_token()},
      {"earlier_counts", call.root.gate_history().SpectraWithEarlierCounts(call.catalog.spectra, call.catalog.gates)},
      {"definitions", RevisionOf(call)},
      {"counts", status.total.events + call.root.sink().edits()}};
}

void Replay(Call& call) {
  const SourceSpec source = call.root.attached();
  if (!CanBeReadAgain(source)) throw Error("a stream cannot be read again");
  if (!call.root.exhausted()) throw Error("the source has not been read to its end");
  Strings refilled = MatchingNames(call.catalog.spectra.all(), "*");
  std::erase_if(refilled, [&](const std::string& name) { return call.catalog.spectra.Get(name).snapshot; });
  if (call.query.Flag("clear", false)) ClearSpectra(call.root, refilled);
  Strings paths;
  for (const Input& input : source.inputs) paths.push_back(input.path);
  call.root.Attach(source, paths);
  call.root.Start();
}

Json FitObject(const Fit& fit) {
  Json gaussians = Json::array();
  for (const auto& [height, centre, sigma] : fit.curve.gaussians)
    gaussians.push_back({{"height", height}, {"centre", centre}, {"sigma", sigma}});
  return {{"spectrum", fit.spectrum},
          {"type", NameOf(fit.type)},
          {"low", fit.low},
          {"high", fit.high},
          {"results", std::map(fit.results.begin(), fit.results.end())},
          {"offset", fit.curve.offset},
          {"slope", fit.curve.slope},
          {"gaussians", gaussians}};
}

// It defines nothing, so that a read-only page may ask, and the run does not wait for it.
void FitPeaksInPassing(Call& call) {
  constexpr int64_t kMostChannels = 4096;
  const Query& query = call.query;
  Fit fit{query.Text("name"), FitType::kPeaks, static_cast<uint32_t>(query.Whole("low")),
          static_cast<uint32_t>(query.Whole("high")), PeakGuesses(query.Whole("peaks", 1, 6))};
  if (fit.high >= fit.low + kMostChannels) throw Error("the page fits at most 4,096 channels; mark a narrower range");
  ReplyWithContents(call, fit.spectrum, [fit](const Histogram& histogram) mutable {
    if (histogram.is_2d() || fit.low >= fit.high || fit.high >= histogram.axes[0].bins)
      throw Error("a fit needs several channels of a 1-D spectrum");
    fit.Run(histogram);
    return SuccessReply(FitObject(fit));
  });
}

std::string VersionOf(const Json& gate) {
  return std::to_string(HashBytes(gate.dump(-1, ' ', false, Json::error_handler_t::replace)));
}

void ListDefinitions(Call& call) {
  const Catalog& catalog = call.catalog;
  const auto each = [&](const auto& map, const auto& describe) {
    Json items = Json::array();
    for (const auto& [name, item] : map) items.emplace_back(describe(item))["name"] = name;
    return items;
  };
  const auto spectrum = [&](const Spectrum& one) {
    Json object = SpectrumObject(catalog, one);
    object.update({{"id", one.id}, {"snapshot", one.snapshot}});
    return object;
  };
  const auto parameter = [](const Parameter& one) {
    Json object = {{"units", one.units()}};
    if (one.tree) object["axis"] = {{"low", one.tree->low}, {"high", one.tree->high}, {"bins", one.tree->bins}};
    return object;
  };
  call.detail = {
      {"revision", RevisionOf(call)},
      {"spectra", each(catalog.spectra.all(), spectrum)},
      {"gates", each(catalog.gates.ids(), [&](GateId id) { return GateObject(catalog, catalog.gates.all()[id]); })},
      {"parameters", each(catalog.parameters.all(), parameter)},
      {"fits", each(catalog.fits, FitObject)}};
}

// As gate/edit, but a gate that exists is replaced only if `replaces` is its version. Otherwise the reply gives that,
// and the spectra that would be affected.
void SaveGate(Call& call) {
  Gates& gates = call.catalog.gates;
  const std::string& name = call.query.Text("name");
  const GateSpec spec = GateSpecOf(call.query);
  if (gates.ids().contains(name)) {
    const Strings affected = SpectraUsing(gates.IdOf(name), call.catalog.spectra, gates);
    const Json gate = GateObject(call.catalog, gates.Get(name));
    const std::string version = VersionOf({gate, affected});
    const bool is_free = gates.Get(name).type == GateType::kFalse && affected.empty();
    if (!is_free && call.query.Text("replaces", "") != version) {
      call.detail = {{"version", version}, {"gate", gate}, {"spectra", affected}};
      return;
    }
  }
  gates.Define(name, spec);
}

// Gives the spectrum with this `id` other axes and, if it is of type 1 or 2, other parameters. It keeps its gate.
void RedefineSpectrum(Call& call) {
  const SpectrumSpec asked = SpectrumSpecOf(call.query);
  const Spectrum old = call.catalog.spectra.Get(asked.name);
  if (old.id != call.query.Whole("id")) throw Error("someone else has redefined it meanwhile; cancel, and look at it");
  SpectrumSpec spec = call.catalog.spectra.SpecOf(old);
  spec.axes = asked.axes;
  if (old.type == SpectrumType::k1D || old.type == SpectrumType::k2D)
    std::tie(spec.type, spec.parameters) = std::tie(asked.type, asked.parameters);
  BindIfRoom(call.root, call.catalog.spectra.Create(spec, true));
  if (old.fold) call.catalog.spectra.ApplyFold(call.catalog.gates.all()[*old.fold].name, old.name);
}

}  // namespace

std::span<const Route> DisplayerRoutes() {
  using enum Route::Effect;
  static constexpr auto kRoutes = std::to_array<Route>({
      {"/displayer/state", kReads, DescribeState},
      {"/displayer/cells", kReads, [](Call& call) { ReplyWithContents(call, call.query.Text("name"), CellsReply); }},
      {"/displayer/definitions", kReads, ListDefinitions},
      {"/displayer/script", kReads, [](Call& call) { call.detail = DefinitionScript(call.catalog); }},
      {"/displayer/fit", kReads, FitPeaksInPassing},
      {"/displayer/replay", kChanges, Replay},
      {"/displayer/gate", kChanges, SaveGate},
      {"/displayer/spectrum", kChanges, RedefineSpectrum},
  });
  return kRoutes;
}

}  // namespace muster::spectra
