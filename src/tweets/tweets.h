// Three questions about a dump of tweets: who tweets most, how much each capital city does, and who tweets from the
// most capitals.
#pragma once

#include "job/job.h"

namespace muster::tweets {

enum class Rule : uint8_t { kState, kOriginal };

struct Options {
  std::vector<std::string> inputs;
  std::string gazetteer;
  std::string folder;  // For the CSV files; empty for none.
  Rule rule = Rule::kState;
  uint64_t top = 10;
};

// Those of muster tweets. Throws as CommandLine::Parse does.
Options ReadArguments(Arguments arguments, JobOptions& job_options);

// Collective.
void Analyse(Job& job, const Options& options);

}  // namespace muster::tweets
