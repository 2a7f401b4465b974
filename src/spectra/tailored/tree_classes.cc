// What parameters.h, variables.h and arrays.h do not do inline.
#include <cmath>

#include <fmt/core.h>

#include "spectra/tailored/tree_registry.h"

using muster::spectra::TreeRegistry;

namespace {

TreeRegistry::Column& ColumnOf(CParameterValue* value) { return static_cast<TreeRegistry::Column&>(*value); }

}  // namespace

size_t CParameterValue::current_row = 0;
uint64_t CParameterValue::current_bit = 0;

void CParameterValue::RefuseUnset() const {
  const std::string& name = static_cast<const TreeRegistry::Column&>(*this).name;
  throw(name.empty() ? "a parameter with no name" : name) +
      (current_bit == 0 ? " is read outside an event" : " is read, but not set");
}
void CParameterValue::SetFirst() { TreeRegistry::Get().SetFirst(ColumnOf(this)); }
void CParameterValue::Unset() { TreeRegistry::Get().Unset(ColumnOf(this)); }

ParamType& CEvent::Find(UInt_t id) { return TreeRegistry::Get().WithId(id); }

void CEvent::clear() { TreeRegistry::Get().UnsetAll(); }

CTreeParameter::CTreeParameter() : value_(&TreeRegistry::Get().Named("")) {}

void CTreeParameter::Initialize(const std::string& name) {
  if (isBound() && name != getName())
    throw fmt::format("the tree parameter {} cannot be named {} too", getName(), name);
  value_ = &TreeRegistry::Get().Named(name);
}

void CTreeParameter::Initialize(const std::string& name, UInt_t bins, double low, double high,
                                const std::string& units) {
  Initialize(name);
  if (!std::exchange(ColumnOf(value_).has_range, true)) ColumnOf(value_).range = {low, high, bins, units};
}

void CTreeParameter::Initialize(const std::string& name, UInt_t bits, double low, double width_or_high,
                                const std::string& units, bool is_width) {
  const double high = is_width ? low + std::ldexp(width_or_high, static_cast<int>(std::min(bits, 64U))) : width_or_high;
  Initialize(name, UInt_t{1} << std::min(bits, 30U), low, high, units);
}

int CTreeParameter::getId() const { return static_cast<int>(ColumnOf(value_).id); }
std::string CTreeParameter::getName() const { return ColumnOf(value_).name; }
UInt_t CTreeParameter::getBins() const { return ColumnOf(value_).range.bins; }
double CTreeParameter::getStart() const { return ColumnOf(value_).range.low; }
double CTreeParameter::getStop() const { return ColumnOf(value_).range.high; }
std::string CTreeParameter::getUnit() const { return ColumnOf(value_).range.units; }
void CTreeParameter::setBins(UInt_t bins) { ColumnOf(value_).range.bins = bins; }
void CTreeParameter::setStart(double low) { ColumnOf(value_).range.low = low; }
void CTreeParameter::setStop(double high) { ColumnOf(value_).range.high = high; }
void CTreeParameter::setUnit(const std::string& units) { ColumnOf(value_).range.units = units; }

CTreeVariable::CTreeVariable() : value_(&TreeRegistry::Get().UnnamedValue()) {}

void CTreeVariable::Initialize(const std::string& name, double value, const std::string& units) {
  name_ = name;
  value_ = &TreeRegistry::Get().Variable(name, value, units).value;
}

std::string CTreeVariable::getUnit() const { return TreeRegistry::Get().Variable(name_, 0, "").units; }

namespace muster::spectra {

std::string ElementName(const std::string& base, Int_t index, UInt_t count, Int_t first) {
  const size_t digits = std::to_string(std::max(std::abs(int64_t{first} + count), std::abs(int64_t{first}))).size();
  return fmt::format("{}.{}{:0{}}", base, index < 0 ? "-" : "", std::abs(int64_t{index}), digits);
}

void RefuseIndex(const std::string& base, Int_t index, size_t count, Int_t first) {
  throw fmt::format("the array {} has the elements {} to {}, not {}", base, first,
                    first + static_cast<int64_t>(count) - 1, index);
}

}  // namespace muster::spectra
