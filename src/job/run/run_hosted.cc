#include "job/run/run_hosted.h"

#include <future>

#include "cluster/transport/launcher.h"

namespace muster {
namespace {

constexpr std::chrono::milliseconds kServeHostEvery{50};

// Keeps what the job says until the host's thread takes it.
class HostConsole final : public Console {
 public:
  explicit HostConsole(const HostCalls& host) : Console(""), host_(host) {}

  void Say(std::string_view text) override {
    constexpr std::string_view kMark = "warning: ";
    const std::scoped_lock lock(held_mutex_);
    if (text.starts_with(kMark)) warnings_.emplace_back(text.substr(kMark.size()));
  }

  void DrawProgress(std::string_view line) override {
    const std::scoped_lock lock(held_mutex_);
    progress_ = line;
  }

  void TellWarnings() {
    std::unique_lock lock(held_mutex_);
    const std::vector<std::string> warnings = std::exchange(warnings_, {});
    lock.unlock();
    if (host_.on_warning) std::ranges::for_each(warnings, host_.on_warning);
  }

  void TellProgress() {
    std::unique_lock lock(held_mutex_);
    const std::string progress = progress_;
    lock.unlock();
    if (host_.on_progress) host_.on_progress(progress);
  }

 private:
  const HostCalls& host_;
  std::mutex held_mutex_;  // Guards the following.
  std::vector<std::string> warnings_;
  std::string progress_;
};

// Threads that are started while this lives inherit the mask. So signals go to the host's own threads, and a write to a
// closed pipe or past the limit on files just fails.
class SignalsBlocked {
 public:
  SignalsBlocked() {
    sigset_t most;
    sigfillset(&most);
    for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGPROF}) sigdelset(&most, fault);
    pthread_sigmask(SIG_BLOCK, &most, &before_);
  }
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

}  // namespace

Outcome RunHosted(const JobOptions& options, const HostCalls& host, FunctionRef<void(Job&)> body) {
  const Recorder::Clock::time_point started = Recorder::Clock::now();
  HostConsole console(host);
  Recorder::Clock::time_point last = started;
  const auto while_joining = [&] {
    if (Recorder::Clock::now() - last < kServeHostEvery) return;
    last = Recorder::Clock::now();
    console.TellProgress();
  };
  const std::unique_ptr<Transport> transport =
      options.is_alone ? std::move(MakeInProcessTransports(1).front()) : JoinLaunchedRanks(while_joining);

  std::optional<SignalsBlocked> blocked(std::in_place);
  Network network(*transport);
  Watch watch(network, console, std::chrono::seconds(options.rank_timeout_s), Watch::Process::kHosts);
  Outcome outcome;
  std::future<std::optional<Failure>> job = std::async(std::launch::async, [&] {
    try {
      outcome = RunBody(network, watch, options, started, body);
    } catch (...) {
      network.FailWithCurrentException();
    }
    return network.Leave();
  });
  blocked.reset();

  std::exception_ptr interruption;
  try {
    while (job.wait_for(kServeHostEvery) != std::future_status::ready) {
      console.TellWarnings();
      console.TellProgress();
    }
  } catch (...) {
    interruption = std::current_exception();
    network.FailHere("the job was interrupted");
  }
  const std::optional<Failure> failure = job.get();
  watch.JobEnded();
  if (!network.abandoned()) transport->Close();
  if (interruption) std::rethrow_exception(interruption);
  console.Say(outcome.summary);
  console.TellWarnings();
  if (failure) throw Error(failure->message, failure->exit_code);
  return outcome;
}

}  // namespace muster
