#pragma once

#include <set>
#include <span>

#include "storage/input/input_list.h"

namespace muster {

class Checkpoint;

// Holds a job to the inputs that it had when its checkpoint was saved: their names, sizes and times.
class SameInputs {
 public:
  SameInputs(Cluster& cluster, Checkpoint& checkpoint) : cluster_(cluster), checkpoint_(checkpoint) {}

  // The job has written this file or folder, as each of its runs will again; so its time says nothing.
  void NoteOutput(const std::string& path);

  // For files that rank 0 sees, and for that rank. Throws if one differs, or is a pipe.
  void Require(std::span<const Input> inputs);

  // Collective. Likewise for those of --local-inputs, whose folders and copies differ from rank to rank.
  void RequireLocal(std::span<const Input> inputs);

 private:
  struct Seen {
    std::string name;
    uint64_t size = 0;
    std::vector<uint64_t> times;  // Of each copy.
    bool is_output = false;
  };

  Seen Look(const Input& input) const;
  void Compare(const std::vector<Seen>& now);

  Cluster& cluster_;
  Checkpoint& checkpoint_;
  std::set<std::string> outputs_;
};

}  // namespace muster
