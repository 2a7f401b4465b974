#include "spectra/spectra.h"

#include "cli/commands.h"

namespace muster::cli {

int Spectra(Arguments arguments) {
  spectra::Options options;
  JobOptions job_options;
  CommandLine line("muster spectra", "Histograms NSCLDAQ events, driven by SpecTcl's Tcl commands.");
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
  job_options.AddTo(line);
  line.Parse(arguments);
  return RunJob(kProgram, job_options, [&](Job& job) { spectra::RunSpectra(job, options); });
}

}  // namespace muster::cli
