// A plugin that computes for as long as the variable slow.rounds says, on each event.
#include <muster/event_processor.h>

namespace {

// Work rather than a look at the clock, which would go on while the thread waits for a core.
uint64_t Work(uint64_t state, uint64_t rounds) {
  for (; rounds > 0; --rounds) state = (state ^ state >> 31) * 0x9e3779b97f4a7c15 + 1;
  return state;
}

class Slow : public muster::events::Processor {
 public:
  explicit Slow(Setup& setup) : result_(setup.parameter("slow")), rounds_(setup.variable("slow.rounds", 0)) {}

  bool event(Event& event) override {
    event.set(result_, static_cast<double>(Work(event.body().u32(0), static_cast<uint64_t>(*rounds_)) >> 52));
    return true;
  }

 private:
  Parameter result_;
  Variable rounds_;
};

}  // namespace

MUSTER_PLUGIN(pipeline) { pipeline.add<Slow>("slow"); }
