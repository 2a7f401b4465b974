// Small exchanges between the ranks' main threads, outside any stage. Every rank must make the same calls in the same
// order, with `worker` its thread 0. Each call returns once all ranks have made it, or throws Cancelled.
#pragma once

#include <string>
#include <vector>

#include "cluster/worker.h"

namespace muster {

// Every rank's `mine`, in rank order, is given to `decide` on rank 0. Every rank gets what that returns.
std::string Decide(Network& network, Worker& worker, std::string_view mine,
                   FunctionRef<Buffer(const std::vector<std::string_view>&)> decide);

// Every rank's `mine`, in rank order.
std::vector<std::string> AllGather(Network& network, Worker& worker, std::string_view mine);

// Rank 0's `mine`.
std::string Broadcast(Network& network, Worker& worker, std::string_view mine);

// The sum over all ranks of each element. The vectors must be equally long.
std::vector<uint64_t> AllSum(Network& network, Worker& worker, std::vector<uint64_t> mine);

void Barrier(Network& network, Worker& worker);

}  // namespace muster
