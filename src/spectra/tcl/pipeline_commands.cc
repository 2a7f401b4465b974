// What events go through besides spectra: processors and filters.
#include "spectra/analysis/add_processors.h"
#include "spectra/model/pipelines.h"
#include "spectra/tcl/commands.h"

namespace muster::spectra {
namespace {

std::string FilterCommand(Scope& scope, Words& words) {
  Catalog& catalog = scope.catalog;
  if (words.TakeIf("-list")) {
    Strings items = MatchingNames(catalog.filters(), words.LastOr("*"));
    for (std::string& item : items) {
      const Filter& filter = catalog.filters().at(item);
      item = List({item, catalog.gates.all()[filter.gate].name, filter.path,
                   List(catalog.parameters.NamesOf(filter.parameters)), filter.file ? "enabled" : "disabled",
                   NameOf(filter.format())});
    }
    return List(items);
  }
  const std::string option = words.AtOption() ? words.Take() : "-new";
  const std::string first = words.Take();
  if (option == "-new") {
    const std::string gate = words.Take();
    return catalog.AddFilter(first, gate, SplitList(words.Last())), first;
  }
  if (option == "-file") {
    SetFilterFile(scope.root, words.Last(), NativePath(first));
  } else if (option == "-format") {
    SetFilterFormat(scope.root, first, words.Last());
  } else if (option == "-regate") {
    catalog.EditFilter(first).gate = catalog.gates.IdOf(words.Last());
  } else if (words.left() == 0 && (option == "-enable" || option == "-disable" || option == "-delete")) {
    (option == "-enable" ? EnableFilter : option == "-disable" ? DisableFilter : DeleteFilter)(scope.root, first);
  } else {
    words.Refuse();
  }
  return "";
}

Catalog& CatalogBetweenRuns(Scope& scope) {
  if (scope.root.status().analysing) throw Error("cannot add a processor while a run is active; stop it first");
  return scope.catalog;
}

std::string DecoderCommand(Scope& scope, Words& words) {
  if (words.TakeIf("-list")) {
    Strings items;
    for (const uint32_t index : scope.catalog.processing.current().steps) {
      const Step& step = scope.catalog.processing.steps[index];
      items.push_back(List({step.name, step.source ? std::to_string(*step.source) : "", step.library}));
    }
    return List(items);
  }
  const bool map = words.TakeIf("-map");
  const std::string name = words.Take();
  if (map) {
    std::vector<int64_t> address;
    for (const std::string& part : SplitList(words.Take())) address.push_back(Index(scope, part));
    return MapChannels(scope.catalog, name, address, SplitList(words.Last())), "";
  }
  const std::optional<uint32_t> source =
      words.TakeIf("-source") ? std::optional<uint32_t>(Index(scope, words.Take())) : std::nullopt;
  words.End();
  return AddDecoder(CatalogBetweenRuns(scope), name, source), "";
}

std::string PluginCommand(Scope& scope, Words& words) {
  return AddPlugin(CatalogBetweenRuns(scope), NativePath(words.Last())), "";
}

std::string ListPipelines(const Processing& processing, const std::string& action, Words& words) {
  const auto listing = [&](const std::string& name) { return List({name, List(ProcessorsIn(processing, name))}); };
  if (action == "current") return words.End(), listing(processing.current().name);
  if (action == "ls-evp") return List(MatchingProcessors(processing, words.LastOr("*")));
  if (action != "ls" && action != "ls-all") words.Refuse();
  Strings items = MatchingPipelines(processing, words.LastOr("*"));
  if (action == "ls-all") std::ranges::transform(items, items.begin(), listing);
  return List(items);
}

std::string PipelineManagerCommand(Scope& scope, Words& words) {
  const std::string action = words.Take();
  if (action == "current" || action.starts_with("ls")) return ListPipelines(scope.catalog.processing, action, words);
  const bool takes_two = action == "clone" || action == "add" || action == "rm";
  const std::string first = takes_two ? words.Take() : words.Last();
  Processing& processing = scope.catalog.EditProcessing();
  if (action == "mk") {
    MakePipeline(processing, first);
  } else if (action == "clone") {
    MakePipeline(processing, words.Last(), processing.pipelines[PipelineNamed(processing, first)].steps);
  } else if (action == "use") {
    processing.in_use = PipelineNamed(processing, first);
  } else if (takes_two) {
    (action == "add" ? AddToPipeline : RemoveFromPipeline)(processing, first, words.Last());
  } else if (action == "clear" || action == "rmevp") {
    (action == "clear" ? ClearPipeline : RemoveStep)(processing, first);
  } else {
    words.Refuse();
  }
  return "";
}

std::string UnpackerCommand(Scope& scope, Words& words) {
  if (words.TakeIf("list")) return List(MatchingProcessors(scope.catalog.processing, words.LastOr("*"), true));
  const bool creates = words.TakeIf("create");
  if (!creates && !words.TakeIf("addprocessor")) words.Refuse();
  const Strings given = {words.Take(), words.Take(), words.Last()};
  creates ? MakeUnpacker(scope.catalog, given[0], scope.interp.Real(given[1]), given[2])
          : RouteUnpacker(scope.catalog, given[0], Index(scope, given[1]), given[2]);
  return "";
}

}  // namespace

Strings MatchingProcessors(const Processing& processing, const std::string& pattern, bool unpackers) {
  std::map<std::string, bool> named;
  for (const Step& step : processing.steps) {
    if (!step.removed && (!unpackers || step.kind == Step::Kind::kUnpacker)) named[step.ListedName()] = true;
  }
  return MatchingNames(named, pattern);
}

Strings MatchingPipelines(const Processing& processing, const std::string& pattern) {
  std::map<std::string, bool> named;
  for (const Pipeline& pipeline : processing.pipelines) named[pipeline.name] = true;
  return MatchingNames(named, pattern);
}

Strings ProcessorsIn(const Processing& processing, const std::string& pipeline) {
  Strings names;
  for (const uint32_t step : processing.pipelines[PipelineNamed(processing, pipeline)].steps)
    names.push_back(processing.steps[step].ListedName());
  return names;
}

std::span<const CommandSpec> PipelineCommands() {
  static constexpr auto kCommands = std::to_array<CommandSpec>({
      {"filter", FilterCommand,
       "filter ?-new? name gate {parameter ...} | -file path name | -format name FRIBPipe|xdr | "
       "-enable|-disable|-delete "
       "name | "
       "-regate name gate | -list ?pattern?"},
      {"decoder", DecoderCommand, "decoder name ?-source id? | -map decoder module {parameter ...} | -list"},
      {"plugin", PluginCommand, "plugin library"},
      {"pman", PipelineManagerCommand,
       "pman mk|use|clear pipeline | clone old new | add|rm pipeline processor | rmevp processor | ls|ls-all|ls-evp "
       "?pattern? | current"},
      {"evbunpack", UnpackerCommand,
       "evbunpack create name mhz base | addprocessor name source pipeline | list ?pattern?"},
      {"roottree",
       [](Scope&, Words&) -> std::string {
         throw Error(
             "roottree is not supported; write the events to Parquet, which pandas and ROOT read, with muster sql "
             "\"COPY "
             "(FROM read_events('run.evt')) TO 'run.parquet'\"");
       },
       ""},
  });
  return kCommands;
}

}  // namespace muster::spectra
