#pragma once

#include <map>

#include "exec/graph.h"
#include "storage/checkpoint/committer.h"

namespace muster {

// A job's saved progress. A job that goes on runs from its beginning again, and takes each step that was finished, and
// the part of the next that was, from here. So it must do the same things in the same order on any layout; its
// *history*, a sequence of named records, checks that and tells it what it found before. Graph does the steps.
//
// One thread at a time, but for committer().
class Checkpoint {
 public:
  struct Options {
    std::string folder;
    double every_s = 0;
    Manifest::Settings settings;
    std::function<void(const std::string&)> warn;  // On rank 0, from any thread.
  };

  // Collective. Finds the newest checkpoint that is whole, and refuses one that is of another job.
  Checkpoint(Runtime runtime, Options options);

  Committer& committer() { return committer_; }

  // On rank 0: whether the folder has any.
  bool has_saved() const { return folder_ && !folder_->ListManifests().empty(); }

  // Collective, once the job's outputs are on the disk. Removes every checkpoint.
  void Remove();

  // What an earlier run has left. Empty if there was none.
  const Manifest& saved() const { return saved_; }
  bool is_taken_over(uint64_t step) const { return step < saved_.finished_steps + (saved_.cut ? 1 : 0); }

  // Steps are numbered as they begin, alike on every rank.
  uint64_t next_step() const { return next_step_; }
  uint64_t BeginStep() { return next_step_++; }

  // These are for any thread. Try returns false if saving has been given up, which a write that fails does.
  bool Try(FunctionRef<void()> write);
  BlockFileWriter MakeFile(uint64_t step, uint64_t sink, int worker) const;
  std::string NameOfOutput(uint64_t step) const;
  std::string PathOf(const SavedFile& file) const { return path_ + '/' + file.name; }
  std::vector<SavedFile> SavedFilesOf(uint64_t step, uint64_t sink) const;

  // Shows `visit` the blocks of share `part` of `parts`.
  void Read(std::span<const SavedFile> files, int part, int parts, Worker& worker,
            FunctionRef<void(std::string_view block)> visit) const;

  // The rest is for rank 0, and does nothing on the others.

  // The next record of the history, if there is one left: its name and its value.
  std::optional<std::pair<std::string, std::string>> TakeRecord();
  void AddRecord(std::string_view name, std::string_view value);

  // What an earlier run recorded at this place. If none got here, `value` is recorded.
  std::optional<std::string> Recall(std::string_view name, std::string_view value);

  // Likewise, but refuses the checkpoint if that differs. `name` is as in "the query".
  void Require(std::string_view name, std::string_view value);
  [[noreturn]] void Refuse(std::string_view difference) const;

  // On the rows of a sink, those of earlier runs included.
  std::shared_ptr<LeasedRows> Lease(uint64_t step, uint64_t sink);
  void KeepToTheEnd(const Leases& leases) { kept_.insert(kept_.end(), leases.begin(), leases.end()); }

  // The file is new among the rows of a sink, or has grown.
  void AddFile(uint64_t step, uint64_t sink, const SavedFile& file);
  void DropFile(uint64_t step, uint64_t sink, const SavedFile& file);

  // Offers the state for saving. If the job is being stopped, `worker` waits for that, and this throws Cancelled.
  void Post(Worker& worker, uint64_t finished_steps, std::optional<std::string> cut);

  // Between steps, at the end of the history: puts all of that on the disk.
  void SaveNow(Worker& worker);

  // For the summary: what earlier runs had read, or made, and this one need not.
  void CountTakenOver(uint64_t bytes) { taken_bytes_ += bytes; }
  void CountOutputTakenOver(uint64_t bytes) { taken_output_bytes_ += bytes; }
  std::optional<std::string> DescribeTakenOver() const;

 private:
  struct Leased {
    std::weak_ptr<LeasedRows> lease;
    std::map<std::string, SavedFile> files;
  };

  std::optional<std::pair<uint64_t, Manifest>> FindNewestWhole(const std::string& build);
  std::string OfferManifest(uint64_t number, const std::string& build) const;
  void CheckSettings(const Manifest::Settings& saved) const;
  std::string FindDamage(const Manifest& manifest);
  std::string Share(std::string_view of_first_rank);

  Runtime runtime_;
  const Options options_;
  const std::string path_;  // Absolute, since a script may change the working folder.
  std::optional<CheckpointFolder> folder_;
  uint64_t run_ = 0;
  Manifest saved_;
  uint64_t next_step_ = 0;
  uint64_t taken_bytes_ = 0;
  uint64_t taken_output_bytes_ = 0;

  size_t next_old_history_ = 0;
  std::optional<BlockFileReader> old_history_;
  Buffer records_;
  ByteReader unread_{{}};
  std::optional<BlockFileWriter> history_;

  std::map<std::pair<uint64_t, uint64_t>, Leased> leased_;  // By step and sink.
  Leases kept_;
  Committer committer_;
};

}  // namespace muster
