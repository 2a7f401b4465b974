#include "sql/in_process.h"

#include "job/gather_profile.h"
#include "sql/sql.h"

namespace muster::testing {

Answer Ask(const std::string& script, const Layout& layout, uint64_t split_bytes, bool skip_errors) {
  const std::string out = "answer.out";
  std::string warnings;
  std::string notes;
  Answer answer{TryOn(layout, [&](Runtime runtime) {
    Console console("test");
    Job job(runtime, {.split_bytes = split_bytes, .on_error = skip_errors ? OnError::kSkip : OnError::kFail}, console);
    sql::RunScript(job, {script, sql::Destination::Of(out)});
    GatherProfile(job, nullptr);
    job.PublishOutputs();
    if (!job.is_first_rank()) return;
    for (const std::string& line : job.warnings()) warnings += line + '\n';
    for (const std::string& line : job.notes()) notes += line + '\n';
  })};
  answer.warnings = warnings;
  answer.notes = notes;
  if (std::filesystem::exists(out)) answer.csv = ReadFile(out);
  std::filesystem::remove(out);
  return answer;
}

}  // namespace muster::testing
