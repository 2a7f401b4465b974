#include "sql/run/step_meters.h"

#include "cluster/collectives.h"

namespace muster::sql {

class StepMeters::Meter final : public ChunkSink {
 public:
  Meter(StepMeters& meters, const Node* node, bool is_outlet, ChunkSink& next)
      : meters_(meters), node_(node), is_outlet_(is_outlet), next_(next) {}

  void Consume(Worker& worker, Chunk& chunk) override {
    meters_.Charge(worker, node_).rows += is_outlet_ ? chunk.rows : 0;
    next_.Consume(worker, chunk);
    if (!is_outlet_) meters_.Charge(worker, node_);
  }
  void Finish(Worker& worker) override {
    meters_.Charge(worker, node_);
    next_.Finish(worker);
    if (!is_outlet_) meters_.Charge(worker, node_);
  }

 private:
  StepMeters& meters_;
  const Node* const node_;
  const bool is_outlet_;
  ChunkSink& next_;
};

StepMeters::StepMeters(Cluster& cluster) : cluster_(cluster), accounts_(cluster.threads()) {
  ChargeAll(nullptr);
  for (int thread = 0; thread < cluster.threads(); ++thread) accounts_.at(thread).of_steps.clear();
}

ChunkSink& StepMeters::AddAtInlet(const Wiring& wiring, const Node* node, ChunkSink& next) {
  return wiring.graph.Add<Meter>(*this, node, false, next);
}

ChunkSink& StepMeters::AddAtOutlet(const Wiring& wiring, const Node* node, ChunkSink& next) {
  return wiring.graph.Add<Meter>(*this, node, true, next);
}

StepMeters::Reading& StepMeters::Charge(Worker& worker, const Node* node) {
  Account& account = accounts_[worker];
  const Reading now{0, static_cast<uint64_t>(worker.recorder().BusyUntilNow()), worker.counters().spilled_bytes};
  Reading& own = account.of_steps[node];
  own.busy_ns += now.busy_ns - account.last.busy_ns;
  own.spilled_bytes += now.spilled_bytes - account.last.spilled_bytes;
  account.last = now;
  return own;
}

void StepMeters::ChargeAll(const Node* node) {
  for (int thread = 0; thread < cluster_.threads(); ++thread) Charge(cluster_.worker(thread), node);
}

std::vector<StepProfile> StepMeters::Totals(const std::vector<ExplainedStep>& steps) {
  std::vector<uint64_t> sums;
  for (const ExplainedStep& step : steps) {
    Reading sum;
    for (int thread = 0; thread < cluster_.threads(); ++thread) {
      std::map<const Node*, Reading>& of_steps = accounts_.at(thread).of_steps;
      const Reading own = step.is_repeat ? Reading() : of_steps[step.node];
      sum = {sum.rows + of_steps[step.node].rows, sum.busy_ns + own.busy_ns, sum.spilled_bytes + own.spilled_bytes};
    }
    sums.insert(sums.end(), {sum.rows, sum.busy_ns, sum.spilled_bytes});
  }
  sums = AllSum(cluster_.network(), cluster_.worker(0), std::move(sums));
  std::vector<StepProfile> totals;
  for (auto sum = sums.begin(); const ExplainedStep& step : steps) {
    totals.push_back({step.text, step.depth, sum[0], SecondsOf(static_cast<int64_t>(sum[1])), sum[2]});
    sum += 3;
  }
  if (totals.size() > 1) totals[0].rows = totals[1].rows;
  return totals;
}

}  // namespace muster::sql
