#include "sql/bind/tables/made_tables.h"

#include <fmt/core.h>

#include "base/hash.h"
#include "base/units.h"
#include "columns/number_text.h"
#include "sql/bind/tables/set_operations.h"

namespace muster::sql {
namespace {

// Each column's constants are of one type.
Table TableOfConstants(Plan& plan, const std::vector<std::string>& names, const std::vector<Exprs>& columns) {
  const Node* const rows = plan.Series(columns[0].size());
  Exprs values;
  for (const Exprs& constants : columns) {
    const Type type = constants.empty() ? Type::kText : constants[0]->type;
    const Kernel look_up =
        LiftScalars(type, [type, all = std::make_shared<Exprs>(constants)](const Call& call, size_t row) {
          return Scalar::At((*all)[call.args[0].as<Int>()[row]]->value(), 0, type);
        });
    const Expr* const value =
        plan.exprs().Make(Expr::Kind::kCall, type, names[values.size()], {rows->As<SeriesStep>()->position}, look_up);
    values.push_back(type == Type::kTimestamp ? plan.exprs().WithClock(value, constants[0]->clock) : value);
  }
  Table table{.node = plan.Project(rows, values)};
  for (size_t i = 0; i < names.size(); ++i) table.columns.push_back({names[i], values[i]});
  return table;
}

std::string StatisticsOf(size_t place, Type type) {
  const std::string x = fmt::format("#{}", place);
  const auto text_if = [](bool applies, const std::string& value) { return (applies ? value : "NULL") + "::VARCHAR"; };
  const auto quantile = [&](double share) {
    return text_if(IsNumber(type) || IsTime(type),
                   fmt::format("quantile_{}({}, {})", IsNumber(type) ? "cont" : "disc", x, share));
  };
  return fmt::format(
      "{{column_name: $name{1}, column_type: typeof({0}), min: min({0})::VARCHAR, max: max({0})::VARCHAR, "
      "approx_unique: count(DISTINCT {0}), avg: {2}, std: {3}, q25: {4}, q50: {5}, q75: {6}, count: count(*), "
      "null_percentage: (100 * (count(*) - count({0})) / nullif(count(*), 0))::DECIMAL(9, 2)}},",
      x, place, text_if(IsNumber(type), "avg(" + x + ")"), text_if(IsNumber(type), "stddev(" + x + ")"), quantile(0.25),
      quantile(0.5), quantile(0.75));
}

}  // namespace

Table BindValues(Scope& scope, TermBinder& terms) {
  const std::vector<Terms>& rows = scope.query().rows;
  std::vector<std::string> names;
  while (names.size() < rows[0].size()) names.push_back("col" + std::to_string(names.size()));
  std::vector<Exprs> columns(names.size());
  bool all_constant = true;
  for (const Terms& row : rows) {
    if (row.size() != names.size())
      throw Refusal{fmt::format("this has {}, but the first has {}", FormatCountOf(row.size(), "column"), names.size()),
                    row[0].at};
    for (size_t i = 0; i < row.size() && all_constant; ++i)
      all_constant = columns[i].emplace_back(terms.Bind(row[i]))->is_constant();
  }
  for (size_t i = 0; i < columns.size() && all_constant; ++i) {
    columns[i] = Typer(scope.plan()).Unify(std::move(columns[i]), false);
    all_constant = std::ranges::all_of(columns[i], &Expr::is_constant);
  }
  if (all_constant) return TableOfConstants(scope.plan(), names, columns);

  Query united;
  for (const Terms& row : rows) {
    Query select{.at = row[0].at};
    for (size_t i = 0; i < row.size(); ++i) select.select.push_back({row[i], names[i]});
    united.branches.push_back(std::make_shared<Query>(std::move(select)));
  }
  return BindSetOperation(scope, united);
}

Table SeriesOf(Plan& plan, const std::string& function, Exprs args) {
  Typer typer(plan);
  ExprPool& exprs = plan.exprs();
  args = typer.SeriesArguments(function, std::move(args));
  const auto value_at = [&](const Expr* index) {
    return typer.Call("+", {args[0], typer.Call("*", {args[2], index})});
  };
  const auto holds = [&](const std::string& comparison, const Expr* a, const Expr* b) {
    return typer.Call(comparison, {a, b}) == exprs.Bool(true);
  };
  const Expr* const no_step = typer.Call("*", {args[2], exprs.Whole(0)});
  if (holds("=", args[2], no_step)) throw Refusal{function + " needs a step that is not 0"};
  const std::string within = (holds(">", args[2], no_step) ? "<" : ">") + std::string(function == "range" ? "" : "=");
  // By bisection, since months differ in length. A value that overflows is no constant, and so is not within.
  Int count = 0;
  for (Int bit = Int{1} << 62; bit > 0; bit /= 2)
    count += holds(within, value_at(exprs.Whole(count + bit - 1)), args[1]) ? bit : 0;
  const Node* const rows = plan.Series(count);
  const Expr* const index = rows->As<SeriesStep>()->position;
  Exprs values = {args[0] == exprs.Whole(0) && args[2] == exprs.Whole(1) ? index : value_at(index)};
  const Node* const node = plan.Project(rows, values);
  return {function, {{function, values[0]}}, {}, node};
}

Table DescriptionOf(Plan& plan, const Table& table) {
  constexpr size_t kMostPaths = 2000;
  std::vector<Exprs> columns(2);
  const auto add = [&](const std::string& name, Type type) {
    columns[0].push_back(plan.exprs().String(name));
    columns[1].push_back(plan.exprs().String(NameOf(type)));
  };
  for (const NamedExpr& column : table.columns) {
    add(column.name, column.expr->type);
    if (column.expr->type != Type::kJson || column.expr->origin == nullptr) continue;
    const Shape& shape = *column.expr->origin->shape;
    for (const Shape* inner : shape.Descendants()) {
      if (columns[0].size() < kMostPaths)
        add(column.name + inner->Path().substr(shape.Path().size()), TypeOf(inner->reading()));
    }
  }
  return TableOfConstants(plan, {"column_name", "column_type"}, columns);
}

Table SummaryOf(Scope& scope, Table table, size_t at) {
  constexpr size_t kMostSummarised = 1000;
  if (table.columns.size() > kMostSummarised) throw Refusal{"SUMMARIZE takes up to 1,000 columns; select some", at};
  std::string script = "SELECT unnest([";
  Parameters names;
  for (NamedExpr& column : table.columns) {
    const size_t number = names.values.size() + 1;
    names.values[fmt::format("name{}", number)] = Parameters::Text(column.name);
    script += StatisticsOf(number, column.expr->type);
    // It is shown as it is, so there is no call to warn of how text is ordered.
    Exprs copy = {scope.plan().exprs().CopyOf({column.expr}, column.name)};
    table.node = scope.plan().Add(ComputeStep{copy, {column.expr}}, {table.node}, table.node->order);
    column.expr = copy[0];
  }
  const std::vector<Statement> statements = Parse(script + "], recursive := true)", names);
  try {
    return BindQuery(scope.Over(*statements[0].query, std::move(table)));
  } catch (Refusal& refusal) {
    refusal.at = at;
    throw;
  }
}

const Node* SampleOf(Plan& plan, const Node* rows, const SampleClause& sample) {
  ExprPool& exprs = plan.exprs();
  const Kernel draw = Lift([](Text place) { return static_cast<double>(HashBytes(place) >> 11) * 0x1p-53 * 100; });
  const Expr* const seed = exprs.Whole(static_cast<Int>(sample.seed));
  const Expr* const lot =
      exprs.Make(Expr::Kind::kCall, Type::kDouble, "lot", {plan.Packed(Followed({{seed}}, rows->order))}, draw);
  if (sample.is_percent) {
    const double percent = ParseDouble(sample.size.text).value_or(-1);
    if (!(percent >= 0 && percent <= 100)) throw Refusal{"a sample is from 0% to 100%", sample.size.at};
    return plan.Filter(rows, {Typer(plan).Call("<", {lot, exprs.Constant(Type::kDouble, percent)})});
  }
  const std::optional<uint64_t> count = ParseCount(sample.size.text);
  if (!count) throw Refusal{"a sample is a whole number of rows, or a share such as 0.5%", sample.size.at};
  return plan.Sort(plan.Limit(plan.Sort(rows, {{lot}}), 0, *count), rows->order);
}

void PrepareToStore(Plan& plan, Table& table, StoredTable& stored) {
  for (const NamedExpr& column : table.columns) {
    const Origin origin = column.expr->origin != nullptr ? *column.expr->origin : Origin();
    stored.columns.push_back({column.name, column.expr->type, origin.source, origin.shape, ClockOf(column.expr)});
  }
  Exprs place = {plan.Packed(table.node->order)};
  table.node = plan.Project(table.node, place);
  table.columns.insert(table.columns.begin(), {"position", place[0]});
}

Table ReadStored(Plan& plan, const StoredTable& stored) {
  Table table;
  Exprs columns = {plan.exprs().Column(Type::kText, "position")};
  for (const auto& [name, type, source, shape, clock] : stored.columns) {
    Expr* const column = plan.exprs().Column(type, name);
    column->clock = clock;
    table.columns.push_back({name, columns.emplace_back(plan.Detached(column, source, shape))});
  }
  table.node = plan.Add(StoredStep{stored.rows, columns}, {}, {{columns[0]}});
  return table;
}

}  // namespace muster::sql
