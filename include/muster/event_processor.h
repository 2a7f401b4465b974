// Event processors for `muster spectra`: they turn the bytes of an event into named parameters. A plugin needs only
// this header, and links to nothing of muster's.
//
//   class Energy : public muster::events::Processor {
//    public:
//     explicit Energy(Setup& setup) : energy_(setup.parameter("energy")), gain_(setup.variable("gain", 1)) {}
//     bool event(Event& event) override {
//       event.set(energy_, event.body().u16(2) * *gain_);
//       return true;
//     }
//    private:
//     Parameter energy_;
//     Variable gain_;
//   };
//
//   MUSTER_PLUGIN(pipeline) { pipeline.add<Energy>("energy"); }
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <muster/event_bytes.h>

namespace muster::events {

// muster refuses a plugin that was built with another. Building it again is all that it takes.
inline constexpr int kInterfaceVersion = 1;

// Tells apart builds of the C++ library whose strings and vectors differ. It is not part of the interface.
inline constexpr std::size_t kLibraryLayout =
    sizeof(std::string) << 16 | sizeof(std::vector<int>) << 8 | sizeof(std::function<void()>);

// A number that each event has or lacks. Setup makes them.
class Parameter {
 private:
  friend class Event;
  friend class Setup;
  explicit Parameter(std::uint32_t slot) : slot_(slot) {}

  std::uint32_t slot_;
};

// A number that outlives events, and that Tcl can change between two of them. Setup makes them.
class Variable {
 public:
  double operator*() const { return *value_; }

 private:
  friend class Setup;
  explicit Variable(const double* value) : value_(value) {}

  const double* value_;
};

// One physics event, valid during one call. It starts with no parameter set; a processor sees what earlier ones set.
class Event {
 public:
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;

  // What follows the body header: of the event or, in a processor for one source, of that source's fragment.
  Bytes body() const { return body_; }

  // From that body header, if there is one.
  std::optional<std::uint64_t> timestamp() const {
    return header_.size() == 0 || header_.u64(4) == UINT64_MAX ? std::nullopt : std::optional(header_.u64(4));
  }
  std::optional<std::uint32_t> source() const {
    return header_.size() == 0 ? std::nullopt : std::optional(header_.u32(12));
  }

  [[gnu::always_inline]] void set(Parameter parameter, double value) { put(parameter.slot_, value); }
  bool has(Parameter parameter) const { return (rows_[parameter.slot_] >> row_ & 1) != 0; }

  // Throws Unreadable unless has(parameter).
  double get(Parameter parameter) const {
    if (!has(parameter)) throw Unreadable(names_[parameter.slot_] + " is read, but not set");
    return values_[parameter.slot_ * kStride + row_];
  }

  void unset(Parameter parameter) {
    if (!has(parameter)) return;
    rows_[parameter.slot_] ^= std::uint64_t{1} << row_;
    if (rows_[parameter.slot_] != 0) return;
    std::uint32_t* entry = --touched_end_;
    while (*entry != parameter.slot_) --entry;
    *entry = *touched_end_;
  }

  // For `return event.unreadable("no trailer")`: rejects the event and has muster report it, as throwing does, only
  // faster.
  bool unreadable(std::string_view cause) {
    cause_ = cause.empty() ? "it is unreadable" : cause;
    return false;
  }

 protected:
  // The rest is not part of the interface. An event is a row in a table of 64, with a column for each parameter.
  static constexpr std::size_t kStride = 72;  // Not a power of two, so that columns do not share cache sets.

  Event() = default;
  ~Event() = default;

  static std::uint32_t slot_of(Parameter parameter) { return parameter.slot_; }

  [[gnu::always_inline]] void put(std::uint32_t slot, double value) {
    if (rows_[slot] == 0) [[unlikely]]
      *touched_end_++ = slot;
    rows_[slot] |= std::uint64_t{1} << row_;
    values_[slot * kStride + row_] = value;
  }

  Bytes body_;
  Bytes header_;
  double* values_ = nullptr;
  std::uint64_t* rows_ = nullptr;
  std::uint32_t* touched_end_ = nullptr;
  const std::string* names_ = nullptr;
  std::string cause_;
  std::uint16_t row_ = 0;
};

// Where one instance of a processor lives.
enum class Role : std::uint8_t {
  kRoot,    // Made once, to learn its parameters and variables. It gets no other call.
  kWorker,  // One in each worker. It gets a share of the events, and every other item.
  kSink,    // The only one of a processor that keeps state, or that follows one. It gets everything, in file order.
};

// The axis that GUIs suggest for a parameter. It changes no value.
struct Range {
  double low = 1;
  double high = 100;
  std::uint32_t bins = 100;
  std::string units = "unknown";
};

// Given to a processor's constructor, and valid only during it. Declare the same names in every role. The same name
// means the same parameter or variable in all processors and scripts.
class Setup {
 public:
  virtual ~Setup() = default;

