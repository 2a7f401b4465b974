#include "planning/plan.h"

#include "cli/commands.h"
#include "sql/keys.h"

namespace muster::cli {

int Plan(Arguments arguments) {
  JobOptions job_options;
  const planning::PlanOptions options = planning::ReadPlanArguments(arguments, job_options);
  return RunJob(kProgram, job_options,
                [&](Job& job) { planning::ComparePartitionKeys(job, sql::KeysOf(job, options.inputs), options); });
}

}  // namespace muster::cli
