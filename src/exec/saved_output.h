#pragma once

#include "exec/checkpoint.h"
#include "ops/sort.h"
#include "storage/output/output_file.h"

namespace muster {

// The writing of a sorted result by rank 0, as one step of a job with checkpoints.
//
// A cut is what was written so far and the key that comes next. A later run sorts only the rows from that key on. Once
// all is written, the rows are let go. An output appears whole or not at all, so the checkpoint must hold its bytes: by
// a hard link to the unpublished file, or, for a pipe, a folder or another file system, as a copy.
//
// Without a checkpoint it does nothing.
class SavedOutput {
 public:
  struct Cut {
    std::string next_key;
    std::string state;  // Whatever else the writer needs to go on.
  };

  // What is written: bytes, whose kind is empty, and between them the writer's notes, of kinds that it names.
  using Put = FunctionRef<void(std::string_view kind, std::string_view bytes)>;

  // Collective. It takes a step's number even where the output cannot be saved, which may depend on the layout.
  SavedOutput(Runtime runtime, Checkpoint* checkpoint, bool can_save);

  // What earlier runs have left.
  bool is_begun() const { return is_begun_; }
  bool is_whole() const { return is_begun_ && !progress_.cut; }
  Cut earlier_cut() const { return progress_.cut.value_or(Cut()); }

  // Before Add. Has rank 0 `put` what they wrote, but for any bytes that `output` can take over where they are. That
  // is the file that gets all the bytes, or null.
  void Replay(Worker& worker, OutputFile* output, Put put);

  // The sort, from the earlier cut's key on. CanCutBefore must be shown the first key of each of its blocks, in order.
  void Follow(Sort& sort) { sort_ = &sort; }
  bool CanCutBefore(std::string_view key) { return file_ && sort_->BeginsRange(key); }

  // For one thread at a time, after each write.
  void Add(Worker& worker, std::string_view kind, std::string_view bytes);
  void Offer(Worker& worker, Cut cut);

  // Collective. Unless the output is saved whole, every later run needs the result's `rows` again.
  void End(Leases rows);

 private:
  struct Progress {
    std::vector<SavedFile> files;     // In order, one of each run.
    std::optional<SavedFile> linked;  // If there is one, it has the bytes, and they have only the notes.
    std::optional<Cut> cut;
  };

  std::optional<SavedFile> LinkOutput() const;
  void CopyFrom(Worker& worker, const SavedFile& earlier, Put put);
  void WriteBlock(Worker& worker);
  std::string Report(Worker& worker, std::optional<Cut> cut);

  Cluster& cluster_;
  Checkpoint* const checkpoint_;
  uint64_t number_ = 0;
  bool was_finished_ = false;
  bool is_begun_ = false;
  Progress progress_;
  Leases leases_;
  Sort* sort_ = nullptr;
  std::optional<BlockFileWriter> file_;  // If this rank saves.
  OutputFile* output_ = nullptr;
  Buffer block_;
  uint64_t bytes_since_cut_ = 0;
  bool has_cut_ = false;
};

}  // namespace muster
