#include "profile/recorder.h"

#include <utility>

namespace muster {

std::string_view PhaseName(Phase phase) {
  constexpr std::array<std::string_view, kPhaseCount> kNames = {
      "wait", "read", "decompress", "scan", "compute", "reduce", "sort", "send", "receive", "spill", "write"};
  return kNames[static_cast<size_t>(phase)];
}

Phase Recorder::Switch(Phase next) {
  const int64_t now = std::chrono::nanoseconds(Clock::now() - origin_).count();
  Track& track = tracks_[static_cast<size_t>(current_)];
  track.Add({since_, now, now - since_});
  while (track.spans.size() > kMaxSpans) track.Coarsen();
  if (current_ == Phase::kWait) waited_ += now - since_;
  ++counters_.phase_changes;
  since_ = now;
  return std::exchange(current_, next);
}

int64_t Recorder::BusyUntilNow() const {
  return current_ == Phase::kWait ? busy_ns() : std::chrono::nanoseconds(Clock::now() - origin_).count() - waited_;
}

void Recorder::Coarsen(size_t most) {
  for (Track& track : tracks_) {
    while (track.spans.size() > most) track.Coarsen();
  }
}

void Recorder::Track::Add(const Span& span) {
  if (spans.empty() || span.end - spans.back().begin > resolution) {
    spans.push_back(span);
  } else {
    spans.back().end = span.end;
    spans.back().inside += span.inside;
  }
}

void Recorder::Track::Coarsen() {
  resolution *= 2;
  for (const Span& span : std::exchange(spans, {})) Add(span);
}

}  // namespace muster
