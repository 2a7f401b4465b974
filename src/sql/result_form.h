// The last steps of a statement's plan, which depend on where its result goes.
#pragma once

#include "exec/graph.h"
#include "job/job.h"
#include "sql/bind/binder.h"
#include "sql/run/destination.h"
#include "sql/sources/json_schema.h"

namespace muster::sql {

// Takes the columns of PARTITION_BY out of `table`, and orders it first by the name of each row's folder.
void Partition(Plan& plan, Table& table, const std::vector<TableOption>& names);

// Turns the JSON columns of one result into STRUCT and LIST, in each of its passes.
class JsonColumns {
 public:
  void Convert(Plan& plan, Table& table);

  // Collective, after a pass. False if a value did not fit; the next pass has wider types.
  bool Held(Job& job);

  // What Held goes by.
  void AddLessonsTo(std::vector<Graph::State>& states);

  // After a pass that is void for another reason, and so may have stopped anywhere.
  void Forget();

 private:
  std::map<const Shape*, JsonSchema> schemas_;
  std::vector<JsonSchema*> in_order_;
};

}  // namespace muster::sql
