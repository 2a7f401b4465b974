#include <fmt/ranges.h>

#include "spectra/events/cluster_file.h"
#include "spectra/rest/routes.h"
#include "storage/input/input_list.h"

namespace muster::spectra {
namespace {

// Files one by one: a glob could reach through a link.
void AttachConfined(Call& call, const std::string& path, bool is_cluster) {
  const auto confined = [&](const std::string& file) {
    return FindInput(call.access.Confine(file, Access::Use::kRead)).path;
  };
  Strings files = is_cluster ? ReadClusterFile(confined(path)) : Strings{path};
  for (std::string& file : files) {
    file = confined(file);
    if (IsClusterFile(file))
      throw Error(fmt::format("{} is a cluster file, where an event file must be", Excerpt(file)));
  }
  call.root.Attach({.kind = SourceSpec::Kind::kFiles, .text = path, .is_cluster = is_cluster}, files);
}

void AttachSource(Call& call) {
  const std::string& type = call.query.Text("type");
  const std::string source = fmt::to_string(fmt::join(SplitList(call.query.Text("source")), " "));
  CheckSourceFormat(call.query.Text("format", "ring"));
  if (type == "pipe") {
    call.access.RequireExec();
    return call.root.Attach({SourceSpec::Kind::kPipe, source});
  }
  if (type != "file") throw RestError("bad parameter", "the type is file or pipe");
  if (source == "/dev/null") return call.root.Attach({SourceSpec::Kind::kFiles, source}, {source});  // To detach.
  AttachConfined(call, source, IsClusterFile(source));
}

void StartCluster(Call& call) {
  if (call.root.status().analysing && call.root.attached().is_cluster)
    throw RestError("Cluster file processing in progress", call.root.attached().text);
  const std::string& path = call.query.Text("file");
  const std::string format = call.query.Text("format", "ring11");
  if (!format.starts_with("ring")) CheckSourceFormat(format);
  if (!std::filesystem::exists(call.access.Confine(path, Access::Use::kRead)))
    throw RestError("Cannot open cluster file", path);
  if (format.size() == 6 && format.starts_with("ring")) SetRingFormat(call.root, format.substr(4));
  if (call.root.status().analysing) call.root.Stop();
  AttachConfined(call, path, true);
  call.root.Start();
}

void StopCluster(Call& call) {
  if (!call.root.status().analysing || !call.root.attached().is_cluster)
    throw RestError("Cluster processing is not active", "");
  call.root.Stop();
  call.root.Attach({SourceSpec::Kind::kNull});
}

void ListGlobals(Call& call) {
  Strings names = SplitList(
      "DisplayMegabytes OnlineState EventListSize ParameterCount SpecTclHome LastSequence RunNumber RunState "
      "DisplayType BuffersAnalyzed RunTitle Statistics(RunsAnalyzed)");
  for (const char* const what : {"Analyzed", "Accepted", "Rejected"}) {
    names.insert(names.end(),
                 {fmt::format("Statistics(Events{})", what), fmt::format("Statistics(Events{}ThisRun)", what)});
  }
  for (const std::string& name : names) call.detail[name] = call.interp.Get(name).value_or("");
}

void ListMirrors(Call& call) {
  call.detail = Json::array();
  for (const Mirror& mirror : MirrorsOf(call.root)) {
    if (Matches(mirror.host, call.query.Text("pattern", "*")))
      call.detail.push_back({{"host", mirror.host}, {"shmkey", mirror.key}});
  }
}

void FetchTraces(Call& call) {
  using enum Change::Kind;
  for (const char* const kind : {"parameter", "spectrum", "gate", "binding"}) call.detail[kind] = Json::array();
  for (const Change& change : call.traces.Fetch(call.query.Whole("token"))) {
    const char* const action = change.action == Change::Action::kAdd      ? "add"
                               : change.action == Change::Action::kChange ? "changed"
                               : change.kind == kBinding                  ? "remove"
                                                                          : "delete";
    Strings words = {action, change.name};
    if (change.kind == kBinding) words.push_back(std::to_string(change.number));
    const char* const kind = change.kind == kParameter  ? "parameter"
                             : change.kind == kSpectrum ? "spectrum"
                             : change.kind == kGate     ? "gate"
                                                        : "binding";
    call.detail[kind].push_back(List(words));
  }
}

void RunScript(Call& call) {
  call.access.RequireExec();
  const std::string& command = call.query.Text("command");
  try {
    call.detail = call.interp.Eval(command);
  } catch (const Error& error) {
    throw RestError("ERROR", error.what());
  }
}

}  // namespace

std::span<const Route> RunRoutes() {
  using enum Route::Effect;
  static constexpr auto kRoutes = std::to_array<Route>({
      {"/spectcl/version", kReads,
       [](Call& call) {
         call.detail = {{"major", 7}, {"minor", 0}, {"editlevel", "001"}, {"program_name", "SpecTcl"}};
       }},
      {"/spectcl/attach/attach", kChanges, AttachSource},
      {"/spectcl/attach/cluster", kChanges, StartCluster},
      {"/spectcl/attach/cluster_stop", kChanges, StopCluster},
      {"/spectcl/attach/list", kReads, [](Call& call) { call.detail = DescribeSource(call.root.attached()); }},
      {"/spectcl/analyze/start", kChanges, [](Call& call) { call.root.Start(); }},
      {"/spectcl/analyze/stop", kChanges, [](Call& call) { call.root.Stop(); }},
      {"/spectcl/ringformat", kChanges, [](Call& call) { SetRingFormat(call.root, call.query.Text("major")); }},
      {"/spectcl/shmem/key", kReads, [](Call& call) { call.detail = DisplayKey(call.root); }},
      {"/spectcl/shmem/size", kReads,
       [](Call& call) { call.detail = std::to_string(call.catalog.bindings.area_bytes); }},
      {"/spectcl/shmem/variables", kReads, ListGlobals},
      {"/spectcl/mirror", kReads, ListMirrors},
      {"/spectcl/trace/establish", kReads,
       [](Call& call) { call.detail = call.traces.Establish(call.query.Whole("retention", 1)); }},
      {"/spectcl/trace/fetch", kReads, FetchTraces},
      {"/spectcl/trace/done", kReads, [](Call& call) { call.traces.Done(call.query.Whole("token")); }},
      {"/spectcl/script", kChanges, RunScript},
  });
  return kRoutes;
}

}  // namespace muster::spectra
