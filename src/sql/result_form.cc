#include "sql/result_form.h"

#include <fmt/format.h>

#include "cluster/collectives.h"
#include "sql/bind/scope.h"

namespace muster::sql {

void Partition(Plan& plan, Table& table, const std::vector<TableOption>& names) {
  std::vector<NamedExpr> keys;
  for (const TableOption& name : names) {
    const NamedExpr* const column = FindColumn(name.text, {&table, 1});
    if (column == nullptr)
      throw Refusal{fmt::format("PARTITION_BY names {}, which the result does not have", Excerpt(name.text)), name.at};
    keys.push_back(*column);
    table.columns.erase(table.columns.begin() + (column - table.columns.data()));
  }
  if (table.columns.empty()) throw Refusal{"PARTITION_BY leaves no column for the files", names[0].at};
  Exprs values;
  std::string identity = "folder";
  for (const NamedExpr& key : keys) {
    values.push_back(key.expr);
    identity += " " + Excerpt(key.name);
  }
  Kernel kernel = LiftScalars(Type::kText, [keys](const Call& call, size_t row) {
    Buffer& folder = call.arena.Begin();
    for (size_t i = 0; i < keys.size(); ++i)
      AppendHiveFolder(folder, keys[i].name, keys[i].expr->type, Scalar::At(call.args[i], row, keys[i].expr->type));
    return Scalar::Of(call.arena.End());
  });
  table.node = plan.Sort(
      table.node, {{plan.exprs().Make(Expr::Kind::kLenientCall, Type::kText, identity, values, std::move(kernel))}});
}

void JsonColumns::Convert(Plan& plan, Table& table) {
  Exprs values;
  for (const NamedExpr& column : table.columns) {
    const Origin* const origin = column.expr->origin;
    values.push_back(column.expr);
    // A pipe cannot be read again.
    if (column.expr->type != Type::kJson || origin == nullptr || !origin->source->is_json() ||
        origin->source->has_pipe() || origin->shape->reading() != Reading::kJson)
      continue;
    const auto [entry, is_new] = schemas_.try_emplace(origin->shape, *origin->shape);
    JsonSchema& schema = entry->second;
    if (is_new) in_order_.push_back(&schema);
    values.back() = plan.exprs().Make(Expr::Kind::kCall, schema.type(), fmt::format("structured {}", fmt::ptr(&schema)),
                                      {column.expr}, schema.MakeKernel());
  }
  table.node = plan.Project(table.node, values);
  for (size_t i = 0; i < values.size(); ++i) table.columns[i].expr = values[i];
}

bool JsonColumns::Held(Job& job) {
  bool held = true;
  for (JsonSchema* schema : in_order_)
    held &= !schema->Widen(AllGather(job.network(), job.main_worker(), schema->TakeLessons()));
  if (!held) job.Note("started again, since the first records did not show all that their objects and arrays hold");
  return held;
}

void JsonColumns::AddLessonsTo(std::vector<Graph::State>& states) {
  for (JsonSchema* schema : in_order_)
    states.push_back(
        {[schema] { return schema->Lessons(); }, [schema](std::string_view saved) { schema->Relearn(saved); }});
}

void JsonColumns::Forget() {
  for (JsonSchema* schema : in_order_) schema->TakeLessons();
}

}  // namespace muster::sql
