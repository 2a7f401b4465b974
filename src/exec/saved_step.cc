#include "exec/saved_step.h"

#include "base/encoded.h"
#include "base/units.h"
#include "cluster/collectives.h"
#include "exec/scan.h"
#include "ops/sort.h"

namespace muster {
namespace {

// A result of up to this size goes into the history, so that a loop of many small steps makes no files.
constexpr uint64_t kFewRowsBytes = 16 * kKiB;

constexpr std::string_view kFinishedStep = "the end of a round";

Counters SumOfCounters(Cluster& cluster) {
  Counters sum;
  for (int thread = 0; thread < cluster.threads(); ++thread) {
    sum.skipped += cluster.worker(thread).counters().skipped;
    sum.bytes += cluster.worker(thread).counters().bytes;
  }
  return sum;
}

}  // namespace

// Copies rows to a file for each worker, on their way to the graph's sink or as that condenses them. Rows that
// wait to be sorted stay in those files, and are not spilled too.
class SavedStep::Sink final : public RowSink {
 public:
  Sink(SavedStep& step, const Target& target, std::shared_ptr<LeasedRows> result)
      : step_(step),
        number_(step.sinks_.size()),
        next_(target.sink),
        condensing_(target.condensing),
        unsorted_(target.unsorted),
        result_(std::move(result)),
        files_(step.cluster_.threads()) {}

  void Consume(Worker& worker, std::string_view block) override {
    const bool copied = copying_ && Copy(worker, block);
    if (copied && unsorted_ != nullptr) return unsorted_->Sample(worker, block);
    if (condensing_ == nullptr) next_.Consume(worker, block);
  }
  bool Ready(Worker& worker) override { return next_.Ready(worker); }
  void Finish(Worker& worker) override { next_.Finish(worker); }

  // The worker's share of what earlier runs saved.
  void RestoreFiles(Worker& worker) {
    UnsortedRows::Reader read =
        [&checkpoint = step_.checkpoint_, files = step_.checkpoint_.SavedFilesOf(step_.number_, number_),
         workers = step_.cluster_.workers()](Worker& reader, FunctionRef<void(std::string_view)> visit) {
          checkpoint.Read(files, reader.id(), workers, reader, visit);
        };
    if (unsorted_ == nullptr) return read(worker, [&](std::string_view block) { Restore(worker, block); });
    read(worker, [&](std::string_view block) { unsorted_->Sample(worker, block); });
    unsorted_->AddReader(worker.thread(), std::move(read));
  }

  // In blocks of this run's size, which may be smaller.
  void Restore(Worker& worker, std::string_view block) {
    while (!block.empty()) {
      size_t size = 0;
      while (size < std::min(block.size(), step_.cluster_.sizing().block_bytes))
        size += Row(block.data() + size).bytes().size();
      condensing_ != nullptr ? condensing_->Restore(worker, block.substr(0, size))
                             : next_.Consume(worker, block.substr(0, size));
      block.remove_prefix(size);
    }
  }

  void Flush(Worker& worker) {
    if (condensing_ != nullptr) condensing_->CopyRest(worker);
    Write(worker.thread(), [](BlockFileWriter& file) { file.Flush(); });
  }

  // Between the workers' turns.
  void AddTo(Report& report, bool at_end) {
    SavedRows rows{.sink = number_};
    for (int thread = 0; thread < files_.size(); ++thread) {
      Write(thread, [&](BlockFileWriter& file) {
        const bool few =
            file.written().size == 0 && file.unwritten().size() <= kFewRowsBytes / step_.cluster_.workers();
        if (at_end && few) return void(report.few_rows.emplace_back(number_, file.unwritten()));
        at_end ? file.Close() : file.Flush();
        if (file.written().size == 0) return;
        step_.checkpoint_.committer().NoteWritten(rows.files.emplace_back(file.written()).name);
      });
      if (at_end) EndFile(thread);
    }
    report.rows.push_back(std::move(rows));
  }

  void StopCopying() {
    copying_ = false;
    for (int thread = 0; thread < files_.size(); ++thread) files_.at(thread).reset();
  }

  // Null for an operator's input.
  LeasedRows* result() const { return result_.get(); }

 private:
  bool Copy(Worker& worker, std::string_view rows) {
    if (step_.checkpoint_.committer().given_up()) return false;
    if (!files_[worker]) files_[worker].emplace(step_.checkpoint_.MakeFile(step_.number_, number_, worker.id()));
    std::optional<PhaseScope> phase;
    if (rows.size() >= kKiB) phase.emplace(worker.recorder(), Phase::kSpill);  // Not for each of many short rows.
    return Write(worker.thread(), [&](BlockFileWriter& file) { file.Add(rows); });
  }

