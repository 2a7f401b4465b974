// For EXPLAIN ANALYZE and the report. The steps of a plan call one another on the same threads, so a worker's time and
// spill are charged to a step whenever rows enter it or leave it.
#pragma once

#include "profile/step_profile.h"
#include "sql/plan/explain.h"
#include "sql/run/wiring.h"

namespace muster::sql {

class StepMeters {
 public:
  explicit StepMeters(Cluster& cluster);

  // Each goes in front of `next`. A null node is the output.
  ChunkSink& AddAtInlet(const Wiring& wiring, const Node* node, ChunkSink& next);
  ChunkSink& AddAtOutlet(const Wiring& wiring, const Node* node, ChunkSink& next);

  // Between graphs: what all workers have done since they were last charged.
  void ChargeAll(const Node* node);

  // Collective.
  std::vector<StepProfile> Totals(const std::vector<ExplainedStep>& steps);

 private:
  class Meter;
  struct Reading {
    uint64_t rows = 0;
    uint64_t busy_ns = 0;
    uint64_t spilled_bytes = 0;
  };
  struct Account {
    Reading last;
    std::map<const Node*, Reading> of_steps;
  };

  Reading& Charge(Worker& worker, const Node* node);

  Cluster& cluster_;
  PerWorker<Account> accounts_;
};

}  // namespace muster::sql
