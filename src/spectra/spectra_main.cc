#include "spectra/spectra.h"

namespace muster::spectra {

int SpectraMain(std::string_view command, Arguments arguments, Tailoring* tailoring) {
  Options options{.tailoring = tailoring};
  JobOptions job_options;
  CommandLine line(std::string(command), "Histograms NSCLDAQ events, driven by SpecTcl's Tcl commands.");
  line.AddList({"SCRIPT", "", "Tcl files that define parameters, spectra and gates"}, options.scripts);
  line.AddList(
      {"--source", "INPUT...", "Event files, folders or globs, or - for standard input; analysed after the scripts"},
      options.sources);
  line.AddFlag("--follow", "The last source is still being written: read on until its run ends", options.follow);
  line.AddList({"--decoder", "NAME...", "skeleton (default), ddas, caen, madc32 or parameters"}, options.decoders);
  line.AddList({"--plugin", "LIB...", "Your own event processors, which run after any --decoder"}, options.plugins);
  line.AddText({"--out", "FILE", "Write every spectrum here at the end, as ASCII"}, options.out);
  line.AddFlag("--batch", "No prompt: exit when the scripts and the analysis are done", options.batch);
  line.AddFlag("--no-rc", "Do not read SpecTclInit.tcl and SpecTclRC.tcl", options.no_rc);
  line.AddCount({"--ring-format", "10|11|12", "The format of the items (default: judged from the data)"}, 10, 12,
                options.ring_format);
  line.BeginGroup("Live spectra");
  line.AddCount({"--http", "PORT", "Serve the displayer and SpecTcl's REST interface; 0 takes a free port"}, 0,
                UINT16_MAX, options.http_port);
  line.AddCount({"--mirror", "PORT", "Serve display memory to SpecTcl's mirror clients"}, 0, UINT16_MAX,
                options.mirror_port);
  line.AddText({"--displayer", "COMMAND", "Start an outside displayer, such as CutiePie"}, options.displayer);
  line.AddText({"--listen", "ADDRESS", "Listen there instead of on loopback; REST is then read-only"},
               options.access.listen);
  if (const char* const token = std::getenv("MUSTER_TOKEN")) options.access.token = token;
  line.AddText({"--token", "TEXT", "Only requests with it may change anything (default: $MUSTER_TOKEN)"},
               options.access.token);
  line.AddFlag("--open", "Any request may change things", options.access.open);
  line.AddFlag("--allow-exec", "Requests may run Tcl, define pseudos and attach pipes", options.access.allow_exec);
  line.AddRepeated(
      {"--root", "DIR", "A folder whose files requests may name; give it for each (default: the working folder)"},
      [&](const std::string& folder) { options.access.roots.push_back(folder); });
  job_options.AddTo(line);
  line.Parse(arguments);
  const bool overrules_threads = tailoring != nullptr && job_options.threads > 1;
  if (tailoring != nullptr) job_options.threads = 1;
  return RunJob("muster", job_options, [&](Job& job) {
    if (overrules_threads) {
      job.Warn(
          "--threads is not heeded, since SpecTcl's event processors keep their state in globals; for more workers, "
          "use "
          "mpirun, where each rank has its own copy");
    }
    RunSpectra(job, options);
  });
}

}  // namespace muster::spectra
