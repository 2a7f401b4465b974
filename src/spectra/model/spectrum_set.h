#pragma once

#include "spectra/model/gates.h"

namespace muster::spectra {

// A spectrum as a user or a file gives it. The fields are those of Spectrum.
struct SpectrumSpec {
  // The names along x or y, as REST and JSON files list them: a column of a gs is one name, with blanks.
  std::vector<std::string> ParametersAlong(size_t axis) const;

  // Of a 2dmproj: one of each pair.
  std::vector<std::string> ProjectedParameters() const;

  std::string name;
  SpectrumType type = SpectrumType::k1D;
  std::vector<std::vector<std::string>> parameters;
  std::vector<Axis> axes;  // Of a summary, only y. Equal limits are taken from the parameter's bits.
  CellType cell_type = CellType::kLong;
  bool snapshot = false;
  bool along_y = false;
  std::vector<std::string> regions;
};

// The definitions of the spectra. Their counts are the sink's.
class SpectrumSet {
 public:
  // The sink has `room_bytes` for counts.
  SpectrumSet(Parameters& parameters, Gates& gates, uint64_t room_bytes, const Announce& announce)
      : parameters_(parameters), gates_(gates), room_bytes_(room_bytes), announce_(announce) {}

  const std::map<std::string, Spectrum>& all() const { return all_; }
  const Spectrum& Get(const std::string& name) const { return Named(all_, name, "spectrum"); }
  std::string NameOfId(uint32_t id) const;
  SpectrumSpec SpecOf(const Spectrum& spectrum) const;

  // "-TRUE-" or "-Ungated-" if it has none.
  std::string GateNameOf(const Spectrum& spectrum) const;

  // With `replace`, one of that name gives way, and leaves the new one its gate.
  const Spectrum& Create(const SpectrumSpec& spec, bool replace = false);
  void Delete(const std::string& name);

  void ApplyGate(const std::string& gate, const std::string& spectrum);
  void Ungate(const std::string& spectrum);
  void ApplyFold(const std::string& gate, const std::string& spectrum);
  void RemoveFold(const std::string& spectrum);

 private:
  std::vector<Axis> AxesOf(const SpectrumSpec& spec) const;
  std::vector<GateId> RegionsOf(const SpectrumSpec& spec) const;
  Spectrum& Edit(const std::string& name);

  Parameters& parameters_;
  Gates& gates_;
  const uint64_t room_bytes_;
  const Announce& announce_;
  std::map<std::string, Spectrum> all_;
  std::unordered_map<uint32_t, std::string> by_id_;
  uint32_t next_id_ = 0;
  uint64_t used_bytes_ = 0;
};

}  // namespace muster::spectra
