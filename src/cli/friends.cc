#include "graph/friends.h"

#include "cli/commands.h"

namespace muster::cli {

int Friends(Arguments arguments) {
  JobOptions job_options;
  const graph::Options options = graph::ReadArguments(arguments, job_options);
  return RunJob(kProgram, job_options, [&](Job& job) { graph::FindFriends(job, options); });
}

}  // namespace muster::cli
