#include "job/ordered_output.h"

#include <filesystem>

#include <fmt/core.h>

#include "exec/saved_output.h"
#include "ops/top_k.h"

namespace muster {

OrderedOutput::OrderedOutput(Job& job, const std::string& path, std::string_view extension)
    : in_parts_(path.ends_with('/')) {
  if (!in_parts_) {
    if (job.is_first_rank()) file_ = &job.CreateOutput(path);
    return;
  }
  const auto part = [&](int rank) { return fmt::format("{}part-{:05}{}", path, rank, extension); };
  MakeFolder(path);
  file_ = &job.CreateOutput(part(job.cluster().rank()));
  // An earlier run on more ranks left parts that would pass for this run's.
  for (int rank = job.cluster().ranks(); job.is_first_rank() && std::filesystem::exists(part(rank)); ++rank) {
    job.RemoveOnPublish(part(rank));
  }
}

RowSink& OrderedOutput::AddGather(Graph& graph, Gather::Take write) const {
  return graph.Add<Gather>(graph.runtime(), std::move(write),
                           in_parts_ ? Gather::Onto::kOwnRank : Gather::Onto::kFirstRank);
}

void OrderedOutput::AddSort(Graph& graph, UnsortedRows& rows, RowSink& next, SavedOutput* saved) const {
  Sort& sort = graph.Add<Sort>(graph.runtime(), rows, in_parts_ ? Sort::Ranges::kByRank : Sort::Ranges::kInTurn, next,
                               saved != nullptr ? saved->earlier_cut().next_key : "");
  if (saved != nullptr) saved->Follow(sort);
}

RowSink& OrderedOutput::AddTo(Graph& graph, Rows rows, bool grouped_keys, Gather::Take write) const {
  if (in_parts_) {
    auto& unsorted = graph.Add<UnsortedRows>(
        graph.runtime(), grouped_keys ? UnsortedRows::Cuts::kByGroup : UnsortedRows::Cuts::kAnywhere);
    AddSort(graph, unsorted, AddGather(graph, std::move(write)));
    return unsorted;
  }
  if (rows == Rows::kInOrder) return AddGather(graph, std::move(write));
  return graph.Add<TopK>(graph.runtime(), TopK::Limit{},
                         [write = std::move(write)](Worker& worker, uint64_t, Row row) { write(worker, row); });
}

}  // namespace muster
