#pragma once

#include "spectra/model/parameters.h"

namespace muster::spectra {

// A gate as a user gives it. Each type reads only its own fields.
struct GateSpec {
  GateType type = GateType::kFalse;
  std::vector<std::string> parameters;
  double low = 0;
  double high = 0;
  std::vector<Point> points;
  uint32_t mask = 0;
  std::vector<std::string> gates;
};

class Gates {
 public:
  Gates(Parameters& parameters, const Announce& announce) : parameters_(parameters), announce_(announce) {}

  const std::map<std::string, GateId>& ids() const { return ids_; }
  const std::vector<Gate>& all() const { return all_; }
  GateId IdOf(const std::string& name) const { return Named(ids_, name, "gate"); }
  const Gate& Get(const std::string& name) const { return all_[IdOf(name)]; }
  std::vector<std::string> NamesOf(const std::vector<GateId>& gates) const;

  // Creates or replaces. Whatever refers to the name follows.
  void Define(const std::string& name, const GateSpec& spec);

  // Replaces it by a false gate.
  void Delete(const std::string& name);

 private:
  Gate ContourBetween(const Gate& first, const Gate& second) const;
  void RefuseCircle(GateId id, std::vector<GateId> parts) const;

  Parameters& parameters_;
  const Announce& announce_;
  std::vector<Gate> all_;
  std::map<std::string, GateId> ids_;
};

}  // namespace muster::spectra
