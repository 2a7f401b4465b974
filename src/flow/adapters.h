// The engine's sinks and consumers, each passing on to the functions that the public templates give.
#pragma once

#include <muster/detail/plan.h>

#include "exec/scan.h"
#include "formats/table/table_source.h"
#include "ops/group.h"
#include "ops/hash/combiner.h"
#include "ops/join.h"

namespace muster::flow {

using detail::Lane;
using Finisher = detail::Plan::Finish;

inline Lane LaneOf(Worker& worker) { return {&worker, static_cast<size_t>(worker.thread())}; }

inline detail::Inlet InletTo(RowSink& sink) {
  return {[&sink](Lane lane, std::string_view block) {
            sink.Consume(*lane.worker, block);
            lane.worker->Poll();
          },
          [&sink](Lane lane) { sink.Finish(*lane.worker); }};
}

class InletSink final : public RowSink {
 public:
  explicit InletSink(detail::Inlet inlet) : inlet_(std::move(inlet)) {}

  void Consume(Worker& worker, std::string_view block) override {
    const PhaseScope phase(worker.recorder(), Phase::kCompute);
    inlet_.take(LaneOf(worker), block);
  }
  void Finish(Worker& worker) override { inlet_.finish(LaneOf(worker)); }

 private:
  detail::Inlet inlet_;
};

class ReducerCombiner final : public Combiner {
 public:
  explicit ReducerCombiner(detail::Reducer reducer) : reducer_(std::move(reducer)) {}

  size_t folds_below() const override { return reducer_.fold_in_place ? SIZE_MAX : 0; }
  void FoldAll(std::span<const Fold> folds) const override {
    static_assert(sizeof(Fold) == sizeof(detail::Reducer::Fold));
    reducer_.fold_in_place(reinterpret_cast<const detail::Reducer::Fold*>(folds.data()), folds.size());
  }
  void Combine(std::string_view state, std::string_view value, Buffer& combined) const override {
    combined.Clear();
    combined.Append(reducer_.combine(state, value));
  }

 private:
  detail::Reducer reducer_;
};

class GroupConsumer final : public Group::Consumer {
 public:
  using Function = std::function<void(Lane, std::string_view, const detail::NextValue&)>;

  GroupConsumer(Function take, Finisher finish) : take_(std::move(take)), finish_(std::move(finish)) {}

  void Take(Worker& worker, GroupReader& group) override {
    take_(LaneOf(worker), group.key(), [&group] {
      const std::optional<Row> row = group.Next();
      return row ? std::optional(row->value()) : std::nullopt;
    });
  }
  void Finish(Worker& worker) override { finish_(LaneOf(worker)); }

 private:
  Function take_;
  Finisher finish_;
};

class JoinConsumer final : public Join::Consumer {
 public:
  using Function = std::function<void(Lane, std::string_view, std::string_view, std::optional<std::string_view>)>;

  JoinConsumer(Function take, Finisher finish) : take_(std::move(take)), finish_(std::move(finish)) {}

  void Take(Worker& worker, Row left, std::optional<std::string_view> right) override {
    take_(LaneOf(worker), left.key(), left.value(), right);
  }
  void Finish(Worker& worker) override { finish_(LaneOf(worker)); }

 private:
  Function take_;
  Finisher finish_;
};

class RecordSink final : public BatchSink {
 public:
  using Function = std::function<void(Lane, const detail::Records&)>;

  RecordSink(const TableSource& source, Function take, Finisher finish)
      : source_(source), take_(std::move(take)), finish_(std::move(finish)) {}

  void Consume(Worker& worker, const Batch& batch) override;
  void Finish(Worker& worker) override { finish_(LaneOf(worker)); }

 private:
  const TableSource& source_;
  Function take_;
  Finisher finish_;
};

}  // namespace muster::flow
