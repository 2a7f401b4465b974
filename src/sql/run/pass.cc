#include "sql/run/pass.h"

#include <fmt/format.h>

#include "base/units.h"
#include "cluster/collectives.h"
#include "job/job.h"
#include "ops/top_k.h"
#include "sql/run/steps.h"
#include "storage/input/input_file.h"

namespace muster::sql {
namespace {

// The first `inputs`, up to byte `end` of each.
struct Prefix {
  size_t inputs;
  uint64_t end = kEndOfInput;
};

// What a LIMIT tries in turn. They depend on the inputs alone, and so do the types that are learnt from them. If all
// fail, they have cost about a quarter more than reading everything at once.
std::vector<Prefix> PrefixesOf(const Source& source) {
  std::vector<Prefix> prefixes;
  const std::vector<Input>& inputs = source.inputs();
  for (uint64_t end = kMiB; (end == kMiB && !source.sampled_whole()) || end * 4 <= inputs[0].size; end *= 16)
    prefixes.push_back({1, end});
  for (size_t count = 1; count * 2 <= inputs.size(); count *= 8) prefixes.push_back({count});
  return prefixes;
}

// Ends the scan of a pipe once this rank has seen enough rows. Its blocks are dealt in order, so the first are among
// those that have been dealt by then.
class PipeStopper final : public ChunkSink {
 public:
  PipeStopper(uint64_t enough, std::atomic<uint64_t>& end) : enough_(enough), end_(end) {}
  void Consume(Worker& /*worker*/, Chunk& chunk) override {
    if (rows_.fetch_add(chunk.rows) + chunk.rows >= enough_) end_ = 0;
  }
  void Finish(Worker& /*worker*/) override {}

 private:
  const uint64_t enough_;
  std::atomic<uint64_t>& end_;
  std::atomic<uint64_t> rows_ = 0;
};

// Those of `results` that are among `needs`, and their values.
ComputeStep Needed(const Exprs& results, const Exprs& values, const Exprs& needs) {
  ComputeStep step;
  for (size_t i = 0; i < results.size(); ++i) {
    if (!InSet(needs, results[i])) continue;
    step.results.push_back(results[i]);
    step.values.push_back(values[i]);
  }
  return step;
}

class Pass {
 public:
  Pass(PassContext& context, const Plan& plan, const std::vector<Result>& results, const StoredNodes& stored, bool last)
      : context_(context),
        job_(context.job),
        plan_(plan),
        results_(results),
        stored_(stored),
        schedule_(plan, Wanted(results), stored) {
    for (Source& source : context.catalog.sources()) {
      std::set<int> rounds;
      for (const Node* scan : schedule_.ScansOf(source)) rounds.insert(schedule_[scan].round);
      // DESCRIBE and EXPLAIN read nothing, unless a name has yet to be found.
      const bool seeks_names =
          last && !source.sampled_whole() && source.HasUnseenNames() && !(source.has_pipe() && source.scanned());
      if (rounds.empty() && seeks_names) rounds.insert(schedule_.first_round());
      for (const int round : rounds) reads_.push_back({&source, round, source.inputs().size()});
    }
    // Trying again would mean reading any pipe again.
    const auto was_piped = [](const Source& source) {
      return source.has_pipe() && source.scanned() && !source.retired();
    };
    if (!last || std::ranges::any_of(context.catalog.sources(), was_piped)) return;
    for (Read& read : reads_) Shorten(read);
  }

  bool Run() {
    for (round_ = schedule_.first_round(); round_ >= 0; --round_) {
      {
        job_.cluster().ShareAmong(schedule_.CountOperators(round_));
        Graph graph(job_.runtime(), job_.checkpoint());
        const Wiring wiring{graph, plan_.exprs().slots(), pending_error_};
        AddRound(wiring);
        SaveFindings(graph);
        graph.Run();
      }
      job_.cluster().ShareAmong(1);
      if (!RoundHolds()) return false;
      pending_error_.ThrowIfSet();
    }
    return true;
  }

