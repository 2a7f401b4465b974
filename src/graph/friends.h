// Mutual friends in an edge list.
#pragma once

#include <array>

#include "formats/edges/edge_dialect.h"
#include "job/job.h"

namespace muster::graph {

enum class OutputFormat : uint8_t { kText, kCsv };

struct Options {
  std::vector<std::string> inputs;
  EdgeHints hints;
  bool directed = false;
  std::string out = std::string(kStandardOutput);
  OutputFormat format = OutputFormat::kText;

  // At most one of these. With none, every pair of friends is listed.
  bool count = false;
  std::optional<std::array<std::string, 2>> pair;
  uint64_t suggest = 0;
};

// Those of muster friends. Throws as CommandLine::Parse does.
Options ReadArguments(Arguments arguments, JobOptions& job_options);

// Collective.
void FindFriends(Job& job, const Options& options);

}  // namespace muster::graph
