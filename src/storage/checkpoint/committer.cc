#include "storage/checkpoint/committer.h"

#include <fmt/core.h>

namespace muster {
namespace {

constexpr size_t kCheckpointsKept = 2;

// Rows that no step needs any more should go before the kernel has written them out.
constexpr std::chrono::seconds kSweepEvery{1};

std::set<std::string> NamesIn(const Manifest& manifest) {
  std::set<std::string> names;
  for (const SavedFile* file : manifest.Files()) names.insert(file->name);
  return names;
}

}  // namespace

Committer::Committer(Network& network, Options options)
    : network_(network),
      options_(std::move(options)),
      next_due_(Clock::now() + options_.interval),
      channel_(network, [this](int, Buffer message) { return OnMessage(std::move(message)); }) {
  if (network.rank() != 0) thread_ = std::thread([this] { Follow(); });
}

void Committer::Open(const CheckpointFolder& folder, std::string build, uint64_t run,
                     const std::optional<std::pair<uint64_t, Manifest>>& newest) {
  folder_ = &folder;
  build_ = std::move(build);
  run_ = run;
  if (const std::vector<uint64_t> numbers = folder.ListManifests(); !numbers.empty()) next_number_ = numbers[0] + 1;
  if (newest) committed_.emplace_back(NamesIn(newest->second)).insert(CheckpointFolder::NameOfManifest(newest->first));
  thread_ = std::thread([this] { Lead(); });
}

void Committer::Close() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  if (thread_.joinable()) thread_.join();
}

void Committer::NoteWritten(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  unsynced_.insert(name);
}

void Committer::set_can_cut(bool can) {
  const std::scoped_lock lock(mutex_);
  can_cut_ = can;
  if (stopping_) changed_.notify_all();
}

bool Committer::Post(Manifest state) {
  const std::scoped_lock lock(mutex_);
  if (given_up_) return stopping_;
  posted_ = std::make_shared<const Manifest>(std::move(state));
  uncommitted_ = unswept_ = true;
  if (!due()) return false;
  urgent_ = true;
  next_due_ = Clock::now() + options_.interval;
  can_cut_ &= !stopping_;
  changed_.notify_all();
  return stopping_;
}

void Committer::WaitForCommit() {
  std::unique_lock lock(mutex_);
  while (!changed_.wait_for(lock, std::chrono::milliseconds(100),
                            [&] { return given_up_ || !(uncommitted_ || committing_); }))
    network_.ThrowIfCancelled();
}

void Committer::Stop(std::string_view signal) { Send(0, Kind::kStop, signal); }

void Committer::GiveUp(std::string_view cause) {
  if (!given_up_.exchange(true)) Send(0, Kind::kGiveUp, cause);
}

void Committer::Send(int to, Kind kind, std::string_view text) {
  Buffer message(text);
  message.Put(kind);
  channel_.Send(to, std::move(message));
}

int Committer::OnMessage(Buffer message) {
  const auto kind = message.Pop<Kind>();
  const std::scoped_lock lock(mutex_);
  switch (kind) {
    case Kind::kSync: asked_to_sync_ = true; break;
    case Kind::kSynced: ++synced_ranks_; break;
    case Kind::kStop:
      if (!stopping_.exchange(true)) signal_ = message.view();
      break;
    case Kind::kGiveUp:
      given_up_ = true;
      if (fault_.empty()) fault_ = message.view();
  }
  changed_.notify_all();
  return Network::kNoThread;
}

void Committer::Follow() {
  for (;; Send(0, Kind::kSynced)) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return closing_ || asked_to_sync_; });
    if (closing_) return;
    asked_to_sync_ = false;
    lock.unlock();
    SyncOwnFiles();
  }
}

void Committer::Lead() {
  bool warned = false;
  for (std::unique_lock lock(mutex_);; lock.lock()) {
    if (std::exchange(committing_, false)) changed_.notify_all();
    const auto has_new_fault = [&] { return !warned && !fault_.empty(); };
    const auto must_stop = [&] { return stopping_ && (warned || (!can_cut_ && !given_up_)); };
    changed_.wait_for(lock, kSweepEvery, [&] { return closing_ || urgent_ || has_new_fault() || must_stop(); });
    const std::string fault = has_new_fault() ? fault_ : "";
    const bool closes = closing_;
    const bool stops = must_stop();
    const bool commits = uncommitted_ && !given_up_ && (urgent_ || due());
    const bool sweeps = std::exchange(unswept_, false) || commits;
    const std::shared_ptr<const Manifest> posted = given_up_ ? nullptr : posted_;
    uncommitted_ &= !commits;
    committing_ = commits;
    urgent_ = false;
    lock.unlock();

    if (!fault.empty()) {
      warned = true;
      for (int rank = 1; rank < network_.ranks(); ++rank) Send(rank, Kind::kGiveUp, fault);
      options_.warn(fault + "; the job goes on, but saves no more checkpoints");
    }
    if (closes) return;
    if (commits) Commit(*posted);
    if (sweeps || !fault.empty()) Sweep(posted.get());
    if (stops && given_up_ == warned) return EndJob();  // Or else a new fault has yet to be told.
  }
}

void Committer::Commit(const Manifest& state) {
  for (int rank = 1; rank < network_.ranks(); ++rank) Send(rank, Kind::kSync);
  SyncOwnFiles();
  {
    // A rank's fault comes before its answer.
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return closing_ || synced_ranks_ == network_.ranks() - 1; });
    if (std::exchange(synced_ranks_, 0) < network_.ranks() - 1 || given_up_) return;
  }
  try {
    folder_->WriteManifest(next_number_, state.Serialise(build_));
  } catch (const Error& error) {
    return GiveUp(error.what());
  }
  committed_.emplace_back(NamesIn(state)).insert(CheckpointFolder::NameOfManifest(next_number_++));
  if (committed_.size() > kCheckpointsKept) committed_.pop_front();
}

void Committer::SyncOwnFiles() {
  std::unique_lock lock(mutex_);
  const std::set<std::string> names = std::exchange(unsynced_, {});
  lock.unlock();
  try {
    for (const std::string& name : names) SyncToDisk(options_.path + '/' + name);
  } catch (const Error& error) {
    GiveUp(error.what());
  }
}

// Without a state, no later run will need what this one is writing.
void Committer::Sweep(const Manifest* posted) {
  std::set<std::string> kept = posted != nullptr ? NamesIn(*posted) : std::set<std::string>();
  if (posted != nullptr) kept.insert(CheckpointFolder::NameOfHistory(run_));
  for (const std::set<std::string>& names : committed_) kept.insert(names.begin(), names.end());
  folder_->Sweep(kept, run_, posted != nullptr ? posted->finished_steps : first_read_step_.load());
}

// A script that requeues a job on kExitStopped would do so for ever, if the job could not save.
void Committer::EndJob() {
  if (given_up_) return network_.Fail({fmt::format("stopped by {}, and could not save its progress", signal_)});
  network_.Fail({committed_.empty() ? fmt::format("stopped by {}, before there was anything to save", signal_)
                                    : fmt::format("stopped by {}; the same command goes on from the checkpoint in {}",
                                                  signal_, options_.name),
                 kExitStopped});
}

}  // namespace muster
