#include "sql/in_process.h"

#include "sql/sql.h"

namespace muster::testing {

Answer Ask(const std::string& script, const Layout& layout, uint64_t split_bytes, bool skip_errors) {
  const std::string out = "answer.out";
  Answer answer{TryOn(layout, [&](Runtime runtime) {
    Console console("test");
    Job job(runtime, {.split_bytes = split_bytes, .on_error = skip_errors ? OnError::kSkip : OnError::kFail}, console);
    sql::RunScript(job, {script, out});
    job.PublishOutputs();
  })};
  if (std::filesystem::exists(out)) answer.csv = ReadFile(out);
  std::filesystem::remove(out);
  return answer;
}

}  // namespace muster::testing
