#pragma once

#include <map>

#include "spectra/analysis/outcome.h"
#include "spectra/analysis/parameter_file.h"

namespace muster::spectra {

// The first step that runs in the sink; the number of steps if none does.
size_t FirstStepOfSink(const Processing& processing);

// The instances of the event processors that one worker, or the sink, runs.
class ProcessorChain final : private events::Setup {
 public:
  explicit ProcessorChain(events::Role role) : role_(role) {}

  // Processors of plugins are kept, with their state.
  void Define(const Definitions& definitions);

  // Whether the event is accepted. One that is unreadable is added to `outcome`.
  bool Process(const RingItem& item, EventTable& table, uint32_t input, uint64_t offset, Outcome& outcome) {
    const Link* link = links_.data();
    try {
      table.Show(item);
      const bool decoded = item.type() == RingType::kParameterData;
      if (decoded && role_ == events::Role::kWorker && !ReadParameters(table)) [[unlikely]]
        return Reject(nullptr, table.TakeCause(), input, offset, outcome);
      for (const Link* const end = link + links_.size(); link != end; ++link) {
        if (decoded && link->step.library.empty()) continue;
        if (!(link->step.source ? Route(*link, item, table) : link->processor->event(table))) [[unlikely]]
          return Reject(link, table.TakeCause(), input, offset, outcome);
      }
      return true;
    } catch (const std::exception& fault) {
      return Reject(link, fault.what(), input, offset, outcome);
    } catch (...) {
      return Reject(link, "it threw something that is not a std::exception", input, offset, outcome);
    }
  }

  // For any item but an event.
  void Tell(const RingItem& item);

  std::vector<std::string> TakeDiscovered() { return names_.TakeDiscovered(); }

 private:
  struct Link {
    Step step;
    std::unique_ptr<events::Processor> processor;
  };

  events::Role role() const override { return role_; }
  uint32_t declare_parameter(const std::string& name, const events::Range& range) override;
  const double* declare_variable(const std::string& name, double initial, const std::string& units) override;

  bool ReadParameters(EventTable& table) const;
  static bool Route(const Link& link, const RingItem& item, EventTable& table);
  bool Reject(const Link* link, const char* cause, uint32_t input, uint64_t offset, Outcome& outcome) const;

  const events::Role role_;
  SlotNames names_;
  std::map<std::string, double> variables_;
  bool reads_parameter_items_ = false;
  ParameterReader parameters_{names_};
  std::vector<Link> links_;
};

}  // namespace muster::spectra
