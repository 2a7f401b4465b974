// What a table's rows would do if they were divided among workers by a key.
#pragma once

#include "job/key_source.h"

namespace muster::planning {

enum class Hash : uint8_t { kEngine, kFnv1a };

struct Question {
  std::vector<KeyColumns> keys;
  std::vector<uint64_t> worker_counts;
  std::optional<KeyColumns> group_by;
  std::optional<KeyColumns> from;  // How the rows lie now.
  Hash hash = Hash::kEngine;
};

// By one key, among one number of workers.
struct Partition {
  std::vector<uint64_t> loads;
  uint64_t moved = 0;              // Rows whose worker is another than `from` gives.
  uint64_t intermediate_rows = 0;  // The distinct groups on each worker, added up.
};

struct KeyCount {
  std::string text;
  uint64_t rows = 0;
};

struct KeyAnswer {
  std::vector<Partition> partitions;  // For each worker count.
  uint64_t distinct = 0;
  std::vector<KeyCount> heaviest;  // Only on rank 0.
};

// Collective. One answer for each key, all exact, from one scan and within the budget.
std::vector<KeyAnswer> CountPartitions(Cluster& cluster, const KeySource& source, const Question& question);

}  // namespace muster::planning
