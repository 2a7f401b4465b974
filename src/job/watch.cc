#include "job/watch.h"

#include <csignal>
#include <cstdlib>

#include <fmt/core.h>

#include "storage/output_file.h"

namespace muster {
namespace {

using namespace std::chrono_literals;

constexpr auto kLookEvery = 100ms;
constexpr auto kProgressAfter = 300ms;
constexpr auto kTimeToWindDown = 5s;

std::atomic<int> received_signal = 0;

void Handle(int signal, void (*handler)(int)) {
  struct sigaction action{};
  sigaction(signal, nullptr, &action);
  if (action.sa_handler == SIG_IGN) return;  // As under nohup.
  action = {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigaction(signal, &action, nullptr);
}

std::string_view SignalName(int signal) {
  switch (signal) {
    case SIGINT: return "SIGINT";
    case SIGTERM: return "SIGTERM";
    case SIGUSR1: return "SIGUSR1";
    case SIGUSR2: return "SIGUSR2";
    case SIGXCPU: return "SIGXCPU";
    default: return "SIGHUP";
  }
}

bool HasDefaultAction(int signal) {
  struct sigaction action{};
  return sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_DFL;
}

}  // namespace

Watch::Watch(Network& network, Console& console) : network_(network), console_(console) {
  const auto note = [](int received) { received_signal = received; };
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) Handle(signal, note);
  // Schedulers end jobs with these too, but a user's program may have its own use for them.
  for (const int signal : {SIGUSR1, SIGUSR2, SIGXCPU}) {
    if (HasDefaultAction(signal)) Handle(signal, note);
  }
  // With these ignored the write fails instead, and the job cleans up after itself.
  for (const int signal : {SIGPIPE, SIGXFSZ}) Handle(signal, SIG_IGN);
  thread_ = std::thread([this] {
    std::unique_lock lock(mutex_);
    while (!stop_requested_.wait_for(lock, kLookEvery, [&] { return stopping_; })) Look();
  });
}

void Watch::ShowProgress(std::shared_ptr<const Progress> progress) {
  const std::scoped_lock lock(mutex_);
  progress_ = std::move(progress);
}

void Watch::Stop() {
  if (!thread_.joinable()) return;
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  stop_requested_.notify_one();
  thread_.join();
  console_.EndProgress();
}

void Watch::Look() {
  if (const int signal = received_signal.exchange(0)) network_.Fail({fmt::format("stopped by {}", SignalName(signal))});
  const Clock::time_point now = Clock::now();
  if (!network_.cancelled()) last_healthy_ = now;
  if (now - last_healthy_ > kTimeToWindDown) GiveUp();
  if (progress_ && now - start_ > kProgressAfter) {
    const auto total = progress_->total_known ? std::optional(progress_->total.load()) : std::nullopt;
    console_.DrawProgress(ProgressLine(progress_->done, total, std::chrono::duration<double>(now - start_).count()));
  }
}

// Some thread is stuck, perhaps in a user's code or on a dead disk, or another rank is.
void Watch::GiveUp() {
  const std::optional<Failure> failure = network_.failure();
  if (!failure) {
    console_.Say(fmt::format("rank {} has failed, and rank 0 does not answer", network_.rank()));
  } else if (network_.rank() == 0) {
    console_.Say(failure->message);
  }
  OutputFile::RemoveAllUnpublished();
  std::quick_exit(kExitFailure);
}

}  // namespace muster
