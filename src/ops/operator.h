#pragma once

#include "ops/rows/rows.h"

namespace muster {

// A stage that takes one stream of rows from each worker.
class Operator : public Stage, public RowSink {
 public:
  void Finish(Worker& worker) final { finished_[worker] = true; }

 protected:
  explicit Operator(const Cluster& cluster) : finished_(cluster.threads(), false) {}

  // Done once this worker has finished its stream.
  Task InputEnd(Worker& worker) {
    co_await Until([&] { return finished_[worker]; });
  }

 private:
  PerWorker<bool> finished_;
};

// One that keeps far less than it is given, and so says itself what a checkpoint must hold.
class CondensingOperator : public Operator {
 public:
  // From now on, `copy` is given rows that stand for the input so far; all of them once CopyRest has been called.
  void CopyTo(RowSink& copy) { copy_ = &copy; }
  virtual void CopyRest(Worker& /*worker*/) {}

  // Takes such rows back, from any worker of any run, and does not copy them again.
  virtual void Restore(Worker& worker, std::string_view block) = 0;

 protected:
  using Operator::Operator;

  void Copy(Worker& worker, std::string_view rows) {
    if (copy_ != nullptr) copy_->Consume(worker, rows);
  }

 private:
  RowSink* copy_ = nullptr;
};

// Shows each row to a function, which adds what it likes to the next sink. It runs on all workers at once.
class Transform final : public RowSink {
 public:
  using Function = std::function<void(Worker& worker, Row row, RowWriter& out)>;

  Transform(const Cluster& cluster, Function function, RowSink& next)
      : function_(std::move(function)), writers_(cluster.threads(), cluster, next) {}

  void Consume(Worker& worker, std::string_view block) override {
    for (const Row row : Rows(block)) function_(worker, row, writers_[worker]);
  }
  bool Ready(Worker& worker) override { return writers_[worker].Ready(worker); }
  void Finish(Worker& worker) override { writers_[worker].Finish(worker); }

 private:
  Function function_;
  PerWorker<RowWriter> writers_;
};

// Gives the same rows to several sinks.
class Tee final : public RowSink {
 public:
  explicit Tee(std::vector<RowSink*> sinks) : sinks_(std::move(sinks)) {}

  void Consume(Worker& worker, std::string_view block) override {
    for (RowSink* sink : sinks_) sink->Consume(worker, block);
  }
  void Finish(Worker& worker) override {
    for (RowSink* sink : sinks_) sink->Finish(worker);
  }

 private:
  std::vector<RowSink*> sinks_;
};

}  // namespace muster