  bool Write(int thread, FunctionRef<void(BlockFileWriter&)> write) {
    std::optional<BlockFileWriter>& file = files_.at(thread);
    if (file && step_.checkpoint_.Try([&] { write(*file); })) return true;
    EndFile(thread);
    return false;
  }

  void EndFile(int thread) {
    std::optional<BlockFileWriter>& file = files_.at(thread);
    if (file && unsorted_ != nullptr) {
      unsorted_->AddReader(
          thread, [&checkpoint = step_.checkpoint_, written = file->written(), rest = std::string(file->unwritten())](
                      Worker& worker, FunctionRef<void(std::string_view)> visit) {
            checkpoint.Read({&written, 1}, 0, 1, worker, visit);
            if (!rest.empty()) visit(Buffer(rest).view());
          });
    }
    file.reset();
  }

  SavedStep& step_;
  const uint64_t number_;
  RowSink& next_;
  CondensingOperator* const condensing_;
  UnsortedRows* const unsorted_;
  const std::shared_ptr<LeasedRows> result_;
  PerWorker<std::optional<BlockFileWriter>> files_;
  bool copying_ = true;
};

SavedStep::SavedStep(Graph& graph, Checkpoint& checkpoint)
    : graph_(graph), checkpoint_(checkpoint), cluster_(graph.cluster()), number_(checkpoint.BeginStep()) {
  AddCounters();
}

SavedStep::~SavedStep() = default;

// What the summary and the warnings are made from.
void SavedStep::AddCounters() {
  struct Counted {
    uint64_t skipped = 0;
    uint64_t bytes = 0;
    std::vector<Remark> remarks;
    std::vector<InputTally> tallies;
  };
  Worker& main = cluster_.worker(0);
  const auto save = [this, before = SumOfCounters(cluster_), first_scan = main.recorder().observations().scans] {
    const Counters now = SumOfCounters(cluster_);
    Counted counted{now.skipped - before.skipped, now.bytes - before.bytes + earlier_bytes_};
    const auto is_own = [&](const auto& one) { return one.scan >= first_scan; };
    for (int thread = 0; thread < cluster_.threads(); ++thread) {
      const Observations& seen = cluster_.worker(thread).recorder().observations();
      std::ranges::copy_if(seen.remarks, std::back_inserter(counted.remarks), is_own);
      std::ranges::copy_if(seen.tallies, std::back_inserter(counted.tallies), is_own);
    }
    return Encoded(counted);
  };
  const auto add = [this, &main](std::string_view bytes) {
    auto counted = decoded<Counted>(bytes);
    main.counters().skipped += counted.skipped;
    earlier_bytes_ += counted.bytes;
    checkpoint_.CountTakenOver(counted.bytes);
    main.recorder().observations().Merge(
        {.remarks = std::move(counted.remarks), .tallies = std::move(counted.tallies)});
  };
  AddState({save, add});
}

RowSink& SavedStep::AddSink(const Target& target) {
  const bool is_result = target.leases != nullptr;
  const auto lease = (is_result ? *target.leases : inputs_).emplace_back(checkpoint_.Lease(number_, sinks_.size()));
  Sink& own = *sinks_.emplace_back(std::make_unique<Sink>(*this, target, is_result ? lease : nullptr));
  if (target.unsorted != nullptr) checkpoint_.committer().KeepEvenIfGivenUp(number_);
  if (target.condensing == nullptr) return own;
  target.condensing->CopyTo(own);
  return target.sink;
}

bool SavedStep::Begin(std::span<Scan* const> scans) {
  if (checkpoint_.is_taken_over(number_)) {
    Summary summary;
    if (cluster_.rank() == 0) {
      const std::optional<std::string> saved =
          is_finished() ? checkpoint_.Recall(kFinishedStep, "") : checkpoint_.saved().cut;
      summary = TakeOver(saved.value());
      if (!is_finished() && (summary.frontiers.size() != scans.size() || checkpoint_.TakeRecord()))
        checkpoint_.Refuse("the job reads other inputs at this point");
      for (size_t i = 0; i < summary.frontiers.size(); ++i) scans[i]->GoOnFrom(summary.frontiers[i]);
    }
    Restore(summary);
    if (is_finished()) return false;
  }
  for (Scan* scan : scans) ReadAndCut(*scan, scans);
  for (const auto& sink : sinks_) {
    if (sink->result() == nullptr) sink->StopCopying();
  }
  return true;
}

// Rank 0 takes on the states of all the ranks that there were.
SavedStep::Summary SavedStep::TakeOver(std::string_view saved) {
  ByteReader in(saved);
  auto summary = decoded<Summary>(in.GetText());
  if (summary.sinks != sinks_.size() || in.Get<uint64_t>() != states_.size())
    checkpoint_.Refuse("the job takes other steps at this point");
  while (!in.done()) {
    for (const Graph::State& state : states_) state.add(in.GetText());
  }
  for (const uint64_t sink : summary.sinks_with_files)
    sinks_[sink]->result()->missing = checkpoint_.SavedFilesOf(number_, sink).empty();
  return summary;
}

void SavedStep::Restore(const Summary& summary) {
  graph_.RunPart([&](Worker& worker) { return RestoreShare(worker, summary); });
}

Task SavedStep::RestoreShare(Worker& worker, const Summary& summary) {
  for (size_t i = 0; i < sinks_.size(); ++i) {
    Sink& sink = *sinks_[i];
    if (is_finished() && sink.result() == nullptr) continue;
    sink.RestoreFiles(worker);
    for (const auto& [owner, rows] : summary.few_rows) {
      if (owner == i && worker.id() == 0) sink.Restore(worker, Buffer(rows).view());
    }
    if (is_finished()) sink.Finish(worker);
  }
  co_return;
}

void SavedStep::ReadAndCut(Scan& scan, std::span<Scan* const> scans) {
  Committer& committer = checkpoint_.committer();
  scan.PauseWhen([&committer] { return committer.due(); });
  Barrier(cluster_.network(), cluster_.worker(0));  // Nobody asks the ledger before it is ready.
  committer.set_can_cut(true);
  do {
    graph_.RunPart([&](Worker& worker) { return ReadAndFlush(worker, scan); });
    scan.EndPause();
    if (auto cut = Gather(false, scans)) checkpoint_.Post(cluster_.worker(0), number_, std::move(cut));
  } while (!scan.has_read_all());
  committer.set_can_cut(false);
}

Task SavedStep::ReadAndFlush(Worker& worker, Scan& scan) {
  Task read = scan.ReadUntilPause(worker);
  co_await read;
  Flush(worker);
}

void SavedStep::Flush(Worker& worker) {
  for (const auto& flush : flushes_) flush(worker);
  for (const auto& sink : sinks_) sink->Flush(worker);
}

void SavedStep::End() {
  const std::optional<std::string> saved = Gather(true, {});
  inputs_.clear();
  if (!saved) return;
  checkpoint_.AddRecord(kFinishedStep, *saved);
  checkpoint_.Post(cluster_.worker(0), number_ + 1, std::nullopt);
}

SavedStep::Report SavedStep::TakeReport(bool at_end) {
  const PhaseScope phase(cluster_.worker(0).recorder(), Phase::kSpill);
  Report report;
  for (const auto& sink : sinks_) {
    if (!at_end || sink->result() != nullptr) sink->AddTo(report, at_end);
  }
  report.failed = checkpoint_.committer().given_up();
  return report;
}

// Collective. What TakeOver reads: on rank 0, unless some rank has failed to save.
std::optional<std::string> SavedStep::Gather(bool at_end, std::span<Scan* const> scans) {
  Buffer mine;
  mine.PutText(Encoded(TakeReport(at_end)));
  for (const Graph::State& state : states_) mine.PutText(state.save());
  std::optional<std::string> saved;
  Decide(cluster_.network(), cluster_.worker(0), mine.view(), [&](const std::vector<std::string_view>& all) {
    Summary summary{.sinks = sinks_.size()};
    for (const Scan* scan : scans) summary.frontiers.push_back(scan->Frontiers());
    std::set<uint64_t> with_files;
    Buffer states;
    states.Put<uint64_t>(states_.size());
    for (const std::string_view theirs : all) {
      ByteReader in(theirs);
      auto report = decoded<Report>(in.GetText());
      if (report.failed) return Buffer();
      for (const SavedRows& rows : report.rows) {
        for (const SavedFile& file : rows.files) checkpoint_.AddFile(number_, rows.sink, file);
        if (at_end && !(rows.files.empty() && checkpoint_.SavedFilesOf(number_, rows.sink).empty()))
          with_files.insert(rows.sink);
      }
      std::ranges::move(report.few_rows, std::back_inserter(summary.few_rows));
      states.Append(in.rest());
    }
    summary.sinks_with_files.assign(with_files.begin(), with_files.end());
    Buffer head;
    head.PutText(Encoded(summary));
    saved.emplace(head.view()).append(states.view());
    return Buffer();
  });
  return saved;
}

}  // namespace muster
