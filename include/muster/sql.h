// muster sql inside your own program. docs/library.md is the guide.
#pragma once

#include <concepts>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <muster/arrow.h>
#include <muster/error.h>

namespace muster {

// The value of a parameter. Like a string in quotes, a text takes the type of what it is compared with.
struct SqlValue {
  // NOLINTBEGIN(google-explicit-constructor)
  SqlValue(std::nullptr_t = nullptr) {}
  SqlValue(const char* value) : text(value) {}
  SqlValue(std::string value) : text(std::move(value)) {}
  SqlValue(bool value) : SqlValue("BOOLEAN", value ? "true" : "false") {}
  template <std::integral Whole>
  SqlValue(Whole value) : SqlValue(std::in_range<std::int64_t>(value) ? "BIGINT" : "UBIGINT", std::to_string(value)) {}
  SqlValue(double value);
  // NOLINTEND(google-explicit-constructor)

  // Of any type, as {"DATE", "2024-02-01"} or {"BIGINT[]", "[1, 2]"}.
  SqlValue(std::string type_name, std::string value) : type(std::move(type_name)), text(std::move(value)) {}

  std::string type;
  std::optional<std::string> text;
};

// A table for a script. If the script names it, its stream is read to the end, on the calling thread; the caller still
// releases it. Among several ranks, all that have rows must have the same, unless each has a part.
struct SqlTable {
  ArrowArrayStream* stream = nullptr;  // Null on a rank that does not have the table.
  bool is_part = false;                // The table is then the rows of all ranks, in their order.
};

struct SqlOptions {
  // The values of $name. Those of ? have the names "1", "2" and so on.
  std::map<std::string, SqlValue> parameters{};

  // The options of every job, as they are typed: {"--threads", "4", "--memory=1G"}.
  std::vector<std::string> job_options{};

  std::map<std::string, SqlTable> tables{};

  // Whether each rank keeps a part of the result, rather than rank 0 all of it. The parts are in the order of the
  // ranks.
  bool in_parts = false;

  // These run on the calling thread. If one throws, so does run_sql, and a job that still runs fails on all ranks.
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
// Error. It never ends the process, prints only what the script copies to '-', and leaves signals alone.
//
// Under a launcher, or if the program has started MPI, it is collective: all ranks make the same calls, one at a time,
// and a failure is thrown on all. Otherwise several threads may each run a job.
SqlResult run_sql(const std::string& script, const SqlOptions& options = {});

}  // namespace muster
