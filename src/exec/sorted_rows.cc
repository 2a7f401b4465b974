#include "exec/sorted_rows.h"

namespace muster {

class SortedRows::Replay final : public Stage {
 public:
  Replay(Cluster& cluster, SortedRows& rows, RowSink& next) : cluster_(cluster), rows_(rows), next_(next) {}

  Task Run(Worker& worker) override {
    Sorter& sorter = rows_.sorters_[worker];
    sorter.Sort(worker);
    RowWriter writer(cluster_, next_);
    while (const std::optional<Row> row = sorter.Next(worker)) {
      writer.Add(worker, *row);
      if (writer.block().empty()) co_await writer.Pause(worker);
    }
    writer.Finish(worker);
  }

 private:
  Cluster& cluster_;
  SortedRows& rows_;
  RowSink& next_;
};

void SortedRows::Consume(Worker& worker, std::string_view block) {
  const PhaseScope phase(worker.recorder(), Phase::kSort);
  sorters_[worker].Add(worker, block);
}

void SortedRows::AddReplay(Graph& graph, RowSink& next) { graph.Add<Replay>(graph.cluster(), *this, next); }

}  // namespace muster
