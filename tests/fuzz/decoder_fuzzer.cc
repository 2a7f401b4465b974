// Gives any bytes to every decoder as an event. It may be rejected, but nothing else may go wrong.
#include "spectra/analysis/processor_chain.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace muster;
  using namespace muster::spectra;
  Definitions definitions{.slot_names = {"", "event.sum", "caen.00.00", "madc32.00.00", "ddas.00.00.00"},
                          .variables = {{"vars.w1", 1}, {"vars.w2", 1}}};
  for (char digit = '0'; digit <= '9'; ++digit) definitions.slot_names.push_back(std::string("event.raw.0") + digit);
  definitions.processing.reads_parameter_items = true;
  EventTable table;
  table.Define(definitions.slot_names);

  // Of the exact size, so that the sanitizer sees a read beyond it.
  const auto item_of = [&](RingType type) {
    std::vector<char> item(12 + size);
    Store(item.data(), std::array{static_cast<uint32_t>(item.size()), static_cast<uint32_t>(type), 4U});
    std::copy_n(data, size, item.begin() + 12);
    return item;
  };
  for (const std::string name : {"skeleton", "ddas", "caen", "madc32", "parameters"}) {
    for (const std::optional<uint32_t> source : {std::optional<uint32_t>(), std::optional<uint32_t>(0)}) {
      definitions.processing.steps = {{.name = name, .source = source}};
      ProcessorChain chain(events::Role::kWorker);
      chain.Define(definitions);
      const std::vector<char> names = item_of(RingType::kParameterDefinitions);
      chain.Tell({{names.data(), names.size()}, 12}, 0);
      const std::vector<char> event =
          item_of(name == "parameters" ? RingType::kParameterData : RingType::kPhysicsEvent);
      const char* const first = event.data();
      Outcome outcome;
      const RowSet accepted = chain.Process({first, {.format = 12}, {&first, 1}}, 1, table, outcome);
      MUSTER_CHECK((accepted == 1) == outcome.troubles.empty());
      table.Clear();
    }
  }
  return 0;
}
