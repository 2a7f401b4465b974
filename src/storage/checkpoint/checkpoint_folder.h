#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "storage/descriptor.h"

namespace muster {

// The folder that --checkpoint names, as rank 0 holds it. Files with other names than these are never touched:
//
//   muster-checkpoint.lock                    held by the running job
//   muster-checkpoint-N.manifest              checkpoint N; ".manifest.part" until it is whole
//   muster-checkpoint-RUN-STEP-SINK-WORKER.rows, muster-checkpoint-RUN.history
//   muster-checkpoint-RUN-STEP.output         a hard link to an output that is being written
class CheckpointFolder {
 public:
  static constexpr std::string_view kLockName = "muster-checkpoint.lock";

  static std::string NameOfManifest(uint64_t number);
  static std::string NameOfHistory(uint64_t run);
  static std::string NameOfRows(uint64_t run, uint64_t step, uint64_t sink, int worker);
  static std::string NameOfOutput(uint64_t run, uint64_t step);
  static bool IsOwnName(const std::string& name);

  // Makes the folder if need be, and locks it. Throws if another job holds it. `name` is for messages.
  CheckpointFolder(std::string path, const std::string& name);

  // Leaves no file of its own, unless there is a manifest.
  ~CheckpointFolder();

  // False on a file system without locks.
  bool is_locked() const { return is_locked_; }

  // Their numbers, the newest first.
  std::vector<uint64_t> ListManifests() const;
  std::string ReadManifest(uint64_t number) const;

  // It is on the disk, and so are the names of the folder's files, before it appears.
  void WriteManifest(uint64_t number, std::string_view bytes) const;

  // Removes its own files, but for the `kept` ones and those that `run` is still writing, from `step` on.
  void Sweep(const std::set<std::string>& kept = {}, uint64_t run = 0, uint64_t step = UINT64_MAX) const;

 private:
  std::vector<std::string> ListOwnFiles() const;

  const std::string path_;
  Descriptor lock_;
  bool is_locked_ = true;
};

}  // namespace muster
