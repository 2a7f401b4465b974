#pragma once

#include <unordered_map>
#include <utility>

#include "spectra/model/definitions.h"

namespace muster::spectra {

// The slots of a worker's definitions, by name.
class SlotNames {
 public:
  void Define(const std::vector<std::string>& names) {
    for (Slot slot = slots_.size(); slot < names.size(); ++slot) slots_.emplace(names[slot], slot);
  }

  // Slot 0 if there is none.
  Slot Find(const std::string& name) const {
    const auto found = slots_.find(name);
    return found == slots_.end() ? 0 : found->second;
  }

  // Likewise, but the root will be told to make a missing one, so that users see which channels have data.
  Slot Discover(const std::string& name) {
    const Slot slot = Find(name);
    if (slot == 0) discovered_.push_back(name);
    return slot;
  }
  std::vector<std::string> TakeDiscovered() { return std::exchange(discovered_, {}); }

 private:
  std::unordered_map<std::string, Slot> slots_;
  std::vector<std::string> discovered_;
};

}  // namespace muster::spectra
