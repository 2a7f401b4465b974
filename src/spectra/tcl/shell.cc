#include "spectra/tcl/shell.h"

#include <filesystem>

#include <fmt/core.h>

#include "spectra/tcl/scripts.h"
#include "storage/file_identity.h"

namespace muster::spectra {
namespace {

namespace fs = std::filesystem;

constexpr int kWatchEveryMs = 200;

}  // namespace

Strings StartUpFiles(const std::string& name, const std::string& install) {
  const char* const home = std::getenv("HOME");
  Strings paths;
  for (const fs::path& folder : {fs::path(install), fs::path(home == nullptr ? "" : home), fs::path(".")}) {
    std::error_code missing;
    const auto same = [&](const std::string& path) { return IsSameFile(path, folder / name); };
    if (!folder.empty() && fs::exists(folder / name, missing) && std::ranges::none_of(paths, same))
      paths.push_back(folder / name);
  }
  return paths;
}

Shell::Shell(Root& root, bool batch, const std::string& home, const Strings& init_files)
    : root_(root),
      batch_(batch),
      interp_(root.worker()),
      scope_{interp_, root, root.catalog()},
      step_(interp_,
            [this] {
              stepping_ = false;
              if (root_.status().analysing && !holding_) root_.Step();
              CatchUp();
            }),
      watchdog_(interp_, [this] { CheckWait(); }) {
  interp_.Define(
      "exit",
      [this](Words& words) -> std::string {
        throw ExitRequest{static_cast<int>(interp_.Whole(words.LastOr("0"), -255, 255) & 255)};
      },
      "exit ?code?");
  interp_.Define("::muster::notice", [this](Words&) {
    if (!std::exchange(noticed_tk_, true))
      root_.job().Say("note: there is no Tk here, so the commands and scripts that build SpecTcl's GUI do nothing");
    return "";
  });
  // It only takes note, since Tcl prints a trace if this handler is unwound.
  interp_.Define("::muster::background", [this](Words& words) {
    const std::string message = words.Take();
    background_errors_.emplace_back(message,
                                    interp_.Eval(List({"dict", "get", "-errorinfo {} " + words.Last(), "-errorinfo"})));
    return step_.Start(0), "";
  });
  interp_.Eval(kWithoutTkScript);
  interp_.Eval(kStockProceduresScript);
  interp_.Eval(kStateScript);
  interp_.Set("SpecTclHome", home);
  interp_.Eval("interp bgerror {} ::muster::background");
  ReadInitFiles(init_files);
  DefineCommands();

  Catalog& catalog = root.catalog();
  listening_ = catalog.Listen([this](const Change& change) {
    if (change.kind != Change::Kind::kOther) untold_.push_back(change);
  });
  catalog.variables.adopt = [this](const std::string& name) -> std::optional<double> {
    const std::optional<std::string> text = interp_.Get(name);
    if (!text || ParseReal(*text)) return text ? ParseReal(*text) : std::nullopt;
    if (text->starts_with("0x") && text->find_first_not_of("0123456789abcdefABCDEF", 2) == std::string::npos)
      return interp_.Real(*text);
    throw Error(fmt::format("the tree variable {} cannot take {}, the value of that global", name, Excerpt(*text)));
  };
  root.tcl_state = [this] { return interp_.Eval("::muster::state"); };
  ShowStatus();
}

void Shell::ReadInitFiles(const Strings& paths) {
  interp_.Set("argv0", fs::read_symlink("/proc/self/exe"));
  interp_.Eval(kInstalledInitScript);
  interp_.Set("mpi::environment", root_.job().cluster().ranks() > 1 ? "mpi" : "serial");
  interp_.Define("::muster::missing", [this](Words& words) {
    return root_.Warn(fmt::format("an Init file sources {}, which does not exist", Excerpt(words.Last()))), "";
  });
  for (const std::string& path : paths) interp_.EvalFile(path);
  interp_.Eval("rename ::muster::missing {}");
  for (const char* const name : {"HTTPDPort", "MirrorPort"}) {
    if (const std::optional<std::string> given = interp_.Get(name)) interp_.SetConstant(name, *given);
  }
  const std::optional<double> megabytes = ParseReal(interp_.Get("DisplayMegabytes").value_or(""));
  if (!(megabytes >= 1 && megabytes <= 4000)) throw Error("DisplayMegabytes must be from 1 to 4000");
  root_.catalog().bindings.area_bytes = static_cast<uint64_t>(*megabytes) * kMiB;
  interp_.Define("::muster::too_late", [this, kept = *interp_.Get("DisplayMegabytes")](Words&) {
    if (interp_.Get("DisplayMegabytes") != kept) root_.Warn("DisplayMegabytes can be changed only in SpecTclInit.tcl");
    return interp_.Set("DisplayMegabytes", kept), "";
  });
  interp_.Eval("trace add variable DisplayMegabytes write ::muster::too_late");
}

void Shell::DefineCommands() {
  for (const auto& commands : {ParameterCommands(), SpectrumCommands(), GateCommands(), CountCommands(),
                               SourceCommands(), PipelineCommands(), FitCommands()}) {
    for (const CommandSpec& spec : commands) {
      const auto run = [this, &spec](Words& words) {
        std::string result;
        Perform([&] { result = spec.run(scope_, words); });
        return result;
      };
      interp_.Define(spec.name, run, spec.usage);
    }
  }
  interp_.Eval(kApplyScript);
  // A procedure that a pseudo calls may be redefined during a run.
  interp_.Define("::muster::touch",
                 [this](Words&) { return root_.catalog().pseudos().empty() ? "" : (root_.catalog().Touch(), ""); });
  interp_.Eval("trace add execution proc leave ::muster::touch");
}

void Shell::Perform(FunctionRef<void()> action) {
  try {
    action();
  } catch (const Error&) {
    CatchUp();  // It may have done a part.
    throw;
  }
  CatchUp();
}

void Shell::RefuseEndlessWaits() {
  interp_.Define("::muster::waiting", [this](Words& words) {
    const Strings about = words.Rest();
    about.back() == "enter" ? awaited_.push_back(about.front()) : awaited_.pop_back();
    seemed_idle_ = false;
    return watchdog_.Start(kWatchEveryMs), "";
  });
  interp_.Eval("trace add execution vwait {enter leave} ::muster::waiting");
}

void Shell::CheckWait() {
  if (awaited_.empty()) return;
  const bool idle = (!root_.status().analysing || holding_) && interp_.Eval(kNothingIsPendingScript) == "1";
  // Twice, since what it waits for may just have happened.
  if (std::exchange(seemed_idle_, idle) && idle) {
    Complain(fmt::format("{} would wait for ever, as {}", awaited_.back(),
                         holding_ ? "the run goes on only after this trace" : "no run is active; is a start missing?"));
  }
  watchdog_.Start(kWatchEveryMs);
}

void Shell::KeepStepping() {
  const bool analysing = root_.status().analysing;
  if (!std::exchange(was_analysing_, analysing)) holding_ = false;  // A trace has started another run.
  if (analysing && !holding_ && !std::exchange(stepping_, true)) step_.Start(1);
}

void Shell::CatchUp() {
  KeepStepping();
  while (!untold_.empty()) {
    const Change change = std::move(untold_.front());
    untold_.pop_front();
    Tell(change);
  }
  if (const std::optional<std::string> failure = root_.TakeFailure()) {
    any_run_failed_ = true;
    Complain(*failure);
  }
  for (const std::string& fault : root_.TakePseudoFaults()) background_errors_.emplace_back(fault, "");
  for (const auto& [message, error_info] : std::exchange(background_errors_, {})) {
    if (interp_.Eval("info procs ::bgerror").empty()) {
      Complain(PlacedMessage(message, error_info));
    } else if (interp_.Eval(List({"catch", List({"::bgerror", message})})) == "1") {
      Complain("bgerror failed on: " + message);
    }
  }
  ShowStatus();
}

void Shell::Tell(const Change& change) {
  using enum Change::Kind;
  const Traces& traces = scope_.traces;
  const bool added = change.action == Change::Action::kAdd;
  const auto run = [&](const Strings& scripts, const Strings& arguments) {
    for (const std::string& script : Strings(scripts)) {
      if (!script.empty()) interp_.Eval(script + " " + List(arguments));
    }
  };
  if (change.kind == kVariable && added) {
    Variable& variable = root_.catalog().variables.Get(change.name);
    interp_.Link(change.name, variable.value, [this, &variable] {
      ++variable.writes;
      root_.catalog().Touch();
    });
  } else if (change.kind == kVariable) {
    interp_.Update(change.name);
  } else if (change.kind == kParameter) {
    run(traces.parameter, {added ? "add" : "delete", change.name});
  } else if (change.kind == kBinding) {
    run(added ? traces.bind : traces.unbind, {change.name, std::to_string(change.number)});
  } else if (const auto& scripts = change.kind == kGate ? traces.gate : traces.spectrum;
             scripts.contains(change.action)) {
    run({scripts.at(change.action)}, {change.name});
  }
}

void Shell::ShowCounts() {
  const RunStatus& status = root_.status();
  const RunStatus::Counts before = std::exchange(shown_counts_, status.total);
  if (const bool began = before.runs != status.total.runs;
      began || before.events != status.total.events || shown_.empty()) {
    for (const auto& [counts, suffix] : {std::pair(status.total, ""), std::pair(status.this_run, "ThisRun")}) {
      interp_.SetConstant(fmt::format("Statistics(EventsAnalyzed{})", suffix), std::to_string(counts.events));
      interp_.SetConstant(fmt::format("Statistics(EventsAccepted{})", suffix), std::to_string(counts.accepted));
      interp_.SetConstant(fmt::format("Statistics(EventsRejected{})", suffix),
                          std::to_string(counts.events - counts.accepted));
    }
    interp_.SetConstant("Statistics(RunsAnalyzed)", std::to_string(status.total.runs));
    // Scripts may have written it.
    const uint64_t so_far = ParseCount(interp_.Get("BuffersAnalyzed").value_or("")).value_or(0);
    interp_.Set("BuffersAnalyzed",
                std::to_string(began ? status.this_run.events : so_far + status.total.events - before.events));
    if (began) shown_.erase("RunNumber");
  }
}

void Shell::ShowStatus() {
  const RunStatus& status = root_.status();
  const bool held = std::exchange(holding_, true);
  const std::shared_ptr<void> release(nullptr, [&](void*) {
    holding_ &= held;
    KeepStepping();
  });
  ShowCounts();
  Show("RunTitle", status.title);
  Show("RunNumber", std::to_string(status.number));
  Show("LastSequence", std::to_string(status.triggers));
  Show("OnlineState", status.online_state);
  holding_ &= held;
  KeepStepping();
  Show("RunState", status.analysing ? "1" : "0");
}

// Only a change is written, since scripts wait for writes.
void Shell::Show(const std::string& name, const std::string& value) {
  const auto [shown, added] = shown_.try_emplace(name, value);
  if (added || std::exchange(shown->second, value) != value) interp_.Set(name, value);
}

void Shell::Complain(const std::string& message) {
  if (!batch_) return root_.job().Say(message);
  root_.job().network().Fail({message});
  throw Cancelled();
}

void Shell::AwaitRun() {
  interp_.Eval("update idletasks");  // Background errors wait there.
  CatchUp();
  interp_.RunUntil([&] { return !root_.status().analysing; });
}

}  // namespace muster::spectra
