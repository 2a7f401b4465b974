// The terms that stand for many columns: *, COLUMNS(...), and UNNEST of an object.
#pragma once

#include "sql/bind/term_binder.h"

namespace muster::sql {

class StarExpander {
 public:
  StarExpander(Scope& scope, TermBinder& terms) : scope_(scope), terms_(terms), typer_(scope.plan()) {}

  void AddToSelectList(const SelectItem& item);

  // The term, once for each column that a COLUMNS in it chooses.
  Exprs BindEach(const Term& term);
  // Which must hold for all those.
  const Expr* BindCondition(const Term& term);

  // The JSON records that were under a star.
  const std::vector<Origin>& open() const { return open_; }
  // Conditions that are always true, but that notice a key which an expanded object was not known to have.
  const Exprs& checks() const { return checks_; }

 private:
  std::vector<NamedExpr> Expand(const Term& star);
  std::vector<NamedExpr> ColumnsOfTables(std::span<Table> tables, bool qualified, size_t at);
  std::vector<NamedExpr> FieldsOf(const Expr* object, size_t at, bool recursive = false);
  void Apply(const Term& change, std::vector<NamedExpr>& columns);
  std::vector<NamedExpr> Choose(const Term& columns_call);
  bool TryToUnnestObject(const Term& unnest);

  Scope& scope_;
  TermBinder& terms_;
  Typer typer_;
  std::vector<Origin> open_;
  Exprs checks_;
};

}  // namespace muster::sql
