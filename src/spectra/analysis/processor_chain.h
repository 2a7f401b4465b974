#pragma once

#include <deque>
#include <map>

#include "spectra/analysis/crash_report.h"
#include "spectra/analysis/decoders/parameter_file.h"
#include "spectra/analysis/decoders/skeleton.h"
#include "spectra/analysis/outcome.h"

namespace muster::spectra {

// The first place of the pipeline in use that runs in the sink; its length if none does.
size_t FirstStepOfSink(const Processing& processing);

// The instances of the event processors that one worker, or the sink, runs.
class ProcessorChain final : private events::Setup {
 public:
  explicit ProcessorChain(events::Role role) : role_(role) {}

  // All processors but decoders are kept, with their state. `definitions` must stay until the next call.
  void Define(const Definitions& definitions);

  // From then on, a crash in one of them is reported. The calling thread must be the one that uses and destroys this.
  void ReportCrashes() { crash_report_.emplace(activity_); }

  // Returns those of the `wanted` rows that are accepted. Unreadable events are added to `outcome`.
  RowSet Process(const TableEvents& events, RowSet wanted, EventTable& table, Outcome& outcome);

  // For any item but an event.
  void Tell(const RingItem& item, uint64_t events_before);
  void EndSource();

  std::vector<std::string> TakeDiscovered() { return names_.TakeDiscovered(); }
  std::vector<VariableValue> TakeWrites();

 private:
  struct Link {
    const Step* step = nullptr;
    std::unique_ptr<events::Processor> owned;
    events::Processor* processor = nullptr;
    BuiltInProcessor* built_in = nullptr;  // The same, if it is one.
  };
  using Links = std::vector<Link*>;

  events::Role role() const override { return role_; }
  uint32_t declare_parameter(const std::string& name, const events::Range& range) override;
  const double* declare_variable(const std::string& name, double initial, const std::string& units) override;

  Links LinksOf(std::span<const uint32_t> steps);
  void Make(Link& link, const Definitions& definitions);
  // For a call that is not about an event.
  void Call(const Link& link, FunctionRef<void()> call);

  bool ProcessOne(const TableEvents& events, int row, size_t first, EventTable& table, Outcome& outcome);
  bool Run(std::span<Link* const> links, bool is_decoded, EventTable& table);
  bool ReadParameters(EventTable& table) const;
  static bool Route(const Link& link, EventTable& table);
  bool Reject(std::string_view cause, const TableEvents& events, int row, Outcome& outcome) const;

  const events::Role role_;
  SlotNames names_;
  std::map<std::string, double> variables_;
  bool reads_parameter_items_ = false;
  ParameterReader parameters_{names_};
  std::deque<Link> links_;        // By step.
  std::vector<Links> pipelines_;  // For unpackers.
  Links own_;                     // This role's part of the pipeline in use.
  Links reached_;                 // Those, and all that they lead to.
  const SkeletonDecoder* leading_skeleton_ = nullptr;
  ProcessorActivity activity_;
  std::optional<CrashReport> crash_report_;
};

}  // namespace muster::spectra
