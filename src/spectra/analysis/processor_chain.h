#pragma once

#include <map>

#include "spectra/analysis/outcome.h"
#include "spectra/analysis/parameter_file.h"
#include "spectra/analysis/skeleton.h"

namespace muster::spectra {

// Where some items came from.
struct Provenance {
  int format = 0;
  uint32_t input = 0;
  uint64_t offset = 0;
  uint64_t events_before = 0;
};

// The first step that runs in the sink; the number of steps if none does.
size_t FirstStepOfSink(const Processing& processing);

// The instances of the event processors that one worker, or the sink, runs.
class ProcessorChain final : private events::Setup {
 public:
  explicit ProcessorChain(events::Role role) : role_(role) {}

  // Processors of plugins are kept, with their state.
  void Define(const Definitions& definitions);

  // The events of one table, which lie among `block`'s bytes.
  struct Events {
    uint64_t OffsetOf(int row) const { return from.offset + (items[row] - block); }

    const char* block = nullptr;
    Provenance from;
    std::span<const char* const> items;
  };

  // Returns those of the `wanted` rows that are accepted. Unreadable events are added to `outcome`.
  RowSet Process(const Events& events, RowSet wanted, EventTable& table, Outcome& outcome);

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

  bool ProcessOne(const Events& events, int row, const Link* link, EventTable& table, Outcome& outcome);
  bool ReadParameters(EventTable& table) const;
  static bool Route(const Link& link, const RingItem& item, EventTable& table);
  bool Reject(const Link* link, std::string_view cause, const Events& events, int row, Outcome& outcome) const;

  const events::Role role_;
  SlotNames names_;
  std::map<std::string, double> variables_;
  bool reads_parameter_items_ = false;
  ParameterReader parameters_{names_};
  std::vector<Link> links_;
  const SkeletonDecoder* leading_skeleton_ = nullptr;
};

}  // namespace muster::spectra
