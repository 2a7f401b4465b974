#include "planning/scale.h"

#include <filesystem>

#include "cli/commands.h"

namespace muster::cli {

int Scale(Arguments arguments) {
  planning::ScaleOptions options;
  CommandLine line("muster scale",
                   "Times a job on several numbers of workers, and checks that its output stays the same:\n"
                   "  muster scale --workers 1,2,4 -- tweets big.json --places sal.json\n"
                   "After -- comes a muster command, or a program built on the library.");
  line.AddCounts({"--workers", "N,...", "Threads in each rank (default: 1)"}, 4096, options.threads);
  line.AddCounts({"--ranks", "N,...", "Also on these numbers of ranks, each with every number of threads"}, 1'000'000,
                 options.ranks);
  line.AddCount({"--repeat", "R", "Timed runs of each layout (default: 5)"}, 1, 1000, options.repeats);
  line.AddText({"--launcher", "COMMAND", "Starts the ranks, given -n N (default: mpirun)"}, options.launcher);
  line.AddFlag("--json", "Print JSON instead of a table", options.json);
  line.AddText({"--report", "FILE", "Also write an HTML page with the curves"}, options.report);
  line.AddFlag("--quiet", "No progress", options.quiet);
  const auto divider = std::ranges::find(arguments, std::string_view("--"));
  line.Parse({arguments.begin(), divider});

  if (arguments.end() - divider < 2) throw UsageError("give the job after --; see muster scale --help");
  if (options.threads.empty() && options.ranks.empty())
    throw UsageError("give --workers or --ranks; see muster scale --help");
  if (options.threads.empty()) options.threads = {1};
  options.job.assign(divider + 1, arguments.end());
  if (options.job[0] == kProgram) options.job.erase(options.job.begin());
  if (options.job.empty() || IsCommand(options.job[0]))
    options.job.insert(options.job.begin(), std::filesystem::read_symlink("/proc/self/exe"));
  for (auto word = options.job.begin(); word != options.job.end() && *word != "--"; ++word) {
    const std::string name = word->substr(0, word->find('='));
    if (name == "--threads" || name == "--profile")
      throw UsageError("muster scale gives the job its " + name + " itself");
  }
  return RunJob(kProgram, {.threads = 1, .quiet = true}, [&](Job& job) { planning::StudyScaling(job, options); });
}

}  // namespace muster::cli
