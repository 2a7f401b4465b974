#include "sql/run/executor.h"

#include "cluster/collectives.h"
#include "job/job.h"

namespace muster::sql {
namespace {

constexpr Int kMostIterations = 100'000;

class RowCounter final : public ChunkSink {
 public:
  explicit RowCounter(uint64_t& count) : count_(count) {}
  void Consume(Worker& /*worker*/, Chunk& chunk) override {
    std::atomic_ref(count_).fetch_add(chunk.rows, std::memory_order_relaxed);
  }
  void Finish(Worker& /*worker*/) override {}

 private:
  uint64_t& count_;
};

// The largest parts of an iteration that are the same every time, with the columns that it needs of them.
std::vector<std::pair<const Node*, Exprs>> InvariantsOf(const Plan& plan, const Node* iteration,
                                                        const RecursiveStep& step, StoredNodes stored) {
  std::set<const Node*> varying;
  for (const Node* node : NodesBelow({iteration})) {
    const auto* const leaf = node->As<StoredStep>();
    const bool reads_state =
        leaf != nullptr && (leaf->rows.get() == &step.state->all || leaf->rows.get() == &step.state->latest);
    if (reads_state || std::ranges::any_of(node->inputs, [&](const Node* input) { return varying.contains(input); }))
      varying.insert(node);
  }
  for (const Node* node : NodesBelow({iteration})) {
    if (!varying.contains(node)) stored.try_emplace(node);
  }
  const Schedule schedule(plan, {{iteration, ColumnsOf(step.columns[1])}}, stored);
  std::vector<std::pair<const Node*, Exprs>> invariants;
  for (const Node* node : schedule.nodes()) {
    if (!varying.contains(node)) invariants.emplace_back(node, schedule[node].needs);
  }
  return invariants;
}

// Between graphs. Small blocks are joined now and then, since each iteration may add one.
void AppendStored(Job& job, StoredRows& from, StoredRows& to) {
  if (!to.kept) to.kept = std::make_unique<KeptRows>(job.runtime());
  Worker& worker = job.main_worker();
  for (int thread = 0; thread < job.cluster().threads(); ++thread) {
    RowLog& log = (*to.kept)[job.cluster().worker(thread)];
    const auto add = [&](std::string_view block) { log.Add(worker, block); };
    if (log.blocks() > 16 + 4 * log.bytes() / job.cluster().sizing().block_bytes) {
      RowLog old(job.runtime());
      log.Drain(worker, [&](std::string_view block) { old.Add(worker, block); });
      old.Drain(worker, add);
    }
    (*from.kept)[job.cluster().worker(thread)].ForEachBlock(worker, add);
    log.Seal(worker);
  }
  to.count += from.count;
  std::ranges::copy(from.kept->leases, std::back_inserter(to.kept->leases));
}

}  // namespace

Result Storing(const Node* node, const Exprs& columns, StoredRows& rows) {
  return {node, ColumnsOf(columns), [columns, &rows](const Wiring& wiring) -> ChunkSink& {
            rows = {std::make_unique<KeptRows>(wiring.runtime())};
            wiring.graph.SaveState(StateOfCount(rows.count));
            RowSink& kept = wiring.graph.SaveResult(*rows.kept, rows.kept->leases);
            return AddFanOut(wiring,
                             {&wiring.graph.Add<RowCounter>(rows.count), &AddPacking(wiring, {{}, columns}, kept)});
          }};
}

void CountStored(Job& job, StoredRows& rows) {
  rows.count = AllSum(job.network(), job.main_worker(), {rows.count}).front();
}

bool Executor::Recurse(const Plan& plan, const Node* node, StoredNodes& stored) {
  const RecursiveStep& step = *node->As<RecursiveStep>();
  RecursiveStep::State& state = *step.state;
  std::vector<Result> first = {Storing(node->inputs[0], step.columns[0], state.latest)};
  StoredNodes invariants;
  for (const auto& [invariant, columns] : InvariantsOf(plan, node->inputs[1], step, stored)) {
    const StoredNode& own = invariants[invariant] = {std::make_shared<StoredRows>(), columns};
    first.push_back(Storing(invariant, columns, *own.rows));
  }
  if (!RunAfterRecursions(plan, first, stored, false)) return false;
  for (CountStored(context_.job, state.latest); state.latest.count > 0; CountStored(context_.job, state.latest)) {
    AppendStored(context_.job, state.latest, state.all);
    if (++state.iteration > kMostIterations) {
      throw Error(
          "WITH RECURSIVE has not ended after 100,000 iterations, the limit; if the data has cycles, write UNION "
          "in place of UNION ALL, or limit the depth in its WHERE");
    }
    StoredRows next;
    if (!RunPass(context_, plan, {Storing(node->inputs[1], step.columns[1], next)}, invariants, false)) return false;
    state.latest = std::move(next);
  }
  stored[node] = {{step.state, &state.all}, step.results};
  return true;
}

bool Executor::RunAfterRecursions(const Plan& plan, const std::vector<Result>& results, StoredNodes& stored,
                                  bool last) {
  const auto is_recursion = [](const Node* node) { return node->As<RecursiveStep>() != nullptr; };
  Nodes roots;
  std::ranges::transform(results, std::back_inserter(roots), &Result::node);
  for (const Node* node : NodesBelow(roots, is_recursion)) {
    if (is_recursion(node) && !stored.contains(node) && !Recurse(plan, node, stored)) return false;
  }
  return RunPass(context_, plan, results, stored, last);
}

bool Executor::Run(const Plan& plan, const std::vector<Result>& results, const std::function<bool()>& holds,
                   StepMeters* meters) {
  Cluster& cluster = context_.job.cluster();
  context_.meters = meters;
  std::vector<Counters> before;
  before.reserve(cluster.threads());
  for (int thread = 0; thread < cluster.threads(); ++thread) before.push_back(cluster.worker(thread).counters());
  if (StoredNodes stored; RunAfterRecursions(plan, results, stored, true) && (!holds || holds())) return true;
  // The next pass counts the same records.
  for (int thread = 0; thread < cluster.threads(); ++thread) {
    cluster.worker(thread).counters().records = before[thread].records;
    cluster.worker(thread).counters().skipped = before[thread].skipped;
  }
  return false;
}

}  // namespace muster::sql
