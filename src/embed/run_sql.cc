#include <fmt/core.h>

#include <muster/sql.h>

#include "embed/hosted_sql.h"
#include "report/run_page.h"

namespace muster {
SqlValue::SqlValue(double value) : SqlValue("DOUBLE", fmt::format("{}", value)) {}

struct SqlResult::Contents {
  std::shared_ptr<const arrow::Table> table;
  Profile profile;
};

uint64_t SqlResult::rows() const { return contents_->table->rows(); }
void SqlResult::export_stream(ArrowArrayStream* out) const { arrow::ExportStream(contents_->table, *out); }
std::string SqlResult::report() const { return contents_->profile.workers.empty() ? "" : RunPage(contents_->profile); }

SqlResult run_sql(const std::string& script, const SqlOptions& options) {
  sql::Options own{script, sql::Destination::OfHost(options.in_parts)};
  for (const auto& [name, value] : options.parameters) {
    SetParameter(own, name, value.text ? ParameterOf(value.type, *value.text) : sql::Term());
  }
  for (const auto& [name, table] : options.tables) own.tables.push_back({name, table.stream, table.is_part});
  Outcome outcome = RunHostedSql(std::move(own), options.job_options, {options.on_warning, options.on_progress});
  return SqlResult(
      std::make_shared<SqlResult::Contents>(SqlResult::Contents{outcome.tables[0], std::move(outcome.profile)}));
}

}  // namespace muster
