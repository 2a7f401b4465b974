#include "spectra/analysis/decoders/parameter_file.h"

namespace muster::spectra {
namespace {

constexpr size_t kUnitsBytes = 32;

// Shows `visit` the fields and the name of each entry in a counted list.
template <class Visit>
void ForEachNamedEntry(RingFields body, size_t field_bytes, Visit visit) {
  RingFields rest = body.from(4);
  for (uint32_t left = body.u32(0); left > 0; --left) {
    const std::string_view text = rest.from(field_bytes).bytes();
    const size_t end = text.find('\0');
    if (end == std::string_view::npos || end == 0)
      throw Unreadable("a name in a parameter file is empty or has no end");
    visit(rest, std::string(text.substr(0, end)));
    rest = rest.from(field_bytes + end + 1);
  }
}

// `write_body` appends to `out`.
template <class WriteBody>
void AppendItem(RingType type, Buffer& out, WriteBody write_body) {
  const size_t start = out.size();
  out.Put(std::array<uint32_t, 3>{0, static_cast<uint32_t>(type), 4});
  write_body();
  Store(out.data() + start, static_cast<uint32_t>(out.size() - start));
}

}  // namespace

std::vector<std::pair<uint32_t, std::string>> ParseParameterDefinitions(RingFields body) {
  std::vector<std::pair<uint32_t, std::string>> definitions;
  ForEachNamedEntry(
      body, 4, [&](RingFields entry, std::string name) { definitions.emplace_back(entry.u32(0), std::move(name)); });
  return definitions;
}

std::vector<SavedVariable> ParseVariableValues(RingFields body) {
  std::vector<SavedVariable> variables;
  ForEachNamedEntry(body, 8 + kUnitsBytes, [&](RingFields entry, std::string name) {
    const std::string_view units = entry.part(8, kUnitsBytes).bytes();
    variables.push_back({std::move(name), entry.f64(0), std::string(units.substr(0, units.find('\0')))});
  });
  return variables;
}

Buffer ParameterFileHead(const std::vector<std::string>& parameters, const std::vector<SavedVariable>& variables) {
  Buffer out;
  AppendItem(RingType::kParameterDefinitions, out, [&] {
    out.Put<uint32_t>(parameters.size());
    for (uint32_t id = 0; id < parameters.size(); ++id) {
      out.Put(id);
      out.Append(parameters[id] + '\0');
    }
  });
  AppendItem(RingType::kVariableValues, out, [&] {
    out.Put<uint32_t>(variables.size());
    for (const SavedVariable& variable : variables) {
      std::string units = variable.units;
      units.resize(kUnitsBytes);
      out.Put(variable.value);
      out.Append(units + variable.name + '\0');
    }
  });
  return out;
}

void AppendParameterItem(uint64_t trigger, std::span<const ParameterValue> values, Buffer& out) {
  AppendItem(RingType::kParameterData, out, [&] {
    out.Put(trigger);
    out.Put<uint32_t>(values.size());
    for (const auto [id, value] : values) {
      out.Put(id);
      out.Put(value);
    }
  });
}

void ParameterReader::TakeDefinitions(RingFields body) {
  try {
    definitions_ = ParseParameterDefinitions(body);
  } catch (const Unreadable&) {
    definitions_.clear();  // The root ends the run here, and says why.
  }
  LookUpAgain();
}

void ParameterReader::LookUpAgain() {
  slots_.clear();
  for (const auto& [id, name] : definitions_) slots_[id] = names_.Find(name);
}

const char* ParameterReader::Read(RingFields body, EventTable& table) const {
  constexpr size_t kEntryBytes = 12;
  if (definitions_.empty()) return "no item before it defines parameters";
  if (body.size() < 12 || body.u32(8) > (body.size() - 12) / kEntryBytes) return "it has fewer parameters than it says";
  ForEachParameterValue(body, [&](ParameterValue set) {
    if (const auto slot = slots_.find(set.id); slot != slots_.end()) table.put(slot->second, set.value);
  });
  return nullptr;
}

}  // namespace muster::spectra
