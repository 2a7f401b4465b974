// Binds one query. Its parts are in block_*.cc.
#pragma once

#include "sql/bind/binder.h"
#include "sql/parse/script.h"

namespace muster::sql {

class Block {
 public:
  // `outer` has the WITH tables that this query can see: the first `visible_tables` of its own, and those it sees.
  Block(Plan& plan, Catalog& catalog, const Query& query, Block* outer, size_t visible_tables, int depth);

  Table Bind();

 private:
  // FROM, before it is known which conditions of WHERE can move into it.
  struct FromTree {
    const Node* leaf = nullptr;
    std::vector<FromTree> sides;  // Two for a join; one for UNNEST.
    JoinKind kind = JoinKind::kInner;
    Exprs conditions;
    UnnestStep unnest{};
  };

  struct Item {
    std::string name;
    const Term* term = nullptr;  // Null if it came from a star.
    bool aliased = false;
    const Expr* expr = nullptr;
    bool binding = false;
  };

  // A column that an expression already uses, but whose step is only added once it is known where it belongs.
  struct Deferred {
    enum class Kind : uint8_t { kSubquery, kUnnest, kWindow, kAggregate };

    Kind kind = Kind::kSubquery;
    size_t at = 0;
    Table subquery;
    const Expr* tested = nullptr;  // For IN.
    UnnestStep unnest{};
    WindowStep window;
  };

  // block.cc: the clauses.
  Table BindNested(const Query& query);
  void BindSelect();
  void BindUnion();
  void ListItems();
  const Expr* BindItem(Item& item);
  Item* ItemNamedBy(const Term& term, bool before_columns);
  void BindGroupKeys();
  SortKeys BindOrder();
  void ApplyWhere(const FromTree& from);
  void ApplyDistinct(SortKeys& order);
  uint64_t BindCount(const std::optional<Term>& term, uint64_t absent);

  // block_from.cc
  FromTree BindFrom(const FromItem& item);
  FromTree BindJoin(const FromItem& item);
  FromTree BindLateral(FromTree left, const FromItem& item);
  Table BindTable(const FromItem& item);
  Table BindSource(const SourceSpec& spec, size_t at);
  static void Rename(Table& table, const Alias& alias, size_t at);
  bool Sees(const FromTree& tree, const Expr* expr) const;
  const Node* Build(const FromTree& tree, Exprs conditions);

  // block_terms.cc
  const Expr* BindTerm(const Term& term);
  const Expr* BindBareTerm(const Term& term);
  const Expr* BindCast(const Term& term);
  const Expr* BindCall(const Term& term);
  const Expr* BindAddedMonths(const Term& term);
  const Expr* BindName(const std::string& name, size_t at);
  const Expr* BindField(const Term& term);
  static NamedExpr* FindColumn(const std::string& name, std::span<Table> tables, bool even_hidden = false);
  static const Expr* Use(const NamedExpr& column, size_t at);
  const Expr* BindUnseen(const std::string& name, std::span<Table> tables, size_t at);
  bool OuterHas(const std::string& name);

  // block_aggregates.cc: these give null for another function.
  const Expr* BindAggregate(const Term& term);
  const Expr* BindRanking(const Term& term);
  const Expr* BindPlainAggregate(const Term& term, std::string_view name, const Exprs& args);
  const Expr* BindOrderedAggregate(const Term& term, std::string_view name, const Exprs& args, const Expr* filter);
  const Expr* AddAggregate(const Term& term, AggregateCall call, Type type);
  const Expr* AddWindow(const Term& term, WindowStep step, const Expr* result);
  SortKeys BindKeys(const std::vector<Ordering>& order);

  // block_place.cc
  void Forbid(const Expr* expr, Deferred::Kind least, std::string_view where) const;
  bool UsesWindowOrUnnest(const Expr* expr) const;
  // Adds the steps for the deferred columns of `expr`, and returns it in terms of what node_ then provides.
  const Expr* Place(const Expr* expr, size_t at);
  const Expr* PlaceColumn(const Expr* column, size_t at);
  const Expr* PlaceSubquery(const Deferred& deferred);
  void PlaceGroupedWindow(WindowStep window);
  void PlaceWindows();
  void PlaceAggregates();

  Plan& plan_;
  ExprPool& exprs_;
  Typer typer_;
  Catalog& catalog_;
  const Query& query_;
  Block* const outer_;
  const size_t visible_tables_;
  const int depth_;

  std::vector<Table> tables_;
  std::vector<Item> items_;
  std::vector<Origin> open_;  // Of the tables under a star.
  bool aliases_first_ = false;
  std::map<size_t, Deferred> deferred_;  // By slot.
  std::vector<AggregateCall> aggregates_;
  std::optional<std::pair<const Expr*, const Expr*>> unnested_;  // The select list's list, and its typed item.
  Exprs keys_;
  bool grouped_ = false;
  const Node* node_ = nullptr;
  std::map<const Expr*, const Expr*> placed_;
};

// The conditions that are joined by AND.
Exprs Conjuncts(const Expr* condition);

}  // namespace muster::sql
