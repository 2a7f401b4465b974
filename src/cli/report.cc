#include "cli/commands.h"
#include "job/job.h"
#include "report/profile_file.h"
#include "storage/input/input_file.h"

namespace muster::cli {

int Report(Arguments arguments) {
  std::string path;
  RunFiles files;
  CommandLine line("muster report", "Makes the page of --report, or the trace of --trace, from a saved --profile.");
  line.AddText({"PROFILE", "", "The profile, or - for standard input", true}, path);
  line.AddText({"--out", "FILE", "The HTML page (default: standard output, unless --trace is given)"}, files.report);
  line.AddText({"--trace", "FILE", "A trace for Perfetto"}, files.trace);
  line.Parse(arguments);
  if (files.paths().empty()) files.report = kStandardOutput;

  return RunJob(kProgram, {.threads = 1, .quiet = true}, [&](Job& job) {
    constexpr size_t kLargestMiB = 128;
    const std::string text = job.ReadSmallInput(path, kLargestMiB, "a profile");
    if (!job.is_first_rank()) return;
    const Profile profile = ParseProfile(text, DisplayName(path));
    for (const std::string& output : files.paths()) job.RefuseIfInput(output);
    RunFileWriter writer(files);
    writer.Write(job.main_worker(), profile);
    writer.Publish();
  });
}

}  // namespace muster::cli
