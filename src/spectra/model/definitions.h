// What the workers must know to analyse events. All of it is plain data, so that it can be sent.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace muster::spectra {

// A parameter's column in an event. A name keeps its slot for good, and nothing reads slot 0.
using Slot = uint32_t;

// Gates are never removed, so this is also the index of one.
using GateId = uint32_t;

// Cell 0 is the underflow, cell c + 1 is channel c, and the last is the overflow.
struct Axis {
  uint32_t cells() const { return bins + 2; }

  // The reference for CellsOf. NaN overflows.
  uint32_t CellOf(double value) const {
    if (value < low) return 0;
    return value < high ? 1 + static_cast<uint32_t>(bins * (value - low) / (high - low)) : bins + 1;
  }

  // A whole `channel` gives its low edge.
  double PlaceOf(double channel) const { return low + channel * (high - low) / bins; }

  double low = 0;
  double high = 0;
  uint32_t bins = 0;
};

struct Point {
  float x = 0;
  float y = 0;
};

enum class GateType : uint8_t {
  kSlice,
  kContour,
  kBand,
  kGammaSlice,
  kGammaContour,
  kGammaBand,
  kAnd,
  kOr,
  kNot,
  kTrue,
  kFalse,
  kEqualMask,
  kAndMask,
  kNotMask,
  kBetweenBands,  // Only while being defined; it becomes a contour.
};

struct Gate {
  bool is_gamma() const { return type >= GateType::kGammaSlice && type <= GateType::kGammaBand; }
  bool is_band() const { return type == GateType::kBand || type == GateType::kGammaBand; }

  std::string name;
  GateType type = GateType::kFalse;
  std::vector<Slot> parameters;
  float low = 0;
  float high = 0;
  std::vector<Point> points;
  uint32_t mask = 0;
  std::vector<GateId> gates;
};

enum class SpectrumType : uint8_t {
  k1D,
  k2D,
  kSummary,
  kBitmask,
  kGamma1D,
  kGamma2D,
  kDeluxe,
  kGammaSummary,
  kPairs,
  kStripChart,
  kProjection,
};

// Whether its x axis numbers its parameters.
inline bool IsSummary(SpectrumType type) {
  return type == SpectrumType::kSummary || type == SpectrumType::kGammaSummary;
}

enum class CellType : uint8_t { kLong, kWord, kByte };

struct Spectrum {
  uint32_t id = 0;  // Never used again.
  std::string name;
  SpectrumType type = SpectrumType::k1D;
  std::vector<std::vector<Slot>> parameters;  // One list; but x and y for gd, and each column for gs.
  std::vector<Axis> axes;                     // A summary's x axis too.
  CellType cell_type = CellType::kLong;
  std::optional<GateId> gate;
  std::optional<GateId> fold;
  bool ungated = false;   // It once had a gate.
  bool snapshot = false;  // It never fills.
  bool along_y = false;   // This and `regions`, a contour for each pair, are a 2dmproj's.
  std::vector<GateId> regions;
};

// Its body is the Tcl procedure `name`_Procedure.
struct Pseudo {
  std::string name;
  Slot output = 0;
  std::vector<Slot> inputs;
  std::string body;
};

enum class FilterFormat : uint8_t { kParameterFile, kXdr };

struct Filter {
  // Unless one is given, the file's name tells.
  FilterFormat format() const {
    return given_format.value_or(path.ends_with(".flt") ? FilterFormat::kXdr : FilterFormat::kParameterFile);
  }

  std::string name;
  GateId gate = 0;
  std::vector<Slot> parameters;
  std::string path;
  std::optional<uint32_t> file;  // Its open file in the sink, while it is enabled.
  std::optional<FilterFormat> given_format;
};

// Which pipeline gets the fragments of one source.
struct FragmentRoute {
  uint32_t source = 0;
  uint32_t pipeline = 0;
};

// One event processor.
struct Step {
  enum class Kind : uint8_t {
    kDecoder,
    kPlugin,
    kLinked,    // Into a tailored program.
    kUnpacker,  // Of built events; see `evbunpack`.
  };

  // As `pman` knows it.
  std::string ListedName() const { return source ? name + '@' + std::to_string(*source) : name; }

  Kind kind = Kind::kDecoder;
  std::string name;
  std::string library;  // Of a plugin.
  uint32_t entry = 0;   // Among the plugin's processors, or the program's.
  std::optional<uint32_t> source;
  bool keeps_state = false;
  bool implied = false;  // By a map, until the decoder is named.
  bool removed = false;

  // Of an unpacker.
  double clock_mhz = 0;
  std::string base;  // Of its parameters' names.
  std::vector<FragmentRoute> routes;
};

struct Pipeline {
  std::string name;
  std::vector<uint32_t> steps;
};

// The user's names for the channels of one module. An empty name leaves a channel out.
struct ChannelMap {
  std::string decoder;
  uint32_t module = 0;
  std::vector<std::string> names;
};

struct VariableValue {
  std::string name;
  double value = 0;
  uint64_t writes = 0;  // By scripts, so far.
};

// What a tailored program's code got from the root as it started, so that it starts alike on the other ranks.
struct StartUpRecord {
  std::vector<std::optional<std::string>> answers;  // Of Tcl; none where it failed.
  std::vector<VariableValue> variables;             // Before OnInitialize.
};

// Steps and pipelines are never erased, so an index stands for one for good.
struct Processing {
  const Pipeline& current() const { return pipelines[in_use]; }

  // `first` and the steps that their unpackers pass fragments to, each once.
  std::vector<uint32_t> Reached(std::span<const uint32_t> first) const;

  std::vector<Step> steps;
  std::vector<Pipeline> pipelines = {{"default"}};
  uint32_t in_use = 0;
  std::vector<ChannelMap> maps;
  bool reads_parameter_items = false;
  bool is_default = false;  // The user has named no processor.
  StartUpRecord start_up;
};

// The source that is attached.
struct Attachment {
  uint64_t number = 0;
  std::string description;
  std::vector<std::string> inputs;  // As messages name them.
};

struct Definitions {
  std::vector<std::string> slot_names;
  std::vector<std::pair<uint32_t, Slot>> slots_of_ids;
  std::vector<VariableValue> variables;
  std::vector<Gate> gates;
  std::vector<Spectrum> spectra;  // Those that fill.
  std::vector<Pseudo> pseudos;    // In the order in which they run.
  std::vector<Filter> filters;    // Those that are enabled.
  Processing processing;
  Attachment attachment;
  std::string tcl_state;  // For pseudos: a script that gives an interpreter the root's procedures and variables.
};

}  // namespace muster::spectra
