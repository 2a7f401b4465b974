#include "embed/hosted_sql.h"

namespace muster {

std::vector<const char*> AsArguments(const std::vector<std::string>& words) {
  std::vector<const char*> arguments;
  for (const std::string& word : words) {
    if (word.find('\0') != std::string::npos) throw UsageError(Excerpt(word) + " holds a NUL character");
    arguments.push_back(word.c_str());
  }
  return arguments;
}

Outcome RunHostedSql(const sql::Options& options, const std::vector<std::string>& arguments, const HostCalls& host) {
  JobOptions job_options{.is_hosted = true, .command = CommandText({"muster", "sql", options.script})};
  CommandLine line("muster sql", "");
  job_options.AddRecordsTo(line);
  job_options.AddEncodingTo(line);
  job_options.AddTo(line);
  line.Parse(AsArguments(arguments));
  return RunHosted(job_options, host, [&](Job& job) {
    sql::RunScript(job, options);
    if (job.tables().empty()) job.tables().push_back(job.MakeTable({}));
  });
}

}  // namespace muster
