#pragma once

#include <functional>
#include <string>

#include "base/error.h"

namespace muster::spectra {

// Something that was done to the catalog.
struct Change {
  enum class Kind : uint8_t { kParameter, kVariable, kSpectrum, kGate, kBinding, kOther };
  enum class Action : uint8_t { kAdd, kDelete, kChange };

  Kind kind = Kind::kOther;
  Action action = Action::kChange;
  std::string name;     // Of kOther: a spectrum whose gate or fold is about to change, or none.
  uint32_t number = 0;  // A spectrum's id, or a binding's slot.
};

// It is called in the middle of an operation, so it must not change the catalog.
using Announce = std::function<void(const Change&)>;

class NotFound : public Error {
 public:
  NotFound(const std::string& kind, const std::string& name)
      : Error("there is no " + kind + " " + Excerpt(name)), name_(name) {}

  const std::string& name() const { return name_; }

 private:
  std::string name_;
};

// The entry of a map by name.
template <class Map>
auto& Named(Map& map, const std::string& name, const char* kind) {
  const auto found = map.find(name);
  if (found == map.end()) throw NotFound(kind, name);
  return found->second;
}

}  // namespace muster::spectra
