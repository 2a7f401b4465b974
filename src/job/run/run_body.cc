#include "job/run/run_body.h"

#include <fmt/core.h>

#include "base/units.h"
#include "cluster/collectives.h"
#include "exec/checkpoint.h"
#include "job/gather_profile.h"
#include "job/summary.h"

namespace muster {
namespace {

// Below this, a thread's fixed buffers would outweigh its share of the budget.
constexpr uint64_t kLeastMemoryPerThread = 256 * kKiB;

std::unique_ptr<Checkpoint> OpenCheckpoint(Runtime runtime, const JobOptions& options, Console& console) {
  constexpr double kUsualInterval = 30;
  return std::make_unique<Checkpoint>(
      runtime, Checkpoint::Options{options.checkpoint,
                                   options.checkpoint_every_s > 0 ? options.checkpoint_every_s : kUsualInterval,
                                   options.BearingOnResult(),
                                   [&console](const std::string& line) { console.Say("warning: " + line); }});
}

}  // namespace

Outcome RunBody(Network& network, Watch& watch, const JobOptions& options, Recorder::Clock::time_point started,
                FunctionRef<void(Job&)> body) {
  if (options.memory > 0 && options.memory / kLeastMemoryPerThread < options.threads) {
    throw UsageError(fmt::format("{} threads need at least --memory {}", options.threads,
                                 FormatSizeOption(options.threads * kLeastMemoryPerThread)));
  }
  if (options.checkpoint.empty() && options.checkpoint_every_s > 0)
    throw UsageError("--checkpoint-every needs --checkpoint DIR");
  const bool saves = !options.checkpoint.empty() && options.can_resume;
  const Watch::StopHandler too_early(
      watch, !saves ? Watch::OnStop() : [&](std::string_view signal) {
        network.Fail({fmt::format("stopped by {}, before there was anything new to save", signal), kExitStopped});
      });
  Cluster cluster(network, {.threads = static_cast<int>(options.threads), .memory = options.memory});
  const std::string common = options.Common();
  if (const std::string first = Broadcast(network, cluster.worker(0), common); first != common) {
    throw UsageError(fmt::format("rank {} has other options than rank 0: {} against {}", network.rank(),
                                 Excerpt(common), Excerpt(first)));
  }
  const std::unique_ptr<SpillStore> spill = OpenSpillStore(options.spill);
  InputDrain drain(cluster);
  const std::unique_ptr<Checkpoint> checkpoint =
      saves ? OpenCheckpoint({cluster, *spill}, options, watch.console()) : nullptr;
  const Watch::StopHandler saving(
      watch, !saves ? Watch::OnStop() : [&](std::string_view signal) { checkpoint->committer().Stop(signal); });
  Job job({cluster, *spill}, options, watch.console(), &drain, checkpoint.get());
  if (!options.checkpoint.empty() && !saves)
    job.Warn("this kind of job saves no progress, so --checkpoint does nothing");
  RunFileWriter run_files(job.is_first_rank() ? options.run_files : RunFiles());
  std::optional<MemoryTrace> memory;
  if (options.wants_profile()) memory.emplace(cluster.origin());

  for (const std::string& warning : StartWarnings(cluster)) job.Warn(warning);
  if (job.is_first_rank() && !options.quiet) watch.ShowProgress(cluster.progress());
  body(job);
  if (checkpoint) {
    Barrier(network, cluster.worker(0));  // Rank 0 may be waiting for a last commit, in which all take part.
    checkpoint->committer().Close();
    if (const std::optional<std::string> note = checkpoint->DescribeTakenOver()) job.Note(*note);
  }

  Outcome outcome;
  for (arrow::TableBuilder& table : job.tables()) outcome.tables.push_back(table.Finish(job.main_worker()));
  Profile& profile = outcome.profile = GatherProfile(job, memory ? &*memory : nullptr);
  profile.startup_s = std::chrono::duration<double>(cluster.origin() - started).count();
  run_files.Write(job.main_worker(), profile);
  job.PublishOutputs();
  run_files.Publish();
  if (checkpoint) job.RemoveCheckpoint();
  if (job.is_first_rank()) outcome.summary = Summary(job, profile);
  return outcome;
}

}  // namespace muster
