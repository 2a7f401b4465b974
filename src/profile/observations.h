// What a worker notices about its data, for the findings at the end of a job.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "profile/remark.h"

namespace muster {

// The heaviest keys of one operation, estimated from a sample.
struct KeyLoads {
  struct Key {
    std::string name;
    double rows = 0;
  };

  std::string operation;  // "the join on author"
  bool spread = false;    // The rows of one key are shared among the workers.
  double rows = 0;
  uint64_t distinct = 0;      // At least this many keys.
  std::vector<Key> heaviest;  // Heaviest first.
};

// A pipe or compressed file, which one worker had to read alone.
struct Stream {
  std::string name;
  bool compressed = false;
  double seconds = 0;
};

struct Observations {
  void Add(const KeyLoads& more);
  void Add(const Stream& stream);
  void Merge(const Observations& other);

  std::vector<KeyLoads> keys;  // One for each operation.
  Stream longest_stream;
  std::vector<Remark> remarks;
  std::vector<InputTally> tallies;
  uint64_t scans = 0;  // That the job has set up; the main worker counts them.
};

}  // namespace muster
