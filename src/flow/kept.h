#pragma once

#include <muster/detail/plan.h>

#include "exec/kept_rows.h"

// The elements of a dataset that was kept, as rows whose keys are their positions.
struct muster::detail::Kept final : RowSink {
 public:
  explicit Kept(Runtime runtime)
      : runtime_(runtime),
        rows_(std::make_unique<KeptRows>(runtime)),
        has_long_positions_(runtime.cluster.threads(), false) {}

  void Consume(Worker& worker, std::string_view block) override;
  void Finish(Worker& worker) override { rows_->Finish(worker); }

  // Collective, once the rows are in. Positions grow with every step, so those of a loop are numbered afresh.
  void ShortenPositions();

  RowLog& rows(const Worker& worker) { return (*rows_)[worker]; }

  Leases leases;

 private:
  Runtime runtime_;
  std::unique_ptr<KeptRows> rows_;
  PerWorker<bool> has_long_positions_;
};