 private:
  struct Read {
    Source* source;
    int round;
    size_t inputs;
    const Node* limit = nullptr;  // If the scan may end early for it.
    std::shared_ptr<std::atomic<uint64_t>> end;
  };

  // Rows on their way from a node to one consumer.
  struct Edge {
    ChunkSink* inlet = nullptr;      // Within a round.
    std::unique_ptr<KeptRows> kept;  // To a later one.
    uint64_t places = 0;             // For a LIMIT, on rank 0: how many rows it has got.
  };

  static std::vector<std::pair<const Node*, Exprs>> Wanted(const std::vector<Result>& results) {
    std::vector<std::pair<const Node*, Exprs>> wanted;
    wanted.reserve(results.size());
    for (const Result& result : results) wanted.emplace_back(result.node, result.needs);
    return wanted;
  }

  void Shorten(Read& read) {
    const Source& source = *read.source;
    const Node* const limit = schedule_.LimitOn(source);
    if (limit == nullptr) return;
    Prefix prefix{1};
    if (source.has_pipe()) {
      if (source.inputs().size() > 1 || source.HasUnseenNames() || schedule_[limit->inputs[0]].round != read.round)
        return;
    } else {
      const auto costly_to_rescan = [&](const Read& other) {
        return &other != &read && (other.source->has_pipe() || other.source->bytes() > source.bytes() / 16);
      };
      const std::vector<Prefix> prefixes = PrefixesOf(source);
      const size_t tried = context_.prefixes_tried[&source];
      if (tried >= prefixes.size() || std::ranges::any_of(reads_, costly_to_rescan)) return;
      prefix = prefixes[tried];
    }
    read = {read.source, read.round, prefix.inputs, limit, std::make_shared<std::atomic<uint64_t>>(prefix.end)};
  }

  // What decides whether the pass holds.
  void SaveFindings(Graph& graph) {
    graph.SaveState(pending_error_.AsState());
    graph.SaveState(
        {[this] { return speculation_.mispredicted ? "!" : ""; },
         [this](std::string_view saved) { speculation_.mispredicted = speculation_.mispredicted || !saved.empty(); }});
    for (Source& source : context_.catalog.sources()) graph.SaveState(source.Findings());
    for (const Graph::State& state : context_.findings) graph.SaveState(state);
  }

  // Collective.
  bool RoundHolds() {
    if (AllSum(job_.network(), job_.main_worker(), {speculation_.mispredicted ? 1U : 0U}).front() > 0) {
      context_.speculates = false;
      return false;
    }
    const Source* invalidated = nullptr;
    for (Source& source : context_.catalog.sources()) invalidated = source.WidenTypes() ? &source : invalidated;
    if (invalidated != nullptr) {
      const std::string cause =
          fmt::format("the first rows of {} did not show all its types or keys", invalidated->spec().path());
      for (const Source& source : context_.catalog.sources()) {
        if (!source.has_pipe() || !source.scanned() || source.retired()) continue;
        throw Error(
            fmt::format("the query must start again, since {}; but {} can be read only once, so save it to a file",
                        cause, DisplayName(source.spec().path())));
      }
      job_.Note("started again, since " + cause);
      return false;
    }
    for (const Read& read : reads_) {
      if (read.limit == nullptr || read.source->has_pipe() || schedule_[read.limit->inputs[0]].round != round_)
        continue;
      const uint64_t rows = AllSum(job_.network(), job_.main_worker(), {edges_[{read.limit, 0}].places}).front();
      if (rows >= std::get<LimitStep>(read.limit->step).end && !read.source->HasUnseenNames()) continue;
      ++context_.prefixes_tried[read.source];
      return false;
    }
    return true;
  }