  virtual Role role() const = 0;

  Parameter parameter(const std::string& name, const Range& range = {}) {
    return Parameter(declare_parameter(name, range));
  }

  // A Tcl global of that name, if there is one already, replaces `initial`.
  Variable variable(const std::string& name, double initial, const std::string& units = "") {
    return Variable(declare_variable(name, initial, units));
  }

  // Elements are named `base.NN` from `first` on, with as many digits as `first + count` has. Use at() for an index
  // that comes from the data.
  std::vector<Parameter> parameters(const std::string& base, std::size_t count, const Range& range = {},
                                    std::size_t first = 0) {
    std::vector<Parameter> handles;
    handles.reserve(count);
    for (std::size_t i = first; i < first + count; ++i)
      handles.push_back(parameter(element(base, i, first + count), range));
    return handles;
  }
  std::vector<Variable> variables(const std::string& base, std::size_t count, double initial,
                                  const std::string& units = "", std::size_t first = 0) {
    std::vector<Variable> handles;
    handles.reserve(count);
    for (std::size_t i = first; i < first + count; ++i)
      handles.push_back(variable(element(base, i, first + count), initial, units));
    return handles;
  }

 private:
  static std::string element(const std::string& base, std::size_t index, std::size_t end) {
    const std::string digits = std::to_string(index);
    return base + '.' + std::string(std::to_string(end).size() - digits.size(), '0') + digits;
  }

  virtual std::uint32_t declare_parameter(const std::string& name, const Range& range) = 0;
  virtual const double* declare_variable(const std::string& name, double initial, const std::string& units) = 0;
};

// What an item that begins, ends, pauses or resumes a run says. Each source of a built run sends its own.
struct StateChange {
  std::uint32_t run = 0;
  double elapsed_s = 0;
  std::uint32_t unix_time = 0;
  std::string_view title;
  std::optional<std::uint32_t> source;
};

// An item that is neither an event nor a state change, such as scalers, or the abnormal end of a run (type 5).
struct Item {
  std::uint32_t type = 0;
  int format = 0;  // 10, 11 or 12.
  Bytes body;
  std::optional<std::uint32_t> source;  // From its body header.
};

// Each instance is used by one thread. An exception from any call but event() ends the job.
class Processor {
 public:
  using Event = events::Event;
  using Parameter = events::Parameter;
  using Setup = events::Setup;
  using Variable = events::Variable;

  virtual ~Processor() = default;

  // False, or an exception, rejects the event: later processors and the spectra do not see it.
  virtual bool event(Event& event) = 0;

  // Say true if an event's result depends on earlier events. The processor, and all after it, then run in the sink.
  virtual bool keeps_state() const { return false; }

  virtual void begin(const StateChange& /*change*/) {}
  virtual void end(const StateChange& /*change*/) {}
  virtual void pause(const StateChange& /*change*/) {}
  virtual void resume(const StateChange& /*change*/) {}
  virtual void other(const Item& /*item*/) {}
};

// A plugin's processors, in the order in which they run. Each T is made as `T(setup, arguments...)`.
class Pipeline {
 public:
  struct Entry {
    std::string name;
    std::optional<std::uint32_t> source;
    std::function<std::unique_ptr<Processor>(Setup&)> make;
  };

  template <class T, class... Arguments>
  void add(const std::string& name, const Arguments&... arguments) {
    entries_.push_back(
        {name, std::nullopt, [arguments...](Setup& setup) { return std::make_unique<T>(setup, arguments...); }});
  }

  // T gets each fragment of a built event that has this source id, and any plain event whose body header has it.
  template <class T, class... Arguments>
  void add_for_source(std::uint32_t source, const std::string& name, const Arguments&... arguments) {
    add<T>(name, arguments...);
    entries_.back().source = source;
  }

  const std::vector<Entry>& entries() const { return entries_; }

 private:
  std::vector<Entry> entries_;
};

}  // namespace muster::events

// Once in a plugin, followed by the body of a function that adds its processors to `pipeline`.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define MUSTER_PLUGIN(pipeline)                                                  \
  extern "C" [[gnu::visibility("default")]] int muster_plugin_version() {        \
    return ::muster::events::kInterfaceVersion;                                  \
  }                                                                              \
  extern "C" [[gnu::visibility("default")]] std::size_t muster_plugin_layout() { \
    return ::muster::events::kLibraryLayout;                                     \
  }                                                                              \
  extern "C" [[gnu::visibility("default")]] void muster_plugin(::muster::events::Pipeline& pipeline)
// NOLINTEND(bugprone-macro-parentheses)
