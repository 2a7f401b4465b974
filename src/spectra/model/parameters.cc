#include "spectra/model/parameters.h"

#include <cmath>

#include <fmt/core.h>

namespace muster::spectra {
namespace {

// Each takes 576 bytes in every worker.
constexpr size_t kMostParameters = 200'000;

void CheckRange(const Range& range) {
  if (!std::isfinite(range.high - range.low)) throw Error("the limits must be finite");
  if (range.low > range.high)
    throw Error(fmt::format("the low limit {} is above the high limit {}", range.low, range.high));
  if (range.bins == 0) throw Error("the number of bins must be 1 or more");
}

}  // namespace

const Parameter& Parameters::GetTree(const std::string& name) const {
  const auto found = all_.find(name);
  if (found == all_.end() || !found->second.tree) throw NotFound("tree parameter", name);
  return found->second;
}

std::string Parameters::NameOfId(uint32_t id) const {
  const auto found = by_id_.find(id);
  if (found == by_id_.end()) throw NotFound("parameter with the id", std::to_string(id));
  return found->second;
}

std::vector<std::string> Parameters::NamesOf(const std::vector<Slot>& slots) const {
  std::vector<std::string> names;
  names.reserve(slots.size());
  for (const Slot slot : slots) names.push_back(slot_names_[slot]);
  return names;
}

std::vector<std::string> Parameters::TreesOfScripts() const {
  std::vector<std::string> names;
  for (const auto& [name, parameter] : all_) {
    if (parameter.tree && parameter.origin == Parameter::Origin::kScript) names.push_back(name);
  }
  return names;
}

uint32_t Parameters::FreeId() {
  while (by_id_.contains(free_from_)) ++free_from_;
  return free_from_;
}

Slot Parameters::SlotOf(const std::string& name) {
  if (const auto known = slots_.find(name); known != slots_.end()) return known->second;
  if (name.empty()) throw Error("a parameter's name cannot be empty");
  if (slots_.size() == kMostParameters) throw Error("there are 200,000 parameters already, which is the limit");
  slot_names_.push_back(name);
  return slots_[name] = slot_names_.size() - 1;
}

Parameter& Parameters::Add(const std::string& name, std::optional<uint32_t> id) {
  const Parameter added{SlotOf(name), id.value_or(FreeId())};
  by_id_[added.id] = name;
  Parameter& parameter = all_[name] = added;
  announce_({Change::Kind::kParameter, Change::Action::kAdd, name});
  return parameter;
}

Slot Parameters::Mention(const std::string& name) {
  if (!all_.contains(name)) Add(name).tree = Range();
  return slots_.at(name);
}

std::vector<Slot> Parameters::Mention(const std::vector<std::string>& names) {
  std::vector<Slot> slots;
  slots.reserve(names.size());
  for (const std::string& name : names) slots.push_back(Mention(name));
  return slots;
}

void Parameters::Create(const std::string& name, uint32_t id, const RawParameter& raw) {
  const auto known = all_.find(name);
  if (known != all_.end() && known->second.origin != Parameter::Origin::kMention) {
    throw Error(fmt::format("there is a parameter {} already", Excerpt(name)));
  }
  if (const auto holder = by_id_.find(id); holder != by_id_.end() && Get(holder->second).id_is_given) {
    throw Error(fmt::format("the parameter {} has the id {} already", Excerpt(holder->second), id));
  }
  if (raw.bits && (*raw.bits < 1 || *raw.bits > 31)) throw Error("a parameter has 1 to 31 bits");
  if (known != all_.end()) Delete(name);
  if (by_id_.contains(id)) {
    const std::string holder = by_id_.at(id);
    by_id_[all_.at(holder).id = FreeId()] = holder;
  }
  Parameter& parameter = Add(name, id);
  parameter.id_is_given = true;
  parameter.origin = Parameter::Origin::kScript;
  parameter.raw = raw;
}

void Parameters::CreateTree(const std::string& name, const Range& range) {
  CheckRange(range);
  Parameter& parameter = all_.contains(name) ? all_.at(name) : Add(name);
  if (parameter.tree && parameter.origin != Parameter::Origin::kMention) {
    throw Error(fmt::format("there is a tree parameter {} already", Excerpt(name)));
  }
  parameter.origin = Parameter::Origin::kScript;
  parameter.tree = range;
}

Slot Parameters::Declare(const std::string& name, const Range& range) {
  CheckRange(range);
  Parameter& parameter = all_.contains(name) ? all_.at(name) : Add(name);
  const bool mentioned = parameter.origin == Parameter::Origin::kMention;
  if (!parameter.tree || (mentioned && !parameter.changed)) parameter.tree = range;
  if (mentioned) parameter.origin = Parameter::Origin::kProcessor;
  return parameter.slot;
}

void Parameters::Delete(const std::string& name) {
  const Change change{Change::Kind::kParameter, Change::Action::kDelete, name};
  const uint32_t id = Get(name).id;
  free_from_ = std::min(free_from_, id);
  by_id_.erase(id);
  all_.erase(change.name);
  announce_(change);
}

void Parameters::SetRange(const std::string& name, const Range& range) {
  CheckRange(range);
  GetTree(name);
  all_.at(name).tree = range;
  all_.at(name).changed = true;
}

void Parameters::Uncheck(const std::string& name) {
  GetTree(name);
  all_.at(name).changed = false;
}

void Variables::Set(const std::string& name, double value, const std::string& units) {
  if (name.empty()) throw Error("a variable's name cannot be empty");
  const auto [entry, added] = all_.try_emplace(name);
  entry->second = {value, units, true, entry->second.writes + 1};
  announce_({Change::Kind::kVariable, added ? Change::Action::kAdd : Change::Action::kChange, name});
}

const Variable& Variables::Declare(const std::string& name, double initial, const std::string& units) {
  if (!all_.contains(name)) {
    const std::optional<double> adopted = adopt ? adopt(name) : std::nullopt;
    Set(name, adopted.value_or(initial), units);
    Get(name).changed = false;
    Get(name).writes = adopted ? 1 : 0;
  }
  return Get(name);
}

}  // namespace muster::spectra
