#pragma once

#include <map>
#include <set>

#include <muster/detail/plan.h>

#include "exec/graph.h"
#include "job/open_table.h"

namespace muster::flow {

// Builds the engine's graph for the actions that run together.
class GraphPlan final : public detail::Plan {
 public:
  // `pipes_read` holds the pipes that this job's earlier plans have used up.
  GraphPlan(Job& job, std::set<std::string>& pipes_read)
      : job_(job), pipes_read_(pipes_read), graph_(job.runtime(), job.checkpoint()) {}

  // Collective. Runs the graph, publishes its files, and hands the actions their results.
  void Run();

  size_t threads() const override { return job_.cluster().threads(); }
  size_t block_bytes() const override { return job_.cluster().sizing().block_bytes; }
  void own(std::shared_ptr<void> part) override { parts_.push_back(std::move(part)); }
  void*& outlet_of(const void* node) override { return outlets_[node]; }
  void on_cut(Finish flush) override;

  void scan(const detail::Source& source, std::function<void(detail::Lane, const detail::Records&)> take,
            Finish finish) override;
  void generate(uint64_t count, std::function<void(detail::Lane, uint64_t)> take, Finish finish) override;
  void replay(detail::Kept& kept, detail::Inlet out) override;
  detail::Inlet aggregate(detail::Reducer reducer, detail::Inlet out) override;
  detail::Inlet group(std::function<void(detail::Lane, std::string_view, const detail::NextValue&)> take, Finish finish,
                      detail::NameOfKey name) override;
  std::pair<detail::Inlet, detail::Inlet> join(
      detail::JoinKind kind,
      std::function<void(detail::Lane, std::string_view, std::string_view, std::optional<std::string_view>)> take,
      Finish finish, detail::NameOfKey name) override;
  detail::Inlet keep(std::shared_ptr<detail::Kept>& kept) override;
  detail::Inlet write(const std::string& path) override;
  detail::Inlet gather(uint64_t limit, size_t element_bytes, bool everywhere,
                       std::function<void(uint64_t, std::string_view)> done) override;

 private:
  Job& job_;
  std::set<std::string>& pipes_read_;
  std::vector<std::unique_ptr<TableSource>> sources_;
  std::vector<std::shared_ptr<void>> parts_;
  std::map<const void*, void*> outlets_;
  std::set<std::string> written_;
  std::vector<std::function<void()>> late_writes_;
  std::vector<std::function<void()>> after_run_;
  Graph graph_;
};

}  // namespace muster::flow
