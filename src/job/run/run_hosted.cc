#include "job/run/run_hosted.h"

#include <fmt/core.h>

#include "cluster/transport/launcher.h"

namespace muster {
namespace {

constexpr std::chrono::milliseconds kServeHostEvery{50};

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

// Later, ranks may be hours apart for good reasons, and one that has ended is missed at once.
std::unique_ptr<Transport> JoinRanks(HostThread& host) {
  constexpr std::chrono::seconds kWarnAfter{10};
  static std::atomic<bool> is_first = true;
  const Recorder::Clock::time_point started = Recorder::Clock::now();
  Recorder::Clock::time_point last = started;
  std::unique_ptr<Transport> transport = JoinLaunchedRanks([&] {
    if (Recorder::Clock::now() - last < kServeHostEvery) return;
    last = Recorder::Clock::now();
    if (last - started > kWarnAfter && is_first.exchange(false)) {
      host.Say(fmt::format(
          "warning: rank {} is waiting for the others to begin the same job; for a job of its own, give --no-launcher",
          FindPlace().rank));
    }
    host.TellWarnings();
    host.TellProgress();
  });
  is_first = false;
  return transport;
}

}  // namespace

void HostThread::Say(std::string_view text) {
  constexpr std::string_view kMark = "warning: ";
  const std::scoped_lock lock(held_mutex_);
  if (text.starts_with(kMark)) warnings_.emplace_back(text.substr(kMark.size()));
}

void HostThread::DrawProgress(std::string_view line) {
  const std::scoped_lock lock(held_mutex_);
  progress_ = line;
}

void HostThread::Call(FunctionRef<void()> action) {
  std::unique_lock lock(held_mutex_);
  action_ = std::packaged_task<void()>(action);
  std::future<void> done = action_.get_future();
  changed_.notify_one();
  lock.unlock();
  done.get();
}

void HostThread::EndJob() {
  const std::scoped_lock lock(held_mutex_);
  ended_ = true;
  changed_.notify_one();
}

bool HostThread::Serve() {
  const auto end = std::chrono::steady_clock::now() + kServeHostEvery;
  std::unique_lock lock(held_mutex_);
  while (std::chrono::steady_clock::now() < end &&
         changed_.wait_until(lock, end, [&] { return ended_ || action_.valid(); })) {
    if (ended_) return false;
    std::packaged_task<void()> action = std::move(action_);
    lock.unlock();
    action();
    lock.lock();
  }
  return true;
}

void HostThread::TellWarnings() {
  std::unique_lock lock(held_mutex_);
  const std::vector<std::string> warnings = std::exchange(warnings_, {});
  lock.unlock();
  if (calls_.on_warning) std::ranges::for_each(warnings, calls_.on_warning);
}

void HostThread::TellProgress() {
  std::unique_lock lock(held_mutex_);
  const std::string progress = progress_;
  lock.unlock();
  if (calls_.on_progress) calls_.on_progress(progress);
}

Outcome RunHosted(const JobOptions& options, HostThread& host, FunctionRef<void(Job&)> body) {
  const Recorder::Clock::time_point started = Recorder::Clock::now();
  const std::unique_ptr<Transport> transport =
      options.is_alone ? std::move(MakeInProcessTransports(1).front()) : JoinRanks(host);

  std::optional<SignalsBlocked> blocked(std::in_place);
  Network network(*transport);
  Watch watch(network, host, std::chrono::seconds(options.rank_timeout_s), Watch::Process::kHosts);
  Outcome outcome;
  std::optional<Failure> failure;
  std::thread job([&] {
    try {
      outcome = RunBody(network, watch, options, started, body);
    } catch (...) {
      network.FailWithCurrentException();
    }
    failure = network.Leave();
    host.EndJob();
  });
  blocked.reset();

  std::exception_ptr interruption;
  while (host.Serve()) {
    if (interruption) continue;
    try {
      host.TellWarnings();
      host.TellProgress();
    } catch (...) {
      interruption = std::current_exception();
      network.FailHere("the job was interrupted");
    }
  }
  job.join();
  watch.JobEnded();
  if (!network.abandoned()) transport->Close();
  if (interruption) std::rethrow_exception(interruption);
  host.Say(outcome.summary);
  host.TellWarnings();
  if (failure) throw Error(failure->message, failure->exit_code);
  return outcome;
}

}  // namespace muster
