#pragma once

#include <functional>

#include "cluster/transport/network.h"
#include "storage/checkpoint/checkpoint_folder.h"
#include "storage/checkpoint/manifest.h"

namespace muster {

// Turns the states that a job posts into checkpoints, on a thread of each rank, so that no worker waits for the disk:
// every rank syncs its files, and then rank 0 writes the manifest. The two newest checkpoints are kept. Thread-safe.
class Committer {
 public:
  using Clock = std::chrono::steady_clock;

  struct Options {
    std::string path;  // Of the folder.
    std::string name;  // Likewise, for messages.
    Clock::duration interval;
    std::function<void(const std::string&)> warn;  // On rank 0, from any thread.
  };

  // Collective.
  Committer(Network& network, Options options);
  ~Committer() { Close(); }

  // On rank 0, before anything is posted. `newest` is the checkpoint that this run goes on from, with its number.
  void Open(const CheckpointFolder& folder, std::string build, uint64_t run,
            const std::optional<std::pair<uint64_t, Manifest>>& newest);

  // This rank has written to the file. Say so before a state that has those bytes is posted.
  void NoteWritten(const std::string& name);

  // On rank 0: whether it is time for a state to be posted.
  bool due() const { return !given_up_ && (stopping_ || Clock::now() >= next_due_.load()); }

  // On rank 0: whether the job is where it will post a state soon after one is due. A stop then waits for that.
  void set_can_cut(bool can);

  // On rank 0. It is committed if one is due, or when one falls due, unless a newer has come. Returns whether the job
  // is about to be stopped.
  [[nodiscard]] bool Post(Manifest state);

  // On rank 0, around a Post that must be on the disk before the job goes on. The wait ends too if saving fails.
  void MakeDue() { next_due_ = Clock::now(); }
  void WaitForCommit();

  // From any rank: commit what can be had, and then end the job with kExitStopped.
  void Stop(std::string_view signal);

  // From any rank: something could not be written. The job goes on, and saves nothing more.
  void GiveUp(std::string_view cause);
  bool given_up() const { return given_up_; }

  // The job reads this step's files back, so they are not cleared away to make room.
  void KeepEvenIfGivenUp(uint64_t step) { first_read_step_ = std::min(first_read_step_.load(), step); }

  // Ends the thread. A commit that has not begun never does.
  void Close();

 private:
  enum class Kind : uint8_t { kSync, kSynced, kStop, kGiveUp };

  void Send(int to, Kind kind, std::string_view text = {});
  int OnMessage(Buffer message);

  void Lead();
  void Follow();
  void Commit(const Manifest& state);
  void SyncOwnFiles();
  void Sweep(const Manifest* posted);
  void EndJob();

  Network& network_;
  const Options options_;
  std::atomic<Clock::time_point> next_due_;
  std::atomic<bool> stopping_ = false;
  std::atomic<bool> given_up_ = false;
  std::atomic<uint64_t> first_read_step_ = UINT64_MAX;

  std::mutex mutex_;  // Guards this group.
  std::condition_variable changed_;
  std::set<std::string> unsynced_;
  bool closing_ = false;
  bool asked_to_sync_ = false;
  int synced_ranks_ = 0;
  std::shared_ptr<const Manifest> posted_;
  bool uncommitted_ = false;
  bool committing_ = false;
  bool urgent_ = false;
  bool unswept_ = false;
  bool can_cut_ = false;
  std::string signal_;
  std::string fault_;

  // For rank 0's thread, once Open has set them.
  const CheckpointFolder* folder_ = nullptr;
  std::string build_;
  uint64_t run_ = 0;
  uint64_t next_number_ = 1;
  std::deque<std::set<std::string>> committed_;  // The files of each checkpoint, the newest last.

  Channel channel_;
  std::thread thread_;
};

}  // namespace muster
