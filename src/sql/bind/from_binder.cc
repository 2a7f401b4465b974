#include "sql/bind/from_binder.h"

#include <fmt/core.h>

#include "sql/bind/source_binder.h"
#include "sql/parse/rewrite.h"

namespace muster::sql {
namespace {

bool IsUnnest(const FromItem& item) {
  return item.kind == FromItem::Kind::kTerm && item.term.kind == Term::Kind::kCall && item.term.text == "unnest";
}

}  // namespace

Table FromBinder::BindTable(const FromItem& item) {
  const Term& term = item.term;
  if (item.with_ordinality) throw Unsupported("WITH ORDINALITY after anything but UNNEST", term.at);
  if (term.kind == Term::Kind::kQuery) return BindQuery(scope_.Nested(*term.query));
  if (term.kind != Term::Kind::kName) return BindSource(plan_, scope_.catalog(), term);

  std::vector<std::string> names;
  if (std::optional<Table> table = scope_.BindWithTable(term.text, term.at, names)) return *std::move(table);
  if (term.text.find_first_of("./") != std::string::npos) {
    return BindSource(plan_, scope_.catalog(),
                      {Term::Kind::kCall, std::string(kReadAnything), term.at, {{Term::Kind::kString, term.text}}});
  }
  throw Refusal{fmt::format("there is no table {}{}", Excerpt(term.text),
                            names.empty() ? "; a file's name goes in single quotes" : SuggestNames(term.text, names)),
                term.at};
}

FromTree FromBinder::Bind(const FromItem& item) {
  if (item.kind != FromItem::Kind::kTerm) return BindJoin(item);
  if (IsUnnest(item)) return BindLateral({plan_.OneRow()}, item);
  Table table = BindTable(item);
  Rename(table, item.alias, item.term.at);
  return {scope_.tables().emplace_back(std::move(table)).node};
}

FromTree FromBinder::BindLateral(FromTree left, const FromItem& item) {
  if (item.term.args.size() != 1) throw Refusal{"UNNEST takes one list", item.term.at};
  const Expr* list = terms_.Bind(item.term.args[0]);
  if (!Sees(left, list)) throw Refusal{"UNNEST in FROM can use only the tables that it is joined to", item.term.at};
  FromTree tree;
  tree.sides.push_back(std::move(left));
  Table table{.name = "unnest"};
  try {
    table.columns.push_back(
        {item.alias.name.empty() ? "unnest" : item.alias.name, typer_.Unnest(list, tree.unnest, item.term.at)});
  } catch (Refusal& refusal) {
    refusal.at = item.term.at;
    throw;
  }
  if (item.with_ordinality) table.columns.push_back({"ordinality", tree.unnest.ordinal});
  Rename(scope_.tables().emplace_back(std::move(table)), item.alias, item.term.at);
  return tree;
}

FromTree FromBinder::BindJoin(const FromItem& item) {
  const size_t first = scope_.tables().size();
  FromTree left = Bind(item.sides[0]);
  const size_t middle = scope_.tables().size();
  FromTree tree;
  if (IsUnnest(item.sides[1])) {
    tree = BindLateral(std::move(left), item.sides[1]);
  } else {
    tree.sides.push_back(std::move(left));
    tree.sides.push_back(Bind(item.sides[1]));
  }
  tree.kind = item.kind == FromItem::Kind::kLeftJoin ? JoinKind::kLeft : JoinKind::kInner;
  const Expr* condition = terms_.BindCondition(item.term);
  for (const std::string& name : item.using_columns) {
    const auto find = [&](std::span<Table> side, bool hide) {
      NamedExpr* column = FindColumn(name, side);
      if (column == nullptr) {
        const Expr* found = BindUnseenColumn(typer_, name, side, item.term.at);
        if (found->origin != nullptr) column = FindColumn(found->origin->shape->name, side);
        if (column == nullptr) return found;
      }
      column->hidden = hide;
      return UseColumn(*column, item.term.at);
    };
    const std::span<Table> tables = scope_.tables();
    condition = typer_.Call("and", {condition, typer_.Call("=", {find(tables.subspan(first, middle - first), false),
                                                                 find(tables.subspan(middle), true)})});
  }
  steps_.Forbid(condition, DeferredSteps::Kind::kSubquery, "ON");
  if (!Sees(tree, condition)) throw Refusal{"ON can use only the tables that it joins", item.term.at};
  tree.conditions = Conjuncts(condition);
  std::erase(tree.conditions, plan_.exprs().Bool(true));
  return tree;
}

bool FromBinder::Sees(const FromTree& tree, const Expr* expr) const {
  return std::ranges::all_of(expr->columns, [&](const Expr* column) {
    if (tree.leaf != nullptr) return plan_.Provides(tree.leaf, column);
    return column == tree.unnest.item || column == tree.unnest.ordinal ||
           std::ranges::any_of(tree.sides, [&](const FromTree& side) { return Sees(side, column); });
  });
}

const Node* FromBinder::Build(const FromTree& tree, Exprs conditions) {
  if (tree.leaf != nullptr) return plan_.Filter(tree.leaf, conditions);
  const auto take_those_of = [&](const FromTree& side, Exprs& from) {
    const auto moved =
        std::ranges::stable_partition(from, [&](const Expr* condition) { return !Sees(side, condition); });
    Exprs taken(moved.begin(), moved.end());
    from.erase(moved.begin(), moved.end());
    return taken;
  };
  Exprs joining = tree.conditions;
  const bool inner = tree.kind == JoinKind::kInner;
  if (inner) std::ranges::copy(std::exchange(conditions, {}), std::back_inserter(joining));
  const Node* const left = Build(tree.sides[0], take_those_of(tree.sides[0], inner ? joining : conditions));
  if (tree.sides.size() == 1) {
    const Node* items = plan_.Filter(plan_.Unnest(left, tree.unnest), joining);
    return inner ? items : plan_.Filter(plan_.RejoinUnmatched(left, items), conditions);
  }
  const Node* const right = Build(tree.sides[1], take_those_of(tree.sides[1], joining));
  return plan_.Filter(plan_.Join(tree.kind, left, right, joining), conditions);
}

}  // namespace muster::sql
