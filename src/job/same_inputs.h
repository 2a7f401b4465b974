#pragma once

#include <span>

#include "storage/input/input_list.h"

namespace muster {

class Checkpoint;

// Holds a job to the inputs that it had when its checkpoint was saved: their names, sizes and times.
class SameInputs {
 public:
  SameInputs(Cluster& cluster, Checkpoint& checkpoint);

  // For files that rank 0 sees, and for that rank. Throws if one differs, or is a pipe.
  void Require(std::span<const Input> inputs);

  // Collective. Likewise for those of --local-inputs, whose folders and copies differ from rank to rank.
  void RequireLocal(std::span<const Input> inputs);

 private:
  struct Seen {
    std::string name;
    uint64_t size = 0;
    std::vector<uint64_t> times;  // Of each copy.
    std::optional<uint64_t>
        fingerprint;  // In their place, for a file that the job has written, as each run will again.
  };

  Seen Look(const Input& input) const;
  void Compare(std::span<const Input> inputs, const std::vector<Seen>& now);

  Cluster& cluster_;
  Checkpoint& checkpoint_;
  const uint64_t started_;
};

}  // namespace muster
