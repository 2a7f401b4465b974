// What events go through besides spectra: processors and filters.
#include "spectra/tcl/commands.h"

namespace muster::spectra {
namespace {

std::string FilterCommand(Scope& scope, Words& words) {
  Catalog& catalog = scope.catalog;
  if (words.TakeIf("-list")) {
    Strings items = MatchingNames(catalog.filters(), words.LastOr("*"));
    for (std::string& item : items) {
      const Filter& filter = catalog.filters().at(item);
      item =
          List({item, catalog.gates.all()[filter.gate].name, filter.path,
                List(catalog.parameters.NamesOf(filter.parameters)), filter.file ? "enabled" : "disabled", "FRIBPipe"});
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
    catalog.EditFilter(first);
    CheckFilterFormat(words.Last());
  } else if (option == "-regate") {
    catalog.EditFilter(first).gate = catalog.gates.IdOf(words.Last());
  } else if (words.left() == 0 && (option == "-enable" || option == "-disable" || option == "-delete")) {
    (option == "-enable" ? EnableFilter : option == "-disable" ? DisableFilter : DeleteFilter)(scope.root, first);
  } else {
    words.Refuse();
  }
  return "";
}

std::string DecoderCommand(Scope& scope, Words& words) {
  if (words.TakeIf("-list")) {
    Strings items;
    for (const Step& step : scope.catalog.processing.steps) {
      items.push_back(List({step.name, step.source ? std::to_string(*step.source) : "", step.library}));
    }
    return List(items);
  }
  const bool map = words.TakeIf("-map");
  const std::string name = words.Take();
  if (map) {
    std::vector<int64_t> address;
    for (const std::string& part : SplitList(words.Take())) address.push_back(Index(scope, part));
    return MapChannels(scope.root, name, address, SplitList(words.Last())), "";
  }
  const std::optional<uint32_t> source =
      words.TakeIf("-source") ? std::optional<uint32_t>(Index(scope, words.Take())) : std::nullopt;
  words.End();
  return AddDecoder(scope.root, name, source), "";
}

std::string PluginCommand(Scope& scope, Words& words) { return AddPlugin(scope.root, NativePath(words.Last())), ""; }

}  // namespace

std::span<const CommandSpec> PipelineCommands() {
  static constexpr auto kCommands = std::to_array<CommandSpec>({
      {"filter", FilterCommand,
       "filter ?-new? name gate {parameter ...} | -file path name | -format name FRIBPipe | -enable|-disable|-delete "
       "name | "
       "-regate name gate | -list ?pattern?"},
      {"decoder", DecoderCommand, "decoder name ?-source id? | -map decoder module {parameter ...} | -list"},
      {"plugin", PluginCommand, "plugin library"},
      {"pman", [](Scope&, Words&) -> std::string { throw Error("pman is not supported; use decoder and plugin"); }, ""},
      {"evbunpack",
       [](Scope&, Words&) -> std::string { throw Error("evbunpack is not supported; use decoder NAME -source ID"); },
       ""},
  });
  return kCommands;
}

}  // namespace muster::spectra
