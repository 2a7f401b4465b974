// Event processors for the run that `muster gen events` writes:
//   muster spectra run.tcl telescope.tcl --plugin libtelescope.so --source run.evt --out run.spec --batch
#include <muster/event_processor.h>

namespace {

using muster::events::Processor;

// Unpacks and calibrates. Each event stands alone, so every worker runs one.
class Unpacker : public Processor {
 public:
  explicit Unpacker(Setup& setup)
      : raw_(setup.parameters("event.raw", 10, {0, 4096, 4096, "channels"})),
        gammas_(setup.parameters("gamma.energy", 8, {0, 2048, 2048, "keV"})),
        slopes_(setup.variables("gamma.slope", 8, 0.5, "keV/channel")),
        threshold_(setup.variable("particle.threshold", 400, "channels")) {}

  bool event(Event& event) override {
    // Reading past the end would throw, which rejects the event and has it reported.
    const muster::events::Bytes body = event.body();
    for (size_t i = 0; i < raw_.size(); ++i) event.set(raw_[i], body.u16(2 + 2 * i));
    for (size_t i = 0; i < gammas_.size(); ++i) event.set(gammas_[i], event.get(raw_[2 + i]) * *slopes_[i]);
    return event.get(raw_[0]) >= *threshold_;
  }

 private:
  std::vector<Parameter> raw_;
  std::vector<Parameter> gammas_;
  std::vector<Variable> slopes_;
  Variable threshold_;
};

// The time since the event before. It needs every event in order, so it says that it keeps state.
class Interval : public Processor {
 public:
  explicit Interval(Setup& setup) : interval_(setup.parameter("event.interval", {0, 20000, 200, "ticks"})) {}

  bool keeps_state() const override { return true; }
  void begin(const muster::events::StateChange& /*change*/) override { last_.reset(); }

  bool event(Event& event) override {
    const std::optional<uint64_t> now = event.timestamp();
    if (now && last_) event.set(interval_, static_cast<double>(*now - *last_));
    last_ = now;
    return true;
  }

 private:
  Parameter interval_;
  std::optional<uint64_t> last_;
};

}  // namespace

MUSTER_PLUGIN(pipeline) {
  pipeline.add<Unpacker>("unpacker");
  pipeline.add<Interval>("interval");
}