  void AddRound(const Wiring& wiring) {
    std::map<const Source*, std::vector<ScanReader>> readers;
    for (const Node* node : schedule_.nodes()) {
      if (schedule_[node].round != round_) continue;
      std::vector<ChunkSink*> sinks;
      for (const Result& result : results_) {
        if (result.node == node) sinks.push_back(&Metered(wiring, nullptr, result.add_sink(wiring)));
      }
      for (const Schedule::Use use : schedule_[node].uses) {
        sinks.push_back(schedule_[use.consumer].round == round_
                            ? edges_[use].inlet
                            : &Metered(wiring, use.consumer, AddKeeping(wiring, use)));
      }
      ChunkSink* next = &AddFanOut(wiring, std::move(sinks));
      if (context_.meters != nullptr) next = &context_.meters->AddAtOutlet(wiring, node, *next);
      if (const auto stored = stored_.find(node); stored != stored_.end()) {
        AddStored(wiring, *stored->second.rows, stored->second.columns, *next);
      } else if (const auto* scan = node->As<ScanStep>()) {
        readers[scan->source].push_back(ReaderOf(node, next));
      } else {
        AddStep(wiring, node, *next);
        if (context_.meters != nullptr) context_.meters->ChargeAll(node);
      }
    }
    const bool speculates =
        context_.speculates && std::ranges::none_of(context_.catalog.sources(), [](const Source& source) {
          return source.has_pipe() && !source.retired();
        });
    for (const Read& read : reads_) {
      if (read.round != round_) continue;
      read.source->BeginScan();
      AddScan(wiring, job_, plan_, *read.source, read.inputs, std::move(readers[read.source]), read.end,
              speculates ? &speculation_ : nullptr);
    }
  }

  ScanReader ReaderOf(const Node* scan, ChunkSink* next) const {
    ScanReader reader{.step = scan->As<ScanStep>(), .needs = schedule_[scan].needs, .next = next};
    for (const Node* node : schedule_.StreamAfter(scan)) {
      const auto* const compute = node->As<ComputeStep>();
      if (compute != nullptr && compute->filter != nullptr)
        reader.conditions = Joined(std::move(reader.conditions), Conjuncts(compute->filter));
      const auto known = right_keys_.find(node);
      if (known != right_keys_.end() && node->As<HashJoinStep>()->kind != JoinKind::kLeft)
        reader.joins.emplace_back(node->As<HashJoinStep>()->left_keys[0], known->second);
    }
    return reader;
  }

  ChunkSink& Metered(const Wiring& wiring, const Node* node, ChunkSink& inlet) const {
    return context_.meters != nullptr ? context_.meters->AddAtInlet(wiring, node, inlet) : inlet;
  }

  Exprs Passed(const Node* node, size_t input) const { return plan_.PassedOn(node, input, schedule_[node].needs); }

  // How rows wait for a later round.
  RowForm KeptForm(Schedule::Use use) const {
    const auto [node, input] = use;
    if (std::holds_alternative<LimitStep>(node->step)) return {node->order, Passed(node, input)};
    if (const auto* join = std::get_if<HashJoinStep>(&node->step); join != nullptr && input == 1) {
      return {Ascending(join->right_keys), Passed(node, input), RowForm::NullKeys::kDropped};
    }
    return {{}, plan_.NeedsOfInput(node, input, schedule_[node].needs)};
  }

  ChunkSink& AddKeeping(const Wiring& wiring, Schedule::Use use) {
    Edge& edge = edges_[use];
    edge.kept = std::make_unique<KeptRows>(job_.runtime());
    const auto* limit = std::get_if<LimitStep>(&use.consumer->step);
    RowSink& kept = wiring.graph.SaveResult(*edge.kept, edge.kept->leases);
    if (limit == nullptr) return AddPacking(wiring, KeptForm(use), kept);
    wiring.graph.SaveState(StateOfCount(edge.places));
    const auto keep = [&edge, &kept, limit](Worker& worker, uint64_t place, Row row) {
      edge.places = place;
      if (place > limit->offset) kept.Consume(worker, row.bytes());
    };
    auto& first = wiring.graph.Add<TopK>(wiring.runtime(), TopK::Limit{limit->end}, keep);
    std::vector sinks = {&AddPacking(wiring, KeptForm(use), wiring.graph.SaveInput(first))};
    for (const Read& read : reads_) {
      if (read.limit == use.consumer && read.source->has_pipe())
        sinks.push_back(&wiring.graph.Add<PipeStopper>(limit->end, *read.end));
    }
    return AddFanOut(wiring, std::move(sinks));
  }

