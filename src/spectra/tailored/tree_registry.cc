#include "spectra/tailored/tree_registry.h"

#include <cmath>

namespace muster::spectra {
namespace {

// The root has not heard of a parameter that is made after start-up, so its id must be one that no script gives.
constexpr uint32_t kFirstLateId = 1 << 30;
constexpr uint32_t kMostListedIds = 1 << 18;

// What SpecTcl lets pass, and the catalog would not.
Range Acceptable(Range range) {
  if (!std::isfinite(range.high - range.low)) return {.units = range.units};
  return {std::min(range.low, range.high), std::max(range.low, range.high), std::max(range.bins, 1U), range.units};
}

}  // namespace

TreeRegistry& TreeRegistry::Get() {
  // Never destroyed, since the destructors of the program's globals may use it.
  static TreeRegistry& registry = *new TreeRegistry;
  return registry;
}

TreeRegistry::Column& TreeRegistry::AddColumn(const std::string& name) {
  Column& column = columns_.emplace_back();
  column.name = name;
  Place(column);
  return column;
}

void TreeRegistry::Place(Column& column) {
  column.slot = table_ == nullptr || column.name.empty() ? 0 : names_->Discover(column.name);
  column.spare_rows = 0;
  column.spare_values.resize(column.slot == 0 ? EventTable::kRows : 0);
  column.rows_ = column.slot == 0 ? &column.spare_rows : table_->row_sets() + column.slot;
  column.column_ = column.slot == 0 ? column.spare_values.data() : table_->values() + column.slot * EventTable::kStride;
}

TreeRegistry::Column& TreeRegistry::Named(const std::string& name) {
  Column*& column = by_name_[name];
  if (column == nullptr) column = &AddColumn(name);
  if (!std::exchange(column->is_tree, true)) {
    column->id = name.empty() ? UINT32_MAX : next_id_++;
    by_id_[column->id] = column;
  }
  return *column;
}

TreeRegistry::Column& TreeRegistry::WithId(uint32_t id) {
  Column*& column = by_id_[id];
  if (column == nullptr) {
    // Scripts make parameters by id for such code.
    std::string name;
    if (definitions_ != nullptr) {
      const auto& ids = definitions_->slots_of_ids;
      const auto known = std::ranges::find(ids, id, &std::pair<uint32_t, Slot>::first);
      if (known != ids.end()) name = definitions_->slot_names[known->second];
    }
    if (!name.empty() && !by_name_.contains(name)) by_name_[name] = &AddColumn(name);
    column = name.empty() ? &AddColumn("") : by_name_.at(name);
  }
  if (id < kMostListedIds) {
    event_.by_id_.resize(std::max<size_t>(event_.by_id_.size(), id + 1));
    event_.by_id_[id] = column;
  }
  return *column;
}

TreeRegistry::Number& TreeRegistry::Variable(const std::string& name, double initial, const std::string& units) {
  return variables_.try_emplace(name, Number{initial, units, std::nan("")}).first->second;
}

void TreeRegistry::DeclareIn(Catalog* catalog) {
  next_id_ = std::max(next_id_, kFirstLateId);
  if (catalog == nullptr) return;
  for (Column& column : columns_) {
    if (column.name.empty() || std::exchange(column.is_declared, true)) continue;
    catalog->parameters.Declare(column.name, Acceptable(column.range));
    if (column.id < kFirstLateId) catalog->parameters.KeepId(column.name);
  }
  for (auto& [name, variable] : variables_) {
    if (name.empty()) continue;
    const auto adopt = std::exchange(catalog->variables.adopt, nullptr);
    const auto& known = catalog->variables.Declare(name, variable.value, variable.units);
    catalog->variables.adopt = adopt;
    if (known.value != variable.value) catalog->variables.Set(name, variable.value, known.units);
  }
}

void TreeRegistry::TakeValues(const std::vector<VariableValue>& given) {
  for (const auto& [name, value, writes] : given) {
    const auto own = variables_.find(name);
    if (own != variables_.end() && std::exchange(own->second.writes, writes) != writes)
      own->second.value = own->second.reported = value;
  }
}

void TreeRegistry::Define(const Definitions& definitions, SlotNames& names) {
  LeaveEvents();
  definitions_ = &definitions;
  names_ = &names;
  if (std::exchange(table_, nullptr) != nullptr) {
    for (Column& column : columns_) Place(column);
  }
  // An id that scripts have given may have changed hands.
  for (const auto& [id, slot] : definitions.slots_of_ids) {
    const auto known = by_id_.find(id);
    if (known != by_id_.end() && known->second->name != definitions.slot_names[slot] &&
        !(known->second->is_tree && known->second->id == id))
      by_id_.erase(known);
  }
  event_.by_id_.clear();
  TakeValues(definitions.variables);
}

void TreeRegistry::BeginTable(EventTable& table) {
  for (Column* const column : spares_set_) column->spare_rows = 0;
  spares_set_.clear();
  if (std::exchange(table_, &table) == &table) return;
  for (Column& column : columns_) Place(column);
}

void TreeRegistry::TakeWrites(std::vector<VariableValue>& written) {
  for (auto& [name, variable] : variables_) {
    const double before = std::exchange(variable.reported, variable.value);
    if (!name.empty() && std::bit_cast<uint64_t>(before) != std::bit_cast<uint64_t>(variable.value))
      written.push_back({name, variable.value, variable.writes});
  }
}

void TreeRegistry::SetFirst(Column& column) {
  if (column.is_tree && column.name.empty())
    throw std::string("a CTreeParameter is set, but has not been given a name");
  if (CParameterValue::current_bit == 0) return;
  column.slot != 0 ? table_->put(column.slot, 0) : spares_set_.push_back(&column);
}

void TreeRegistry::Unset(Column& column) {
  // A plugin's handle is its slot, and nothing more.
  if (column.slot != 0) return table_->unset(std::bit_cast<events::Parameter>(column.slot));
  column.spare_rows &= ~CParameterValue::current_bit;
}

}  // namespace muster::spectra
