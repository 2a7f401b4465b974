#include "spectra/analysis/processor_chain.h"

#include <fmt/core.h>

#include "spectra/analysis/decoders/decoders.h"
#include "spectra/analysis/decoders/fragment_unpacker.h"
#include "spectra/analysis/plugin.h"

namespace muster::spectra {
namespace {

[[noreturn]] void RefuseUndeclared(const std::string& name) {
  throw Error(fmt::format("{} is declared in a worker or the sink, but was not in the root", Excerpt(name)));
}

}  // namespace

size_t FirstStepOfSink(const Processing& processing) {
  const auto keeps_state = [&](uint32_t step) { return processing.steps[step].keeps_state; };
  const auto needs_order = [&](uint32_t step) {
    return std::ranges::any_of(processing.Reached({&step, 1}), keeps_state);
  };
  const std::vector<uint32_t>& steps = processing.current().steps;
  return std::ranges::find_if(steps, needs_order) - steps.begin();
}

ProcessorChain::Links ProcessorChain::LinksOf(std::span<const uint32_t> steps) {
  Links links;
  for (const uint32_t step : steps) links.push_back(&links_[step]);
  return links;
}

void ProcessorChain::Define(const Definitions& definitions) {
  const Processing& processing = definitions.processing;
  names_.Define(definitions.slot_names);
  for (const VariableValue& variable : definitions.variables) variables_[variable.name] = variable.value;
  reads_parameter_items_ = processing.reads_parameter_items;
  parameters_.LookUpAgain();
  activity_.attachment = &definitions.attachment;

  links_.resize(processing.steps.size());
  for (size_t i = 0; i < links_.size(); ++i) links_[i].step = &processing.steps[i];
  pipelines_.clear();
  for (const Pipeline& pipeline : processing.pipelines) pipelines_.push_back(LinksOf(pipeline.steps));
  const std::span<const uint32_t> all(processing.current().steps);
  const size_t split = FirstStepOfSink(processing);
  const std::span<const uint32_t> steps = role_ == events::Role::kSink ? all.subspan(split) : all.first(split);
  own_ = LinksOf(steps);
  reached_ = LinksOf(processing.Reached(steps));
  for (Link* link : reached_) Call(*link, [&] { Make(*link, definitions); });
  const bool leads = role_ == events::Role::kWorker && !own_.empty() && !own_[0]->step->source;
  leading_skeleton_ = leads ? dynamic_cast<SkeletonDecoder*>(own_[0]->processor) : nullptr;
}

void ProcessorChain::Make(Link& link, const Definitions& definitions) {
  const Step& step = *link.step;
  events::Setup& setup = *this;
  switch (step.kind) {
    case Step::Kind::kDecoder: link.owned = MakeDecoder(step.name, setup, names_, definitions.processing.maps); break;
    case Step::Kind::kPlugin:
      if (!link.owned) link.owned = LoadPlugin(step.library).entries().at(step.entry).make(setup);
      break;
    case Step::Kind::kUnpacker:
      if (!link.owned) {
        link.owned = std::make_unique<FragmentUnpacker>(setup, step, [this](uint32_t pipeline, EventTable& table) {
          return Run(pipelines_[pipeline], false, table);
        });
        link.built_in = static_cast<FragmentUnpacker*>(link.owned.get());
      }
      static_cast<FragmentUnpacker&>(*link.owned).AddRoutes(setup, step);
      break;
    case Step::Kind::kLinked:
      if (role_ == events::Role::kSink)
        throw Error("it is linked into the program, so it cannot follow one that keeps state");
      link.built_in = &find_linked_processor(definitions.processing, step.entry);
  }
  link.processor = link.owned ? link.owned.get() : link.built_in;
  if (link.built_in != nullptr) link.built_in->Define(definitions, names_);
}

void ProcessorChain::Call(const Link& link, FunctionRef<void()> call) {
  activity_.step = link.step;
  InProcessor(link.step->name, call);
  activity_.step = nullptr;
}

RowSet ProcessorChain::Process(const TableEvents& events, RowSet wanted, EventTable& table, Outcome& outcome) {
  const RowSet decoded =
      leading_skeleton_ == nullptr ? 0 : leading_skeleton_->DecodeRows(events.items, events.from.format, table);
  RowSet accepted = own_.size() == 1 ? decoded : 0;
  for (const Link* link : reached_) {
    if (link->built_in != nullptr) link->built_in->BeginTable(events, table);
  }
  activity_.events = &events;
  activity_.table = &table;
  // An event goes through all processors before the next does, since they may share more than parameters.
  ForEachRow(wanted & ~accepted,
             [&](int row) { accepted |= RowSet{ProcessOne(events, row, decoded >> row & 1, table, outcome)} << row; });
  activity_.events = nullptr;
  activity_.step = nullptr;
  return accepted;
}

[[gnu::always_inline]] inline bool ProcessorChain::Run(std::span<Link* const> links, bool is_decoded,
                                                       EventTable& table) {
  for (const Link* link : links) {
    const Step& step = *link->step;
    if (is_decoded && (step.kind == Step::Kind::kDecoder || step.kind == Step::Kind::kUnpacker)) continue;
    activity_.step = &step;
    if (!(step.source ? Route(*link, table) : link->processor->event(table))) [[unlikely]]
      return false;
  }
  return true;
}

[[gnu::always_inline]] inline bool ProcessorChain::ProcessOne(const TableEvents& events, int row, size_t first,
                                                              EventTable& table, Outcome& outcome) {
  const RingHeader header(events.items[row]);
  const bool is_decoded = RingType{header.type} == RingType::kParameterData;
  table.MoveTo(row);
  activity_.step = nullptr;
  try {
    table.Show({{events.items[row], header.size}, events.from.format});
    const bool is_read = !is_decoded || role_ != events::Role::kWorker || ReadParameters(table);
    if (is_read && Run(std::span(own_).subspan(first), is_decoded, table)) [[likely]]
      return true;
    return Reject(table.TakeCause(), events, row, outcome);
  } catch (const std::exception& fault) {
    return Reject(fault.what(), events, row, outcome);
  } catch (const std::string& fault) {
    return Reject(fault, events, row, outcome);
  } catch (const char* fault) {
    return Reject(fault, events, row, outcome);
  } catch (...) {
    return Reject("it threw something that is not a std::exception", events, row, outcome);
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

bool ProcessorChain::Route(const Link& link, EventTable& table) {
  const RingItem item = table.item();
  bool accepted = true;
  const auto offer = [&](const RingItem& part, uint32_t source) {
    if (source != link.step->source) return true;
    table.Show(part);
    return accepted = link.processor->event(table);
  };
  if (!ForEachPayload(item.body(), item.format(), offer) && table.source()) offer(item, *table.source());
  table.Show(item);
  return accepted;
}

bool ProcessorChain::Reject(std::string_view cause, const TableEvents& events, int row, Outcome& outcome) const {
  if (cause.empty()) return false;
  const std::string_view name = activity_.step == nullptr ? kParameterDecoder : activity_.step->name;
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

void ProcessorChain::Tell(const RingItem& item, uint64_t events_before) {
  using events::Processor;
  constexpr std::array kStateChanges = {&Processor::begin, &Processor::end, &Processor::pause, &Processor::resume};
  const auto type = static_cast<uint32_t>(item.type());
  if (item.type() == RingType::kParameterDefinitions && reads_parameter_items_)
    parameters_.TakeDefinitions(item.any_body());
  bool goes_on = true;
  for (const Link* link : reached_) {
    Call(*link, [&] {
      if (link->built_in != nullptr) {
        goes_on = goes_on && link->built_in->Hear(item, events_before);
      } else if (type > kStateChanges.size()) {
        link->processor->other({type, item.format(), item.any_body(), item.any_source()});
      } else {
        (*link->processor.*kStateChanges[type - 1])(item.AsStateChange());
      }
    });
  }
}

void ProcessorChain::EndSource() {
  for (const Link* link : reached_) {
    if (link->built_in != nullptr) Call(*link, [&] { link->built_in->EndSource(); });
  }
}

std::vector<VariableValue> ProcessorChain::TakeWrites() {
  std::vector<VariableValue> written;
  for (const Link* link : reached_) {
    if (link->built_in != nullptr) link->built_in->TakeWrites(written);
  }
  return written;
}

}  // namespace muster::spectra
