#include "spectra/tcl/prompt.h"

#include <tcl.h>
#include <unistd.h>

namespace muster::spectra {

void RunPrompt(Interp& interp, Job& job) {
  // mpirun gives rank 0 a terminal to write to, but a pipe to read.
  const bool on_terminal = isatty(STDIN_FILENO) != 0 || isatty(STDOUT_FILENO) != 0;
  const auto show = [&](const std::string& text) {
    if (on_terminal) interp.Eval(List({"puts", "-nonewline", text}) + "; flush stdout");
  };
  bool readable = false;
  interp.Define("::muster::readable", [&readable](Words&) { return readable = true, ""; });
  for (std::string command;;) {
    if (command.empty()) show("% ");
    // Off while a command runs, which may enter the event loop itself.
    interp.Eval("fileevent stdin readable ::muster::readable");
    interp.RunUntil([&] { return std::exchange(readable, false); });
    const Strings read =
        SplitList(interp.Eval("fileevent stdin readable {}; expr {[catch {gets stdin} ::muster::line] ? {{} 1} : [list "
                              "$::muster::line [eof stdin]]}"));
    const bool ended = read[1] == "1";
    command += read[0] + '\n';
    if (!ended && Tcl_CommandComplete(command.c_str()) == 0) continue;
    try {
      if (const std::string result = interp.Eval(std::exchange(command, {})); !result.empty()) show(result + '\n');
    } catch (const Error& error) {
      job.Say(error.what());
    }
    if (ended) return show("\n");
  }
}

}  // namespace muster::spectra
