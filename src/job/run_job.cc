// A job's life, from joining the ranks to the exit code.
#include <fcntl.h>
#include <unistd.h>

#include <fmt/core.h>

#include "base/units.h"
#include "cluster/collectives.h"
#include "cluster/transport/launcher.h"
#include "exec/checkpoint.h"
#include "job/deadline.h"
#include "job/gather_profile.h"
#include "job/job.h"
#include "job/summary.h"
#include "job/watch.h"
#include "storage/descriptor.h"

namespace muster {
namespace {

// Below this, a thread's fixed buffers would outweigh its share of the budget.
constexpr uint64_t kLeastMemoryPerThread = 256 * kKiB;

constexpr std::chrono::seconds kClosingTimeAfterFailure{5};

// A closed standard stream must not lend its number to a file. Opened the wrong way round, using it still fails.
void ReserveStandardStreams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

// Runs `action` between joining the other ranks and leaving them, and turns the job's failure into an exit code.
// Rank 0 says what `action` returned, or else the failure.
int AmongRanks(std::string_view program, uint64_t rank_timeout_s, FunctionRef<std::string(Network&, Watch&)> action) {
  ReserveStandardStreams();
  Console console(program);
  std::unique_ptr<Transport> transport;
  // Starting and closing MPI take longer than an answer does, and the more so on many ranks.
  const std::chrono::seconds meeting_time(IsLaunched() && rank_timeout_s > 0 ? 10 + 5 * rank_timeout_s : 0);
  try {
    const Deadline deadline(
        console, meeting_time,
        {fmt::format("not every rank had started MPI after {} s; --rank-timeout sets the wait", meeting_time.count())});
    transport = JoinLaunchedRanks();
  } catch (const Error& error) {
    console.Say(error.what());
    return error.exit_code();
  }
  Network network(*transport);
  Watch watch(network, console, std::chrono::seconds(rank_timeout_s));
  std::string closing_words;
  try {
    closing_words = action(network, watch);
  } catch (...) {
    network.FailWithCurrentException();
  }
  const std::optional<Failure> failure = network.Leave();
  watch.JobEnded();
  // Before Close: once any rank has exited, the launcher may kill this one.
  if (network.rank() == 0) console.Say(failure ? failure->message : closing_words);
  // A failure has been told by now, and may be the very reason that MPI cannot close.
  const Deadline deadline =
      failure
          ? Deadline(console, kClosingTimeAfterFailure, {"", failure->exit_code})
          : Deadline(console, meeting_time, {"a rank stopped answering as MPI was closed; the outputs are complete"});
  transport->Close();
  return failure ? failure->exit_code : 0;
}

std::unique_ptr<Checkpoint> OpenCheckpoint(Runtime runtime, const JobOptions& options, Console& console) {
  constexpr double kUsualInterval = 30;
  return std::make_unique<Checkpoint>(
      runtime, Checkpoint::Options{options.checkpoint,
                                   options.checkpoint_every_s > 0 ? options.checkpoint_every_s : kUsualInterval,
                                   options.BearingOnResult(),
                                   [&console](const std::string& line) { console.Say("warning: " + line); }});
}

// Returns the closing summary, on rank 0.
std::string RunBody(Network& network, Watch& watch, const JobOptions& options, Recorder::Clock::time_point started,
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
  if (!options.run_files.paths().empty()) memory.emplace(cluster.origin());

  for (const std::string& warning : StartWarnings(cluster)) job.Warn(warning);
  if (job.is_first_rank() && !options.quiet) watch.ShowProgress(cluster.progress());
  body(job);
  if (checkpoint) {
    checkpoint->committer().Close();
    if (const std::optional<std::string> note = checkpoint->DescribeTakenOver()) job.Note(*note);
  }

  Profile profile = GatherProfile(job, memory ? &*memory : nullptr);
  profile.startup_s = std::chrono::duration<double>(cluster.origin() - started).count();
  run_files.Write(job.main_worker(), profile);
  job.PublishOutputs();
  run_files.Publish();
  if (checkpoint) job.RemoveCheckpoint();
  return job.is_first_rank() ? Summary(job, profile) : "";
}

}  // namespace

int RunJob(std::string_view program, const JobOptions& options, FunctionRef<void(Job&)> body) {
  const Recorder::Clock::time_point started = Recorder::Clock::now();
  return AmongRanks(program, options.rank_timeout_s,
                    [&](Network& network, Watch& watch) { return RunBody(network, watch, options, started, body); });
}

int EndWithoutJob(std::string_view program, const Error& error) {
  if (error.exit_code() == 0) {
    if (IsSpareCopy() || WriteAll(STDOUT_FILENO, error.what())) return 0;
    if (errno != EPIPE) Console(program).Say(SystemError("cannot write", "standard output").what());
    return kExitFailure;
  }
  return AmongRanks(program, JobOptions().rank_timeout_s, [&](Network&, Watch&) -> std::string { throw error; });
}

}  // namespace muster
