// About how many rows a step gives, from the sizes of the files and their first rows.
#pragma once

#include "sql/plan/plan.h"

namespace muster::sql {

// Every call is collective, since a source is sampled when it is first asked about.
class Estimates {
 public:
  Estimates(const Plan& plan, const Nodes& roots);

  // At least 1.
  double Rows(const Node* node);

  // The share of rows, or of pairs of rows, that meet all the conditions.
  double Selectivity(const Exprs& conditions);

 private:
  struct ScanSample {
    Exprs columns;
    Source::Sample values;
  };

  double Count(const Node* node);
  double CountOfJoin(const Node* node, const JoinStep& step);
  // Of the table that it comes from, before any filter.
  double Distinct(const Expr* expr);
  const ScanSample& SampleOf(const Node* scan);
  // The scan whose sample has all the columns of `expr`, or null.
  const Node* ScanOf(const Expr* expr);
  double ShareOfSample(const Node* scan, const Exprs& conditions);

  const Plan& plan_;
  Exprs decisive_;  // The columns of conditions and keys, which are all that is sampled.
  std::map<const Node*, double> rows_;
  std::map<const Expr*, double> distinct_;
  std::map<const Node*, ScanSample> samples_;
};

}  // namespace muster::sql
