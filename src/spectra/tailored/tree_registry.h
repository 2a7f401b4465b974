#pragma once

#include <muster_spectcl/core.h>

#include <deque>

#include "spectra/analysis/built_in_processor.h"
#include "spectra/model/catalog.h"

namespace muster::spectra {

// The tree parameters and variables of a tailored program. They are made before main, or later by the thread that is
// running the program's code: the root's while it starts up, and then the worker's.
class TreeRegistry {
 public:
  struct Column : CParameterValue {
    std::string name;  // Empty for an id that no parameter has.
    uint32_t id = 0;
    Range range;
    bool has_range = false;
    bool is_tree = false;
    bool is_declared = false;
    Slot slot = 0;

    // Without a slot, its values are kept here for the program's own use.
    RowSet spare_rows = 0;
    std::vector<double> spare_values;
  };

  struct Number {
    double value = 0;
    std::string units;
    double reported = 0;  // What the root knows.
    uint64_t writes = 0;  // Of the root's scripts, that it has taken.
  };

  static TreeRegistry& Get();

  // With no name, these stand in for an object that has not been initialised.
  Column& Named(const std::string& name);
  Number& Variable(const std::string& name, double initial, const std::string& units);

  Column& WithId(uint32_t id);
  CEvent& event() { return event_; }

  // For a CTreeVariable that has no name yet.
  double& UnnamedValue() { return unnamed_values_.emplace_back(); }

  // Adds what start-up has made so far, and imposes the variables' values on Tcl.
  void DeclareIn(Catalog* catalog);
  void TakeValues(const std::vector<VariableValue>& given);

  // As for a BuiltInProcessor.
  void Define(const Definitions& definitions, SlotNames& names);
  void BeginTable(EventTable& table);
  void TakeWrites(std::vector<VariableValue>& written);

  static void MoveTo(int row) {
    CParameterValue::current_row = row;
    CParameterValue::current_bit = RowSet{1} << row;
  }
  static void LeaveEvents() { CParameterValue::current_bit = 0; }

  // For the row that is current.
  void SetFirst(Column& column);
  void Unset(Column& column);
  void UnsetAll() {
    for (Column& column : columns_) column.clear();
  }

 private:
  Column& AddColumn(const std::string& name);
  void Place(Column& column);

  std::deque<Column> columns_;
  std::map<std::string, Column*> by_name_;
  std::unordered_map<uint32_t, Column*> by_id_;
  std::map<std::string, Number> variables_;
  std::deque<double> unnamed_values_;
  CEvent event_;
  uint32_t next_id_ = 0;

  const Definitions* definitions_ = nullptr;
  SlotNames* names_ = nullptr;
  EventTable* table_ = nullptr;  // Null until columns point into it.
  std::vector<Column*> spares_set_;
};

}  // namespace muster::spectra
