#pragma once

#include "base/array.h"
#include "ops/rows/row_log.h"

namespace muster {

// Finds the words that would have given ranks if they were sorted, among any number of them, within the budget.
class Selector {
 public:
  explicit Selector(Runtime runtime) : reservation_(runtime.cluster.budget()), overflow_(runtime) {}

  // `words` are 64 bits each.
  void Add(Worker& worker, std::string_view words);

  // The words of rank `rank`, from 0, and of the next if `and_next`; otherwise the first twice. Leaves it empty.
  std::pair<uint64_t, uint64_t> Take(Worker& worker, uint64_t rank, bool and_next);

 private:
  uint64_t SelectAmongMany(Worker& worker, uint64_t rank);

  Reservation reservation_;
  Array<uint64_t> words_;
  RowLog overflow_;  // All of them, once they do not fit.
};

}  // namespace muster
