// Which steps of a plan run, with which columns, and when.
//
// A join needs all of its right side before the left arrives, and LIMIT all of its input. So a plan runs as a sequence
// of graphs, its rounds, and rows that cross from one round to a later one are kept meanwhile. Text is scanned
// once, in the first round that needs it, since its rows cost less to keep than to parse again. Every step runs as
// early as its inputs allow.
#pragma once

#include "sql/plan/plan.h"

namespace muster::sql {

// The nodes whose rows an earlier pass has stored.
struct StoredNode {
  std::shared_ptr<StoredRows> rows;
  Exprs columns;
};
using StoredNodes = std::map<const Node*, StoredNode>;

class Schedule {
 public:
  struct Use {
    const Node* consumer;
    size_t input;
    auto operator<=>(const Use&) const = default;
  };

  struct Entry {
    Exprs needs;
    std::vector<Use> uses;
    bool is_result = false;
    int round = 0;             // They count down to 0.
    int stack = 0;             // What the steps take that its rows stream through.
    bool has_records = false;  // Each of its rows comes from one record of an input.
  };

  // `results` are nodes, each with the columns that are wanted of it.
  Schedule(const Plan& plan, const std::vector<std::pair<const Node*, Exprs>>& results, const StoredNodes& stored);

  // Consumers come before their inputs.
  const std::vector<const Node*>& nodes() const { return nodes_; }
  const Entry& operator[](const Node* node) const { return entries_.at(node); }
  int first_round() const { return first_round_; }

  // How many operators hold rows in that round.
  size_t CountOperators(int round) const;

  // Those of nodes() that scan `source`.
  std::vector<const Node*> ScansOf(const Source& source) const;

  // The ComputeSteps and the left sides of joins that a row of `node` must pass to be used at all.
  Nodes StreamAfter(const Node* node) const;

  // How many of its first rows can be used, if a LIMIT follows and none is dropped before that.
  uint64_t RowsWantedOf(const Node* node) const;

  // The LIMIT, if there is one, that is all that uses `source` and that wants the rows of its first records.
  const Node* LimitOn(const Source& source) const;

 private:
  size_t CountInputs(const Node* node) const { return stored_.contains(node) ? 0 : node->inputs.size(); }
  // How many rounds an input must be ahead of its consumer.
  int LeadOf(const Node* node, size_t input) const;
  void MoveRoundsForward();

  const StoredNodes& stored_;
  std::vector<const Node*> nodes_;
  std::map<const Node*, Entry> entries_;
  int first_round_ = 0;
};

}  // namespace muster::sql
