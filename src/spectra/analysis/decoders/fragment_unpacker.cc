#include "spectra/analysis/decoders/fragment_unpacker.h"

#include <fmt/core.h>

namespace muster::spectra {

FragmentUnpacker::FragmentUnpacker(Setup& setup, const Step& step, RunPipeline run)
    : clock_hz_(step.clock_mhz * 1e6),
      run_(std::move(run)),
      sources_(setup.parameter(step.base + ".sources")),
      unrecognized_(setup.parameter(step.base + ".unrecognized_source")),
      event_number_(setup.parameter(step.base + ".event_no")),
      run_time_(setup.parameter(step.base + ".run_time", {.units = "seconds"})) {
  AddRoutes(setup, step);
}

void FragmentUnpacker::AddRoutes(Setup& setup, const Step& step) {
  for (const FragmentRoute& to : std::span(step.routes).subspan(routes_.size())) {
    Route route{to, setup.parameter(fmt::format("{}.{}_present", step.base, to.source))};
    for (const Route& earlier : routes_) {
      const std::string name = fmt::format("{}.tdiffs.{}-{}", step.base, earlier.to.source, to.source);
      route.differences.push_back(setup.parameter(name, {.units = "ticks"}));
    }
    routes_.push_back(std::move(route));
  }
}

bool FragmentUnpacker::Hear(const RingItem& item, uint64_t events_before) {
  if (item.type() == RingType::kBeginRun) events_before_run_ = events_before;
  return true;
}

bool FragmentUnpacker::event(Event& event) {
  auto& table = static_cast<EventTable&>(event);
  const RingItem whole = table.item();
  if (!IsBuilt(whole.body())) return event.unreadable("it is not a built event");
  for (Route& route : routes_) route.timestamp.reset();
  event.set(event_number_, static_cast<double>(events_before_ + table.row() + 1 - events_before_run_));
  double fragments = 0;
  double unrecognized = 0;
  bool accepted = true;
  ForEachFragment(whole.body(), [&](const Fragment& fragment) {
    if (fragments++ == 0) event.set(run_time_, static_cast<double>(fragment.timestamp) / clock_hz_);
    const auto route = std::ranges::find(routes_, fragment.source, [](const Route& one) { return one.to.source; });
    unrecognized += route == routes_.end() ? 1 : 0;
    if (route == routes_.end() || !accepted) return;
    const std::string_view payload = fragment.payload.bytes();
    if (payload.size() < RingHeader::kBytes || RingHeader(payload.data()).size != payload.size())
      throw Unreadable("a fragment does not hold a ring item");
    route->timestamp = fragment.timestamp;
    event.set(route->present, 1);
    table.Show({payload, whole.format()});
    accepted = run_(route->to.pipeline, table);
  });
  table.Show(whole);
  event.set(sources_, fragments);
  event.set(unrecognized_, unrecognized);
  for (const Route& later : routes_) {
    for (size_t i = 0; later.timestamp && i < later.differences.size(); ++i) {
      if (const std::optional<uint64_t> earlier = routes_[i].timestamp)
        event.set(later.differences[i], static_cast<double>(static_cast<int64_t>(*earlier - *later.timestamp)));
    }
  }
  return accepted;
}

}  // namespace muster::spectra
