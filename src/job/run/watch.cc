#include "job/run/watch.h"

#include <cstdlib>

#include <fmt/core.h>

#include "storage/output/output_file.h"
#include "storage/output/rollback.h"

namespace muster {
namespace {

using namespace std::chrono_literals;

constexpr auto kLookEvery = 100ms;
constexpr auto kProgressAfter = 300ms;

// The launcher ends the others as soon as one rank exits, so the rank that should speak goes first.
std::chrono::seconds TimeToWindDown(int rank) { return 5s + 2s * std::min(rank, 2); }

}  // namespace

Watch::Watch(Network& network, Console& console, std::chrono::seconds rank_timeout, Process process)
    : network_(network), console_(console), rank_timeout_(rank_timeout) {
  if (process == Process::kOwn) traps_.emplace();
  thread_ = std::thread([this] {
    std::unique_lock lock(mutex_);
    while (!stop_requested_.wait_for(lock, kLookEvery, [&] { return stopping_; })) Look();
  });
}

Watch::OnStop Watch::Exchange(OnStop on_stop) {
  const std::scoped_lock lock(mutex_);
  saves_on_stop_ |= on_stop != nullptr;
  return std::exchange(on_stop_, std::move(on_stop));
}

void Watch::ShowProgress(std::shared_ptr<const Progress> progress) {
  const std::scoped_lock lock(mutex_);
  progress_ = std::move(progress);
}

Watch::~Watch() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  stop_requested_.notify_one();
  thread_.join();
}

void Watch::JobEnded() {
  const std::scoped_lock lock(mutex_);
  job_ended_ = true;
  console_.EndProgress();
}

void Watch::LookForSignal() {
  const std::optional<SignalTraps::Received> signal = SignalTraps::Take();
  if (!signal) return;
  // A scheduler signals every rank, and may do so again; a job that saves ends in its own time.
  if (saves_on_stop_ && signal->is_of_scheduler) return on_stop_ ? on_stop_(signal->name) : void();
  if (job_ended_) std::quick_exit(kExitFailure);
  network_.FailHere(fmt::format("stopped by {}", signal->name));
}

void Watch::Look() {
  if (traps_) LookForSignal();
  if (job_ended_) return;
  const Clock::time_point now = Clock::now();
  if (!network_.cancelled() || !traps_) {
    last_healthy_ = now;
    LookForLostRank();
  }
  if (now - last_healthy_ > TimeToWindDown(network_.rank())) GiveUp();
  if (progress_ && now - start_ > kProgressAfter) {
    const auto total = progress_->total_known ? std::optional(progress_->total.load()) : std::nullopt;
    console_.DrawProgress(ProgressLine(progress_->done, total, std::chrono::duration<double>(now - start_).count()));
  }
}

void Watch::LookForLostRank() {
  const Clock::duration beat = Clock::duration(rank_timeout_) / Liveness::kBeatsOfPatience;
  if (beat == 0s || last_healthy_ - last_beat_ < beat) return;
  last_beat_ = last_healthy_;
  const Liveness::Verdict verdict = network_.Beat();
  if (!verdict.lost) return;
  const std::string here = network_.NameOf(network_.rank());
  const auto seconds = rank_timeout_.count();
  const std::string cause =
      verdict.alone
          ? fmt::format("{} has heard from no other rank for {} s: its network is probably down", here, seconds)
          : fmt::format("{} has not answered {} for {} s: it is stopped or dead, or the network between them is down",
                        network_.NameOf(*verdict.lost), here, seconds);
  network_.Fail({cause + "; --rank-timeout sets the wait"});
  if (!traps_) network_.Abandon();
}

// Some thread is stuck, perhaps in a user's code or on a dead disk, or another rank is.
void Watch::GiveUp() {
  // A rank that has heard the job's failure from rank 0 leaves the telling to it.
  const std::optional<Failure> named = network_.failure();
  if (!named) console_.Say(network_.own_failure().value_or(Failure{}).message);
  if (named && network_.rank() == 0) console_.Say(named->message);
  OutputFile::RemoveAllUnpublished();
  Rollback::UndoAll();
  std::quick_exit(named && named->exit_code == kExitStopped ? kExitStopped : kExitFailure);
}

}  // namespace muster
