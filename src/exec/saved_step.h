#pragma once

#include "exec/checkpoint.h"
#include "exec/graph.h"

namespace muster {

// A graph's run as one step of a job with checkpoints.
//
// The scans go first, and by themselves. Until they end, no operator passes anything on, so the graph's state is just
// how far each input has been read, and the rows that the first operators have been given. Those rows are copied to
// files as they come. For a *cut*, the ledger stops dealing until every split is settled, and what the workers still
// hold is flushed. What follows the scans cannot be cut: it counts once the graph's results are whole.
class SavedStep {
 public:
  SavedStep(Graph& graph, Checkpoint& checkpoint);
  SavedStep(const SavedStep&) = delete;
  SavedStep& operator=(const SavedStep&) = delete;
  ~SavedStep();

  struct Target {
    RowSink& sink;
    CondensingOperator* condensing = nullptr;  // The sink, if it is of this kind.
    UnsortedRows* unsorted = nullptr;          // Likewise.
    Leases* leases = nullptr;                  // For a result.
  };

  // As Graph's.
  RowSink& AddSink(const Target& target);
  bool NextSinkHasRows() const { return !checkpoint_.SavedFilesOf(number_, sinks_.size()).empty(); }
  void AddState(Graph::State state) { states_.push_back(std::move(state)); }
  void AddFlush(std::function<void(Worker&)> flush) { flushes_.push_back(std::move(flush)); }
  bool is_finished() const { return number_ < checkpoint_.saved().finished_steps; }

  // Collective. Returns whether the stages have yet to run; if so, the scans have read everything.
  [[nodiscard]] bool Begin(std::span<Scan* const> scans);

  // Collective, after the stages. From here on, the step's results stand for it.
  void End();

 private:
  class Sink;

  // What a rank has to say at a cut, or at the end.
  struct Report {
    bool failed = false;
    std::vector<SavedRows> rows;
    std::vector<std::pair<uint64_t, std::string>> few_rows;  // By sink: those that are not worth a file.
  };

  // What is saved beside the rows and the ranks' states.
  struct Summary {
    uint64_t sinks = 0;
    std::vector<std::vector<uint64_t>> frontiers;  // Of each scan, at a cut.
    std::vector<uint64_t> sinks_with_files;
    std::vector<std::pair<uint64_t, std::string>> few_rows;
  };

  void AddCounters();
  Summary TakeOver(std::string_view saved);
  void Restore(const Summary& summary);
  Task RestoreShare(Worker& worker, const Summary& summary);
  void ReadAndCut(Scan& scan, std::span<Scan* const> scans);
  Task ReadAndFlush(Worker& worker, Scan& scan);
  void Flush(Worker& worker);
  Report TakeReport(bool at_end);
  std::optional<std::string> Gather(bool at_end, std::span<Scan* const> scans);

  Graph& graph_;
  Checkpoint& checkpoint_;
  Cluster& cluster_;
  const uint64_t number_;
  std::vector<std::unique_ptr<Sink>> sinks_;
  std::vector<Graph::State> states_;
  std::vector<std::function<void(Worker&)>> flushes_;
  Leases inputs_;
  uint64_t earlier_bytes_ = 0;  // That earlier runs read in this step.
};

}  // namespace muster
