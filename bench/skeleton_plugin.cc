// What examples/spectcl does, as a plugin.
#include <muster/event_processor.h>

namespace {

class Skeleton : public muster::events::Processor {
 public:
  explicit Skeleton(Setup& setup)
      : raw_(setup.parameters("event.raw", 10)),
        sum_(setup.parameter("event.sum")),
        w1_(setup.variable("vars.w1", 1)),
        w2_(setup.variable("vars.w2", 1)) {}

  bool event(Event& event) override {
    const muster::events::Bytes body = event.body();
    const size_t values = std::min<size_t>(body.u16(0) - 1, raw_.size());
    for (size_t i = 0; i < values; ++i) event.set(raw_[i], body.u16(2 + 2 * i));
    if (values >= 2) event.set(sum_, body.u16(2) * *w1_ + body.u16(4) * *w2_);
    return true;
  }

 private:
  std::vector<Parameter> raw_;
  Parameter sum_;
  Variable w1_;
  Variable w2_;
};

}  // namespace

MUSTER_PLUGIN(pipeline) { pipeline.add<Skeleton>("skeleton"); }
