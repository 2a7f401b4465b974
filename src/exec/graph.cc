#include "exec/graph.h"

#include <malloc.h>

#include <thread>

#include "cluster/collectives.h"
#include "cluster/tree.h"
#include "exec/saved_step.h"
#include "ops/sort.h"

namespace muster {
namespace {

class PartOfRun final : public Stage {
 public:
  PartOfRun(Cluster& cluster, std::span<Stage* const> stages, FunctionRef<Task(Worker&)> part)
      : stages_(stages), part_(part), all_done_(cluster.network(), cluster.threads(), 0) {}

  Task Run(Worker& worker) override {
    co_await part_(worker);
    co_await all_done_.Barrier(worker);
  }

  bool Serve(Worker& worker) override {
    bool served = false;
    for (Stage* stage : stages_) served |= stage->Serve(worker);
    return served;
  }

 private:
  const std::span<Stage* const> stages_;
  const FunctionRef<Task(Worker&)> part_;
  Tree all_done_;
};

class NoRows final : public RowSink {
 public:
  void Consume(Worker& /*worker*/, std::string_view /*block*/) override { MUSTER_CHECK(false); }
  void Finish(Worker& /*worker*/) override {}
};

}  // namespace

Graph::Graph(Runtime runtime, Checkpoint* checkpoint) : runtime_(runtime) {
  if (checkpoint != nullptr) step_ = std::make_unique<SavedStep>(*this, *checkpoint);
}

Graph::~Graph() {
  while (!parts_.empty()) parts_.pop_back();  // Later parts refer to earlier ones.
}

void Graph::Run(Effects effects) {
  if (step_ && !step_->Begin(scans_)) return;
  // Sources were added last. Stepping them first lets rows get through in one round.
  RunOnWorkers(std::vector<Stage*>(stages_.rbegin(), stages_.rend()));
  if (step_ && effects == Effects::kSaved) step_->End();
}

void Graph::RunPart(FunctionRef<Task(Worker&)> part) {
  PartOfRun run(cluster(), stages_, part);
  RunOnWorkers(std::array<Stage*, 1>{&run});
}

void Graph::RunOnWorkers(std::span<Stage* const> stages) {
  Network& network = cluster().network();
  const auto guarded = [&](const auto& action) {
    try {
      action();
    } catch (...) {
      network.FailWithCurrentException();
    }
  };
  const auto work = [&](int thread) { guarded([&] { cluster().worker(thread).Run(stages); }); };

  std::vector<std::thread> threads;
  guarded([&] {
    for (int thread = 1; thread < cluster().threads(); ++thread) threads.emplace_back(work, thread);
  });
  work(0);
  {
    const PhaseScope phase(cluster().worker(0).recorder(), Phase::kWait);
    for (std::thread& thread : threads) thread.join();
  }
  // Freed blocks would otherwise stay resident beside the next graph's mapped buffers. The sanitizers bring their own
  // malloc, and glibc's crashes if two threads are the first to call it.
  if constexpr (!kSanitized) malloc_trim(0);
  // Other ranks may still need this one's stages to answer them.
  Barrier(network, cluster().worker(0));
}

RowSink& Graph::SaveInput(RowSink& sink) { return step_ ? step_->AddSink({.sink = sink}) : sink; }
RowSink& Graph::SaveInput(CondensingOperator& sink) {
  return step_ ? step_->AddSink({.sink = sink, .condensing = &sink}) : sink;
}
bool Graph::NextInputHasRows() const { return step_ && step_->NextSinkHasRows(); }
void Graph::SkipInput() { SaveInput(Add<NoRows>()); }
RowSink& Graph::SaveResult(RowSink& sink, Leases& leases) {
  return step_ ? step_->AddSink({.sink = sink, .leases = &leases}) : sink;
}
RowSink& Graph::SaveResult(UnsortedRows& sink, Leases& leases) {
  return step_ ? step_->AddSink({.sink = sink, .unsorted = &sink, .leases = &leases}) : sink;
}

void Graph::SaveState(State state) {
  if (step_) step_->AddState(std::move(state));
}

void Graph::FlushAtCuts(std::function<void(Worker&)> flush) {
  if (step_) step_->AddFlush(std::move(flush));
}

bool Graph::is_finished() const { return step_ && step_->is_finished(); }

}  // namespace muster
