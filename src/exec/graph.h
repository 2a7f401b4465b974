#pragma once

#include <memory>
#include <type_traits>
#include <vector>

#include "ops/operator.h"

namespace muster {

class Checkpoint;
class SavedStep;
class Scan;
class UnsortedRows;

// Saved rows stay in the checkpoint while rank 0 has a lease on them.
struct LeasedRows {
  bool missing = false;  // An earlier run had let go of them, so the sink is empty.
};
using Leases = std::vector<std::shared_ptr<LeasedRows>>;

// The executor: a set of stages and sinks, wired to each other, that run together. Rows are pushed from sources to
// sinks, so a graph is built from its results backwards. Every rank must build the same graph in the same order.
class Graph {
 public:
  // With a checkpoint, the run is a step of the job that a later run can take over, in part or whole.
  explicit Graph(Runtime runtime, Checkpoint* checkpoint = nullptr);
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
    if constexpr (std::is_same_v<T, Scan>) scans_.push_back(part.get());
    return *part;
  }

  // The rank to finish the next result on. They take turns, so that no rank does all the merging.
  int NextResultRank() { return results_++ % cluster().ranks(); }

  // Collective, once. Runs every stage on every worker. Returns when all ranks are done; if any fails, all throw
  // Cancelled, and the network has the cause.
  //
  // A step whose work is not all in its saved results and states is kUnsaved: a later run does it again from its cut.
  enum class Effects : bool { kSaved, kUnsaved };
  void Run(Effects effects = Effects::kSaved);

  // A step must declare, in an order that does not depend on the layout, everything that a scan's records can leave a
  // trace in. Without a checkpoint these do nothing, and return the sink that they are given.

  // The first operator on a way from a scan, which is fed through what this returns.
  RowSink& SaveInput(RowSink& sink);
  RowSink& SaveInput(CondensingOperator& sink);

  // Whether the next SaveInput has rows of an earlier run waiting; if not, SkipInput may stand for it.
  bool NextInputHasRows() const;
  void SkipInput();

  // Likewise a sink that outlives the graph. If the step was finished, it is filled and finished, and no stage runs.
  RowSink& SaveResult(RowSink& sink, Leases& leases);

  // These rows wait in the checkpoint alone, so their leases must last until they are sorted.
  RowSink& SaveResult(UnsortedRows& sink, Leases& leases);

  // Something small beside the rows, such as a count. Every rank saves its own, while no worker runs. Before the step,
  // rank 0 is given those of all the ranks of an earlier run, to add to its own.
  struct State {
    std::function<std::string()> save;
    std::function<void(std::string_view)> add;
  };
  void SaveState(State state);

  // For whatever holds back rows between a scan and those sinks: every worker calls `flush` before a cut.
  void FlushAtCuts(std::function<void(Worker&)> flush);

  // Whether an earlier run finished this step.
  bool is_finished() const;

 private:
  friend class SavedStep;

  void RunOnWorkers(std::span<Stage* const> stages);

  // Collective. Every worker runs `part` alone, and serves the stages until all have.
  void RunPart(FunctionRef<Task(Worker&)> part);

  Runtime runtime_;
  std::unique_ptr<SavedStep> step_;
  std::vector<std::shared_ptr<void>> parts_;
  std::vector<Stage*> stages_;
  std::vector<Scan*> scans_;
  int results_ = 0;
};

}  // namespace muster
