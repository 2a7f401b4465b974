#include "job/job_options.h"

#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include "base/units.h"
#include "cluster/transport/launcher.h"

namespace muster {
namespace {

constexpr std::array kOwnToRank = {"--threads", "--memory", "--spill", "--places", "--token", "--quiet"};

// A query is checked by its text, and an output by its format.
constexpr std::array kFreeAtResume = {
    "--split-size", "--rank-timeout", "--no-launcher", "--checkpoint", "--checkpoint-every",
    "--profile",    "--report",       "--trace",       "--out",        "--file",
    "QUERY",        "--http",         "--mirror"};

}  // namespace

std::string JobOptions::Common() const {
  std::string text;
  for (const auto& [name, value] : given) {
    if (name.starts_with('-') && std::ranges::count(kOwnToRank, name) == 0)
      text += fmt::format("{}{} {}", text.empty() ? "" : " ", name, value);
  }
  return text;
}

CommandLine::Given JobOptions::BearingOnResult() const {
  CommandLine::Given bearing = given;
  std::erase_if(bearing, [&](const auto& option) {
    const auto& [name, value] = option;
    const bool own_folders = local_inputs && name == "INPUT";
    return own_folders || std::ranges::count(kOwnToRank, name) + std::ranges::count(kFreeAtResume, name) > 0;
  });
  return bearing;
}

void JobOptions::AddTo(CommandLine& line) {
  line.Record(given);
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
  line.AddFlag("--no-launcher", "Run alone, even with the variables of mpirun or srun set", [this] {
    is_alone = true;
    if (!is_hosted) ForgetLaunch();
  });
  line.AddText({"--checkpoint", "DIR", "Save progress there, and go on from what is there"}, checkpoint);
  line.Add({"--checkpoint-every", "SECONDS", "How often to save (default: 30)"}, [this](const std::string& text) {
    if (!absl::SimpleAtod(text, &checkpoint_every_s) || !(checkpoint_every_s > 0 && checkpoint_every_s <= 1e6))
      throw UsageError("--checkpoint-every takes seconds, like 60 or 0.5, up to 1000000, not " + Excerpt(text));
  });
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
