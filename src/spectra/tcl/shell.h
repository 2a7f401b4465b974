#pragma once

#include <deque>

#include "spectra/tcl/commands.h"

namespace muster::spectra {

// Thrown by `exit`.
struct ExitRequest {
  int code = 0;
};

// The root's interpreter: SpecTcl's commands, globals and traces, and an event loop from which the source is dealt.
class Shell {
 public:
  // In a `batch` job, a failed run or a background error fails the job. Otherwise it is shown. `home` is $SpecTclHome.
  Shell(Root& root, bool batch, const std::string& home, const Strings& init_files);

  Interp& interp() { return scope_.interp; }
  Scope& scope() { return scope_; }
  bool any_run_failed() const { return any_run_failed_; }

  // Does something to the root, and then CatchUp, even if it fails.
  void Perform(FunctionRef<void()> action);

  // Makes it a failure to `vwait` when nothing is left that could end the wait.
  void RefuseEndlessWaits();

  // Lets scripts see what has been done to the root behind their backs: runs traces, and sets globals.
  void CatchUp();

  // Runs the event loop while a run is analysed.
  void AwaitRun();

 private:
  void ReadInitFiles(const Strings& paths);
  void DefineCommands();
  void Tell(const Change& change);
  void KeepStepping();
  void CheckWait();
  void ShowStatus();
  void ShowCounts();
  void Show(const std::string& name, const std::string& value);
  void Complain(const std::string& message);

  Root& root_;
  const bool batch_;
  Interp interp_;
  Scope scope_;
  Interp::Timer step_;
  Interp::Timer watchdog_;
  std::shared_ptr<Announce> listening_;
  Strings awaited_;  // By vwait, the innermost last.
  std::deque<Change> untold_;
  std::vector<std::pair<std::string, std::string>> background_errors_;  // With their errorInfo.
  std::map<std::string, std::string> shown_;
  RunStatus::Counts shown_counts_;
  bool stepping_ = false;
  bool holding_ = false;  // The stream, while the traces of a state change run: they may enter the event loop.
  bool was_analysing_ = false;
  bool seemed_idle_ = false;
  bool noticed_tk_ = false;
  bool any_run_failed_ = false;
};

// Those of that name that exist, each once: in the folder `install` if there is one, in $HOME, and in the working
// folder.
Strings StartUpFiles(const std::string& name, const std::string& install = "");

}  // namespace muster::spectra
