#include "cli/commands.h"
#include "spectra/events/event_census.h"

namespace muster::cli {

int Events(Arguments arguments) {
  std::vector<std::string> inputs;
  uint64_t ring_format = 0;
  bool json = false;
  JobOptions job_options;
  CommandLine line("muster events", "Summarises NSCLDAQ event files: their runs, items, sources and scalers.");
  line.AddList({"INPUT", "", "Event files, folders or globs, or - for standard input; gzip and zstd too", true},
               inputs);
  line.AddCount({"--ring-format", "10|11|12", "The format of the items (default: judged from the data)"}, 10, 12,
                ring_format);
  line.AddFlag("--json", "Print JSON instead of tables", json);
  job_options.AddTo(line);
  line.Parse(arguments);
  job_options.can_resume = false;
  return RunJob(kProgram, job_options, [&](Job& job) {
    const spectra::EventCensus census =
        TakeCensus(job, spectra::ListEventInputs(job, inputs, static_cast<int>(ring_format)));
    if (!job.is_first_rank()) return;
    job.CreateOutput(std::string(kStandardOutput))
        .Write(job.main_worker(), json ? CensusJson(census) : CensusText(census));
  });
}

}  // namespace muster::cli
