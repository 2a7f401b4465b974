#include <fmt/format.h>

#include "spectra/tcl/commands.h"

namespace muster::spectra {
namespace {

std::string AttachCommand(Scope& scope, Words& words) {
  using enum SourceSpec::Kind;
  if (words.TakeIf("-list")) return DescribeSource(scope.root.attached());
  std::optional<SourceSpec::Kind> kind;
  bool follow = false;
  while (words.AtOption()) {
    const std::string option = words.Take();
    if (option == "-format") {
      CheckSourceFormat(words.Take());
    } else if (option == "-size") {
      Index(scope, words.Take());  // Blocks find their own size.
    } else if (option == "-follow") {
      follow = true;
    } else if (kind == kFiles && option == "-") {
      return scope.root.Attach({kFiles, option}, {option}), "file:-";
    } else if (!kind && (option == "-file" || option == "-pipe" || option == "-test" || option == "-null")) {
      kind = option == "-file" ? kFiles : option == "-pipe" ? kPipe : option == "-test" ? kTest : kNull;
    } else {
      words.Refuse();
    }
  }
  // Scripts also put -format after the path.
  Strings rest = words.Rest();
  if (kind == kFiles && rest.size() == 3 && rest[1] == "-format") {
    CheckSourceFormat(rest[2]);
    rest.resize(1);
  }
  const std::string text = fmt::to_string(fmt::join(rest, " "));
  if (!kind || text.empty() != (kind == kTest || kind == kNull)) words.Refuse();
  scope.root.Attach({*kind, text, {}, follow}, kind == kFiles ? Strings{NativePath(text)} : Strings());
  return kind == kFiles ? "file:" + text : kind == kPipe ? "pipe:" + text : "";
}

std::string StartCommand(Scope& scope, Words& words) { return words.End(), scope.root.Start(), ""; }
std::string StopCommand(Scope& scope, Words& words) { return words.End(), scope.root.Stop(), ""; }

std::string RingFormatCommand(Scope& scope, Words& words) {
  std::string version = words.Last();
  SetRingFormat(scope.root, version.substr(0, version.find('.')));
  return version;
}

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

std::span<const CommandSpec> SourceCommands() {
  static constexpr auto kCommands = std::to_array<CommandSpec>({
      {"attach", AttachCommand,
       "attach ?-format ring? ?-size bytes? ?-follow? -file path | -pipe command ... | -test | -null | -list"},
      {"start", StartCommand, "start"},
      {"stop", StopCommand, "stop"},
      {"ringformat", RingFormatCommand, "ringformat 10|11|12"},
      {"filter", FilterCommand,
       "filter ?-new? name gate {parameter ...} | -file path name | -format name FRIBPipe | -enable|-disable|-delete "
       "name | "
       "-regate name gate | -list ?pattern?"},
      {"decoder", DecoderCommand, "decoder name ?-source id? | -map decoder module {parameter ...} | -list"},
      {"plugin", PluginCommand, "plugin library"},
      {"version", [](Scope&, Words&) { return std::string(kSpecTclVersion); }, "version"},
      {"fit",
       [](Scope&, Words&) -> std::string {
         throw Error("fit is not supported; integrate gives a peak's centroid and width");
       },
       ""},
      {"pman", [](Scope&, Words&) -> std::string { throw Error("pman is not supported; use decoder and plugin"); }, ""},
      {"evbunpack",
       [](Scope&, Words&) -> std::string { throw Error("evbunpack is not supported; use decoder NAME -source ID"); },
       ""},
  });
  return kCommands;
}

}  // namespace muster::spectra