  void Connect(const Wiring& wiring, Schedule::Use use, ChunkSink& inlet) {
    Edge& edge = edges_[use];
    edge.inlet = &Metered(wiring, use.consumer, inlet);
    if (edge.kept) AddReplay(wiring.graph, *edge.kept, AddUnpacking(wiring, {}, KeptForm(use).value, *edge.inlet));
  }

  void AddStep(const Wiring& wiring, const Node* node, ChunkSink& next) {
    const Exprs& needs = schedule_[node].needs;
    if (const auto* series = node->As<SeriesStep>()) {
      AddSeries(wiring, {series->position, std::min(series->count, schedule_.RowsWantedOf(node))}, next);
    } else if (const auto* stored = node->As<StoredStep>()) {
      AddStored(wiring, *stored->rows, stored->columns, next);
    } else if (const auto* united = node->As<UnionStep>()) {
      auto& funnel = wiring.graph.Add<ChunkFunnel>(wiring.cluster(), node->inputs.size(), next);
      for (size_t i = 0; i < node->inputs.size(); ++i) {
        const ComputeStep step = Needed(united->results, united->columns[i], needs);
        const Exprs passed = Passed(node, i);
        const Exprs own = Union(ColumnsOf(step.results), passed);
        Exprs absent = needs;
        std::erase_if(absent, [&](const Expr* column) { return InSet(own, column); });
        Connect(wiring, {node, i},
                AddCompute(wiring, step, passed, false, AddNullPadding(wiring, absent, own, funnel)));
      }
    } else {
      Connect(wiring, {node, 0}, AddStepWithOneStream(wiring, node, next));
    }
  }

  ChunkSink& AddStepWithOneStream(const Wiring& wiring, const Node* node, ChunkSink& next) {
    const Exprs passed = Passed(node, 0);
    if (const auto* step = std::get_if<ComputeStep>(&node->step)) {
      const bool skips =
          step->ignores_errors || (job_.options().on_error == OnError::kSkip && schedule_[node].has_records);
      if (step->filter != nullptr) return AddFilter(wiring, step->filter, passed, skips, next);
      return AddCompute(wiring, Needed(step->results, step->values, schedule_[node].needs), passed, skips, next);
    }
    if (const auto* step = std::get_if<HashJoinStep>(&node->step))
      return AddJoin(wiring, *step, passed, *edges_[{node, 1}].kept, Passed(node, 1), right_keys_[node], next);
    if (const auto* step = std::get_if<AggregateStep>(&node->step)) return AddAggregate(wiring, *step, next);
    if (const auto* step = std::get_if<UnnestStep>(&node->step)) return AddUnnest(wiring, *step, passed, next);
    if (const auto* step = std::get_if<WindowStep>(&node->step)) {
      if (step->frame) return AddSlidingWindow(wiring, *step, passed, next);
      return AddRankFilter(wiring, *step, plan_.NeedsOfInput(node, 0, schedule_[node].needs),
                           AddWindow(wiring, *step, passed, next));
    }
    return next;  // A LIMIT, whose work is done as its input is kept.
  }

  PassContext& context_;
  Job& job_;
  const Plan& plan_;
  const std::vector<Result>& results_;
  const StoredNodes& stored_;
  const Schedule schedule_;
  std::vector<Read> reads_;
  std::map<Schedule::Use, Edge> edges_;
  std::map<const Node*, RightKeys> right_keys_;  // Of the joins that have been added.
  PendingError pending_error_;
  Scan::Speculation speculation_;
  int round_ = 0;
};

}  // namespace

bool RunPass(PassContext& context, const Plan& plan, const std::vector<Result>& results, const StoredNodes& stored,
             bool last) {
  return Pass(context, plan, results, stored, last).Run();
}

}  // namespace muster::sql
