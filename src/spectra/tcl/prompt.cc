#include "spectra/tcl/prompt.h"

#include <poll.h>
#include <tcl.h>
#include <unistd.h>

namespace muster::spectra {

void RunPrompt(Interp& interp, Job& job) {
  // mpirun gives rank 0 a terminal to write to, but a pipe to read.
  const bool on_terminal = isatty(STDIN_FILENO) != 0 || isatty(STDOUT_FILENO) != 0;
  const auto show = [&](const std::string& text) {
    if (on_terminal) interp.Eval(List({"puts", "-nonewline", text}) + "; flush stdout");
  };
  constexpr int kPromptAfterMs = 100;
  std::string prompted;
  bool readable = false;
  interp.Define("::muster::readable", [&readable](Words&) { return readable = true, ""; });
  for (std::string command;;) {
    // Nobody is typing if there is input already.
    pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
    if (on_terminal && command.empty() && poll(&input, 1, prompted.empty() ? kPromptAfterMs : 0) == 0)
      show(prompted = "% ");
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
    if (ended) return show(prompted.empty() ? "" : "\n");
  }
}

}  // namespace muster::spectra
