#include <fmt/core.h>

#include <muster/sql.h>

#include "embed/hosted_sql.h"
#include "report/run_page.h"

namespace muster {
namespace {

struct AsParameter {
  sql::Term operator()(std::nullptr_t) const { return {}; }
  sql::Term operator()(bool value) const { return sql::Parameters::OfType("BOOLEAN", value ? "true" : "false"); }
  sql::Term operator()(int64_t value) const { return sql::Parameters::OfType("BIGINT", std::to_string(value)); }
  sql::Term operator()(double value) const { return sql::Parameters::OfType("DOUBLE", fmt::format("{}", value)); }
  sql::Term operator()(const std::string& value) const { return sql::Parameters::Text(value); }
};

}  // namespace

struct SqlResult::Contents {
  std::shared_ptr<const arrow::Table> table;
  Profile profile;
};

uint64_t SqlResult::rows() const { return contents_->table->rows(); }
void SqlResult::export_stream(ArrowArrayStream* out) const { arrow::ExportStream(contents_->table, *out); }
std::string SqlResult::report() const { return contents_->profile.workers.empty() ? "" : RunPage(contents_->profile); }

SqlResult run_sql(const std::string& script, const SqlOptions& options) {
  sql::Options own{script, sql::Destination::OfHost(options.in_parts)};
  for (const auto& [name, value] : options.parameters)
    own.parameters.values[LowerCase(name)] = std::visit(AsParameter(), value);
  for (const auto& [name, stream] : options.tables) own.tables.push_back({name, stream});
  Outcome outcome = RunHostedSql(own, options.arguments, {options.on_warning, options.on_progress});
  return SqlResult(
      std::make_shared<SqlResult::Contents>(SqlResult::Contents{outcome.tables[0], std::move(outcome.profile)}));
}

}  // namespace muster
