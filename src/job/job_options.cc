#include "job/job_options.h"

#include "base/units.h"
#include "cluster/transport/launcher.h"

namespace muster {

void JobOptions::AddTo(CommandLine& line) {
  line.RecordOptions(common, {"--threads", "--memory", "--spill", "--places", "--token", "--quiet"});
  line.BeginGroup("Options of every job");
  line.AddCount({"--threads", "N", "Workers in each rank (default: its share of the CPUs)"}, 1, 4096, threads);
  line.AddSize({"--memory", "SIZE", "Budget of each rank, like 64M or 2G (default: half its share)"}, kMiB, memory);
  line.AddText({"--spill", "DIR|memcached://HOST:PORT,...",
                "Where data beyond the budget goes (default: $SLURM_TMPDIR, $TMPDIR, /var/tmp)"},
               spill);
  line.AddSize({"--split-size", "SIZE", "Bytes of input dealt at a time (default: up to 8M)"}, 1, split_bytes);
  line.AddFlag("--local-inputs", "No shared file system: each rank reads the files that it can see", local_inputs);
  line.AddChoice(
      {"--on-error", "fail|skip", "A record with a bad value ends the job (default), or is counted and skipped"},
      on_error);
  line.AddCount({"--rank-timeout", "SECONDS", "End the job if a rank is silent this long; 0 never does (default: 60)"},
                0, 1'000'000, rank_timeout_s);
  // Not a variable of the environment, which the ranks of a later mpirun would inherit.
  line.AddFlag("--no-launcher", "Run alone, even with the variables of mpirun or srun set", ForgetLaunch);
  line.AddText({"--profile", "FILE", "Write where the time went, as JSON"}, run_files.profile);
  line.AddText({"--report", "FILE", "The same as one HTML page"}, run_files.report);
  line.AddText({"--trace", "FILE", "The same as a trace for Perfetto"}, run_files.trace);
  line.AddFlag("--quiet", "No progress or summary", quiet);
}

void JobOptions::AddEncodingTo(CommandLine& line) {
  line.AddText({"--encoding", "NAME", "Of the inputs' text, such as WINDOWS-1252 or UTF-16 (default: UTF-8)"},
               encoding);
}

void JobOptions::AddRecordsTo(CommandLine& line) {
  line.Add({"--records", "KEY", "A JSON wrapper's array of records; . if there is no wrapper (default: found)"},
           [this](const std::string& path) { records = ParseJsonPath(path); });
}

}  // namespace muster
