// muster sql inside your own program. docs/library.md is the guide.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <variant>
#include <vector>

#include <muster/arrow.h>
#include <muster/error.h>

namespace muster {

using SqlValue = std::variant<std::nullptr_t, bool, std::int64_t, double, std::string>;

struct SqlOptions {
  // The values of $name. Those of ? have the names "1", "2" and so on.
  std::map<std::string, SqlValue> parameters{};

  // The options of every job, as they are typed: {"--threads", "4", "--memory=1G"}.
  std::vector<std::string> arguments{};

  // Tables that the script can name. One that it does is read to its end, on another thread; the caller still releases
  // it. Among several ranks, those that do not have the table give null.
  std::map<std::string, ArrowArrayStream*> tables{};

  // Whether each rank keeps a part of the result, rather than rank 0 all of it. The parts are in the order of the
  // ranks.
  bool in_parts = false;

  // These run on the calling thread. If one throws, the job is stopped on all ranks, and run_sql throws the same.
  // The warnings come to rank 0. Progress comes twenty times a second: a line for a terminal, or an empty one.
  std::function<void(const std::string& warning)> on_warning{};
  std::function<void(const std::string& line)> on_progress{};
};

// This rank's rows of a result. They lie in memory as far as the budget allowed, and otherwise where the job spilled,
// until the last copy of this and the last stream are gone. Thread-safe.
class SqlResult {
 public:
  std::uint64_t rows() const;

  // Makes `out` a new stream of all the rows, which the caller releases.
  void export_stream(ArrowArrayStream* out) const;

  // On rank 0, the page that --report would write.
  std::string report() const;

 private:
  friend SqlResult run_sql(const std::string& script, const SqlOptions& options);

  struct Contents;
  explicit SqlResult(std::shared_ptr<const Contents> contents) : contents_(std::move(contents)) {}

  std::shared_ptr<const Contents> contents_;
};

// Runs the statements, and returns the result of the last query; if there is none, a table without columns. Throws
// Error. It never ends the process, prints nothing, and leaves signals alone.
//
// Under a launcher, or if the program has started MPI, it is collective: all ranks make the same calls, one at a time,
// and a failure is thrown on all. Otherwise several threads may each run a job.
SqlResult run_sql(const std::string& script, const SqlOptions& options = {});

}  // namespace muster
