// The life of a job that has the process to itself, from joining the ranks to the exit code.
#include <fcntl.h>
#include <unistd.h>

#include <fmt/core.h>

#include "cluster/transport/launcher.h"
#include "job/run/deadline.h"
#include "job/run/run_body.h"
#include "storage/descriptor.h"

namespace muster {
namespace {

constexpr std::chrono::seconds kClosingTimeAfterFailure{5};

// A closed standard stream must not lend its number to a file. Opened the wrong way round, using it still fails.
std::vector<Descriptor> ReserveStandardStreams() {
  std::vector<Descriptor> reserved;
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0)
      reserved.emplace_back(open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY));
  }
  return reserved;
}

// Runs `action` between joining the other ranks and leaving them, and turns the job's failure into an exit code.
// Rank 0 says what `action` returned, or else the failure.
int AmongRanks(std::string_view program, uint64_t rank_timeout_s, MoreJobs more,
               FunctionRef<std::string(Network&, Watch&)> action) {
  const std::vector<Descriptor> reserved = ReserveStandardStreams();
  Console console(program);
  std::unique_ptr<Transport> transport;
  // Starting and closing MPI take longer than an answer does, and the more so on many ranks.
  const std::chrono::seconds meeting_time(IsLaunched() && rank_timeout_s > 0 ? 10 + 5 * rank_timeout_s : 0);
  try {
    const Deadline deadline(
        console, PlaceInMpi() ? std::chrono::seconds(0) : meeting_time,
        {fmt::format("not every rank had started MPI after {} s; --rank-timeout sets the wait", meeting_time.count())});
    transport = JoinLaunchedRanks([] {});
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
  if (more == MoreJobs::kNo) EndMpi();
  return failure ? failure->exit_code : 0;
}

}  // namespace

int RunJob(std::string_view program, const JobOptions& options, FunctionRef<void(Job&)> body, MoreJobs more) {
  const Recorder::Clock::time_point started = Recorder::Clock::now();
  return AmongRanks(program, options.rank_timeout_s, more, [&](Network& network, Watch& watch) {
    return RunBody(network, watch, options, started, body).summary;
  });
}

int EndWithoutJob(std::string_view program, const Error& error, MoreJobs more) {
  if (error.exit_code() == 0) {
    if (IsSpareCopy() || WriteAll(STDOUT_FILENO, error.what())) return 0;
    if (errno != EPIPE) Console(program).Say(SystemError("cannot write", "standard output").what());
    return kExitFailure;
  }
  return AmongRanks(program, JobOptions().rank_timeout_s, more, [&](Network&, Watch&) -> std::string { throw error; });
}

}  // namespace muster
