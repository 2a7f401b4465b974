// The items of FRIB's parameter files (.par), which hold decoded events. Filters write them.
#pragma once

#include "spectra/analysis/event_table.h"
#include "spectra/analysis/slot_names.h"

namespace muster::spectra {

struct SavedVariable {
  std::string name;
  double value = 0;
  std::string units;
};

struct ParameterValue {
  uint32_t id = 0;
  double value = 0;
};

// Of the items that are written here.
inline constexpr int kFormatOfParameterItems = 12;

// `body` is that of an event: a trigger's number, a count, and the values.
template <class Visit>
void ForEachParameterValue(RingFields body, Visit visit) {
  for (size_t at = 12, left = body.u32(8); left > 0; at += 12, --left)
    visit(ParameterValue{body.u32(at), body.f64(at + 4)});
}

// These throw Unreadable.
std::vector<std::pair<uint32_t, std::string>> ParseParameterDefinitions(RingFields body);
std::vector<SavedVariable> ParseVariableValues(RingFields body);

// The items that a file begins with. A parameter's id is its place in `parameters`.
Buffer ParameterFileHead(const std::vector<std::string>& parameters, const std::vector<SavedVariable>& variables);

void AppendParameterItem(uint64_t trigger, std::span<const ParameterValue> values, Buffer& out);

class ParameterReader {
 public:
  explicit ParameterReader(const SlotNames& names) : names_(names) {}

  void TakeDefinitions(RingFields body);

  // There may be slots for more names now.
  void LookUpAgain();

  // Ids that the file has not defined are passed over. Returns why `body` cannot be read, or null.
  const char* Read(RingFields body, EventTable& table) const;

 private:
  const SlotNames& names_;
  std::vector<std::pair<uint32_t, std::string>> definitions_;
  std::unordered_map<uint32_t, Slot> slots_;
};

}  // namespace muster::spectra
