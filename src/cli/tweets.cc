#include "tweets/tweets.h"

#include "cli/commands.h"

namespace muster::cli {

int Tweets(Arguments arguments) {
  JobOptions job_options;
  const tweets::Options options = tweets::ReadArguments(arguments, job_options);
  return RunJob(kProgram, job_options, [&](Job& job) { tweets::Analyse(job, options); });
}

}  // namespace muster::cli
