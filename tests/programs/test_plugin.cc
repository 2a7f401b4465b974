// Processors that show what they are told. Built a second time with OTHER_VERSION, it claims another interface.
#include <muster/event_processor.h>

#ifdef OTHER_VERSION
extern "C" int muster_plugin_version() { return muster::events::kInterfaceVersion + 1; }
#else

namespace {

using namespace muster::events;

// Sets NAME.heard to the sum of what it has been told, and NAME.role.
template <bool kKeepsState>
class Listener : public Processor {
 public:
  explicit Listener(Setup& setup)
      : role_(setup.role()), heard_(setup.parameter(Name() + ".heard")), where_(setup.parameter(Name() + ".role")) {}

  bool keeps_state() const override { return kKeepsState; }
  void begin(const StateChange& change) override { sum_ += change.run; }
  void pause(const StateChange& /*change*/) override { sum_ += 10; }
  void resume(const StateChange& /*change*/) override { sum_ += 20; }
  void end(const StateChange& /*change*/) override { sum_ = 0; }
  void other(const Item& item) override { sum_ += item.type == 20 ? item.body.u32(28) : 0; }

  bool event(Event& event) override {
    event.set(heard_, sum_);
    event.set(where_, static_cast<double>(role_));
    return true;
  }

 private:
  static std::string Name() { return kKeepsState ? "sink" : "worker"; }

  Role role_;
  Parameter heard_;
  Parameter where_;
  uint32_t sum_ = 0;
};

class Fragments : public Processor {
 public:
  Fragments(Setup& setup, const char* name) : sum_(setup.parameter(name)), gain_(setup.variable("gain", 1)) {}

  void begin(const StateChange& /*change*/) override { gain_of_run_ = *gain_; }

  bool event(Event& event) override {
    const uint16_t value = event.body().u16(0);
    event.set(sum_, (event.has(sum_) ? event.get(sum_) : 0) + value * gain_of_run_ + *event.source());
    if (value == 7) event.unset(sum_);
    return value != 13;
  }

 private:
  Parameter sum_;
  Variable gain_;
  double gain_of_run_ = 0;
};

}  // namespace

MUSTER_PLUGIN(pipeline) {
  pipeline.add<Listener<false> >("listener");
  pipeline.add_for_source<Fragments>(2, "fragments", "fragments");
  pipeline.add<Listener<true> >("keeper");
}

#endif
