#include "spectra/analysis/processor_chain.h"

#include <fmt/core.h>

#include "spectra/analysis/decoders.h"
#include "spectra/analysis/plugin.h"

namespace muster::spectra {
namespace {

[[noreturn]] void RefuseUndeclared(const std::string& name) {
  throw Error(fmt::format("{} is declared in a worker or the sink, but was not in the root", Excerpt(name)));
}

}  // namespace

size_t FirstStepOfSink(const Processing& processing) {
  return std::ranges::find(processing.steps, true, &Step::keeps_state) - processing.steps.begin();
}

void ProcessorChain::Define(const Definitions& definitions) {
  const Processing& processing = definitions.processing;
  names_.Define(definitions.slot_names);
  for (const auto& [name, value] : definitions.variables) variables_[name] = value;
  reads_parameter_items_ = processing.reads_parameter_items;
  parameters_.LookUpAgain();

  const std::span<const Step> all(processing.steps);
  const size_t split = FirstStepOfSink(processing);
  const std::span<const Step> steps = role_ == events::Role::kSink ? all.subspan(split) : all.first(split);
  links_.resize(steps.size());
  // Steps are only ever appended, once the default decoder has given way.
  for (size_t i = 0; i < steps.size(); ++i) {
    const Step& step = steps[i];
    if (step.library.empty()) {
      links_[i] = {step, MakeDecoder(step.name, *this, names_, processing.maps)};
    } else if (links_[i].step.library.empty()) {
      InProcessor(step.name,
                  [&] { links_[i] = {step, LoadPlugin(step.library).entries().at(step.entry).make(*this)}; });
    }
  }
  const bool leads = role_ == events::Role::kWorker && !steps.empty() && steps[0].library.empty() && !steps[0].source;
  leading_skeleton_ = leads ? dynamic_cast<SkeletonDecoder*>(links_[0].processor.get()) : nullptr;
}

RowSet ProcessorChain::Process(const Events& events, RowSet wanted, EventTable& table, Outcome& outcome) {
  const RowSet decoded =
      leading_skeleton_ == nullptr ? 0 : leading_skeleton_->DecodeRows(events.items, events.from.format, table);
  RowSet accepted = links_.size() == 1 ? decoded : 0;
  // An event goes through all processors before the next does, since they may share more than parameters.
  ForEachRow(wanted & ~accepted, [&](int row) {
    accepted |= RowSet{ProcessOne(events, row, links_.data() + (decoded >> row & 1), table, outcome)} << row;
  });
  return accepted;
}

[[gnu::always_inline]] inline bool ProcessorChain::ProcessOne(const Events& events, int row, const Link* link,
                                                              EventTable& table, Outcome& outcome) {
  const RingHeader header(events.items[row]);
  const RingItem item({events.items[row], header.size}, events.from.format);
  const bool decoded = RingType{header.type} == RingType::kParameterData;
  table.MoveTo(row);
  try {
    table.Show(item);
    if (decoded && role_ == events::Role::kWorker && !ReadParameters(table)) [[unlikely]]
      return Reject(nullptr, table.TakeCause(), events, row, outcome);
    for (const Link* const end = links_.data() + links_.size(); link != end; ++link) {
      if (decoded && link->step.library.empty()) continue;
      if (!(link->step.source ? Route(*link, item, table) : link->processor->event(table))) [[unlikely]]
        return Reject(link, table.TakeCause(), events, row, outcome);
    }
    return true;
  } catch (const std::exception& fault) {
    return Reject(link, fault.what(), events, row, outcome);
  } catch (...) {
    return Reject(link, "it threw something that is not a std::exception", events, row, outcome);
  }
}

uint32_t ProcessorChain::declare_parameter(const std::string& name, const events::Range& /*range*/) {
  if (names_.Find(name) == 0) RefuseUndeclared(name);
  return names_.Find(name);
}

const double* ProcessorChain::declare_variable(const std::string& name, double /*initial*/,
                                               const std::string& /*units*/) {
  if (!variables_.contains(name)) RefuseUndeclared(name);
  return &variables_.at(name);
}

bool ProcessorChain::ReadParameters(EventTable& table) const {
  const char* const cause = reads_parameter_items_ ? parameters_.Read(table.body(), table)
                                                   : "it is an item of a parameter file; give --decoder parameters";
  return cause == nullptr || table.unreadable(cause);
}

bool ProcessorChain::Route(const Link& link, const RingItem& item, EventTable& table) {
  bool accepted = true;
  const auto offer = [&](const RingItem& part, uint32_t source) {
    if (source != link.step.source) return true;
    table.Show(part);
    return accepted = link.processor->event(table);
  };
  if (!ForEachPayload(item.body(), item.format(), offer) && table.source()) offer(item, *table.source());
  table.Show(item);
  return accepted;
}

bool ProcessorChain::Reject(const Link* link, std::string_view cause, const Events& events, int row,
                            Outcome& outcome) const {
  if (cause.empty()) return false;
  const std::string_view name =
      link == nullptr || link == links_.data() + links_.size() ? kParameterDecoder : link->step.name;
  // A file of the wrong kind has millions of them, so a known trouble is only counted.
  const auto known = std::ranges::find_if(outcome.troubles, [&](const Trouble& trouble) {
    return trouble.kind == Trouble::Kind::kUnreadable && trouble.name == name;
  });
  if (known == outcome.troubles.end()) {
    outcome.Add(Trouble{Trouble::Kind::kUnreadable, std::string(name), 1, events.from.input, events.OffsetOf(row),
                        std::string(cause)});
  } else {
    ++known->events;
  }
  return false;
}

void ProcessorChain::Tell(const RingItem& item) {
  using events::Processor;
  constexpr std::array kStateChanges = {&Processor::begin, &Processor::end, &Processor::pause, &Processor::resume};
  const auto type = static_cast<uint32_t>(item.type());
  if (item.type() == RingType::kParameterDefinitions && reads_parameter_items_)
    parameters_.TakeDefinitions(item.any_body());
  for (const Link& link : links_) {
    InProcessor(link.step.name, [&] {
      if (type > kStateChanges.size())
        return link.processor->other({type, item.format(), item.any_body(), item.any_source()});
      (*link.processor.*kStateChanges[type - 1])(item.AsStateChange());
    });
  }
}

}  // namespace muster::spectra
