#include <fmt/ranges.h>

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

}  // namespace

std::span<const CommandSpec> SourceCommands() {
  static constexpr auto kCommands = std::to_array<CommandSpec>({
      {"attach", AttachCommand,
       "attach ?-format ring|filter? ?-size bytes? ?-follow? -file path | -pipe command ... | -test | -null | -list"},
      {"start", StartCommand, "start"},
      {"stop", StopCommand, "stop"},
      {"ringformat", RingFormatCommand, "ringformat 10|11|12"},
      {"version", [](Scope&, Words&) { return std::string(kSpecTclVersion); }, "version"},
  });
  return kCommands;
}

}  // namespace muster::spectra
