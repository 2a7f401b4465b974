// muster plan. docs/plan.md defines its figures.
#pragma once

#include "job/job.h"
#include "planning/partitions.h"

namespace muster::planning {

struct PlanOptions {
  std::vector<std::string> inputs;
  Question question;
  uint64_t task_overhead = 50;
  uint64_t network_cost = 3;
  bool json = false;
  std::string report;   // A page to write, if any.
  std::string command;  // For its top.
};

// Those of muster plan. Throws as CommandLine::Parse does.
PlanOptions ReadPlanArguments(Arguments arguments, JobOptions& job_options);

// Collective. Prints to standard output, or gives a table.
void ComparePartitionKeys(Job& job, const KeySource& source, PlanOptions options);

}  // namespace muster::planning
