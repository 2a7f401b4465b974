#pragma once

#include <map>
#include <unordered_map>

#include <muster/event_processor.h>

#include "spectra/model/change.h"
#include "spectra/model/definitions.h"

namespace muster::spectra {

using events::Range;

// What the `parameter` command can say of one.
struct RawParameter {
  std::optional<int> bits;
  std::optional<std::pair<double, double>> limits;
  std::string units;
};

struct Parameter {
  enum class Origin : uint8_t { kMention, kScript, kProcessor };

  std::string units() const { return raw.units.empty() && tree ? tree->units : raw.units; }

  Slot slot = 0;
  uint32_t id = 0;
  Origin origin = Origin::kMention;
  RawParameter raw;
  std::optional<Range> tree;
  bool changed = false;
  bool id_is_given = false;  // Otherwise it gives way to a script that wants it.
};

// Saved definition files assume that compiled code has made their parameters, so one is made when it is first
// mentioned. Such a one may still be created properly, once.
class Parameters {
 public:
  explicit Parameters(const Announce& announce) : announce_(announce) {}

  const std::map<std::string, Parameter>& all() const { return all_; }
  const Parameter& Get(const std::string& name) const { return Named(all_, name, "parameter"); }
  const Parameter& GetTree(const std::string& name) const;
  std::string NameOfId(uint32_t id) const;

  // The tree parameters that scripts have created.
  std::vector<std::string> TreesOfScripts() const;

  const std::vector<std::string>& slot_names() const { return slot_names_; }
  std::vector<std::string> NamesOf(const std::vector<Slot>& slots) const;

  // Makes no parameter.
  Slot SlotOf(const std::string& name);

  Slot Mention(const std::string& name);
  std::vector<Slot> Mention(const std::vector<std::string>& names);

  void Create(const std::string& name, uint32_t id, const RawParameter& raw);
  void CreateTree(const std::string& name, const Range& range);

  // For an event processor or the data, to which it is no fault if the parameter exists.
  Slot Declare(const std::string& name, const Range& range);

  // For compiled code that knows it by its id.
  void KeepId(const std::string& name) { all_.at(name).id_is_given = true; }

  void Delete(const std::string& name);
  void SetRange(const std::string& name, const Range& range);
  void Uncheck(const std::string& name);

 private:
  Parameter& Add(const std::string& name, std::optional<uint32_t> id = {});
  uint32_t FreeId();

  const Announce& announce_;
  std::map<std::string, Parameter> all_;
  std::unordered_map<uint32_t, std::string> by_id_;
  uint32_t free_from_ = 0;  // No lower id is free.
  std::vector<std::string> slot_names_ = {""};
  std::unordered_map<std::string, Slot> slots_;
};

struct Variable {
  double value = 0;  // Tcl writes it directly.
  std::string units;
  bool changed = false;
  uint64_t writes = 0;  // By scripts.
};

// Tree variables. None is ever removed or moved.
class Variables {
 public:
  explicit Variables(const Announce& announce) : announce_(announce) {}

  std::map<std::string, Variable>& all() { return all_; }
  Variable& Get(const std::string& name) { return Named(all_, name, "tree variable"); }

  // Makes it if need be.
  void Set(const std::string& name, double value, const std::string& units);

  // Leaves one that exists as it is. A new one takes what `adopt` gives, if anything.
  const Variable& Declare(const std::string& name, double initial, const std::string& units);

  std::function<std::optional<double>(const std::string& name)> adopt;

 private:
  const Announce& announce_;
  std::map<std::string, Variable> all_;
};

}  // namespace muster::spectra
