#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cluster/cluster.h"

namespace muster {

struct PeekedPipe;

struct Input {
  std::string path;        // As this rank opens it or, if it cannot, as one that can.
  uint64_t size = 0;       // kEndOfInput for a pipe.
  std::vector<int> ranks;  // Those that can read it, ascending. Empty for all.
  std::shared_ptr<PeekedPipe> peeked;
  std::string encoding;  // Of its text, as iconv names it. Empty for UTF-8.
};

using WarningSink = std::function<void(const std::string&)>;

// Collective. Expands files, folders, globs and "-" into one list, in the same order on every rank. A folder gives
// every file below it, by name, except hidden ones. Rank 0 reads standard input and pipes.
//
// All ranks must see the same files, unless `local_inputs` is set: then the list is the union of what they see, and a
// piece with the same name and size on several ranks is one input.
//
// On rank 0, `warn` hears of the folders that a glob could not search on any rank.
std::vector<Input> ListInputs(
    Cluster& cluster, const std::vector<std::string>& patterns, bool local_inputs,
    const WarningSink& warn = [](const std::string&) {});

// Likewise, for inputs that this rank alone will read.
std::vector<Input> ListOwnInputs(const std::vector<std::string>& patterns, const WarningSink& warn);

// The one file at `path`, as this rank sees it.
Input FindInput(const std::string& path);

}  // namespace muster
