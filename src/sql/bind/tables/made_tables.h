// The tables that come from no file.
#pragma once

#include "sql/bind/term_binder.h"

namespace muster::sql {

// Of scope.query().
Table BindValues(Scope& scope, TermBinder& terms);

// range(...) or generate_series(...) of constants.
Table SeriesOf(Plan& plan, const std::string& function, Exprs args);

// The names and types of the columns of `table`, and of the paths inside them.
Table DescriptionOf(Plan& plan, const Table& table);

// A row of statistics for each column.
Table SummaryOf(Scope& scope, Table table, size_t at);

// Which rows are taken depends on their places in the input, and on the seed.
const Node* SampleOf(Plan& plan, const Node* rows, const SampleClause& sample);

// Describes `table` in `stored`, and changes it to the columns that are to be stored.
void PrepareToStore(Plan& plan, Table& table, StoredTable& stored);
Table ReadStored(Plan& plan, const StoredTable& stored);

}  // namespace muster::sql
