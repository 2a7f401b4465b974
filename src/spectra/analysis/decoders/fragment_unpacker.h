#pragma once

#include "spectra/analysis/built_in_processor.h"

namespace muster::spectra {

// Takes the table's item through the pipeline of that index. False if the event is rejected.
using RunPipeline = std::function<bool(uint32_t pipeline, EventTable& table)>;

// The processor that `evbunpack` makes. docs/spectra/processors.md lists its parameters.
class FragmentUnpacker final : public BuiltInProcessor {
 public:
  FragmentUnpacker(Setup& setup, const Step& step, RunPipeline run);

  // For the sources that the step has been given since.
  void AddRoutes(Setup& setup, const Step& step);

  void BeginTable(const TableEvents& events, EventTable& /*table*/) override {
    events_before_ = events.from.events_before;
  }
  bool Hear(const RingItem& item, uint64_t events_before) override;
  bool event(Event& event) override;

 private:
  struct Route {
    FragmentRoute to;
    Parameter present;
    std::vector<Parameter> differences;  // From each earlier route's timestamp.
    std::optional<uint64_t> timestamp;   // In this event.
  };

  const double clock_hz_;
  const RunPipeline run_;
  const Parameter sources_;
  const Parameter unrecognized_;
  const Parameter event_number_;
  const Parameter run_time_;
  std::vector<Route> routes_;
  uint64_t events_before_ = 0;
  uint64_t events_before_run_ = 0;
};

}  // namespace muster::spectra
