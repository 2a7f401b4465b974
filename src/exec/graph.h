#pragma once

#include <memory>
#include <type_traits>
#include <vector>

#include "ops/rows/rows.h"

namespace muster {

// The executor: a set of stages and sinks, wired to each other, that run together. Rows are pushed from sources to
// sinks, so a graph is built from its results backwards. Every rank must build the same graph in the same order.
class Graph {
 public:
  explicit Graph(Runtime runtime) : runtime_(runtime) {}
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  ~Graph();

  Runtime runtime() const { return runtime_; }
  Cluster& cluster() const { return runtime_.cluster; }

  // Makes a T that lives as long as the graph. If it is a Stage, Run runs it.
  template <class T, class... Args>
  T& Add(Args&&... args) {
    const auto part = std::make_shared<T>(std::forward<Args>(args)...);
    parts_.push_back(part);
    if constexpr (std::is_base_of_v<Stage, T>) stages_.push_back(part.get());
    return *part;
  }

  // The rank to finish the next result on. They take turns, so that no rank does all the merging.
  int NextResultRank() { return results_++ % cluster().ranks(); }

  // Collective, once. Runs every stage on every worker. Returns when all ranks are done; if any fails, all throw
  // Cancelled, and the network has the cause.
  void Run();

 private:
  Runtime runtime_;
  std::vector<std::shared_ptr<void>> parts_;
  std::vector<Stage*> stages_;
  int results_ = 0;
};

}  // namespace muster
