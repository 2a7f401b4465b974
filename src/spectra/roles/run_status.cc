#include "spectra/roles/run_status.h"

namespace muster::spectra {
namespace {

constexpr size_t kMostScalerSources = 256;
constexpr size_t kMostScalerChannels = 1024;

double SecondsSince(std::chrono::steady_clock::time_point then) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - then).count();
}

void AddScalers(Scalers scalers, RunStatus::ScalerCounts& counts) {
  scalers.counts.resize(std::min(scalers.counts.size(), kMostScalerChannels));
  std::vector<uint64_t> before = counts.totals;
  scalers.AddTo(counts.totals);
  before.resize(counts.totals.size());
  counts.rates.resize(counts.totals.size());
  const double seconds = scalers.end_s - std::exchange(counts.until_s, scalers.end_s);
  for (size_t i = 0; i < before.size() && seconds > 0; ++i)
    counts.rates[i] = static_cast<double>(counts.totals[i] - before[i]) / seconds;
  counts.interval_s = seconds;
  if (counts.heard) counts.longest_gap_s = std::max(counts.longest_gap_s, SecondsSince(*counts.heard));
  counts.heard = std::chrono::steady_clock::now();
}

}  // namespace

// A replayed run's readings come faster than its own clock says.
bool RunStatus::ScalerCounts::IsOverdue() const {
  const double usual_s = longest_gap_s > 0 ? std::min(interval_s, longest_gap_s) : interval_s;
  return !heard || SecondsSince(*heard) > 1.5 * usual_s + 1.5;
}

bool OpenSources::Follow(const RingItem& item) {
  using enum RingType;
  if (item.type() == kEndRun || item.type() == kAbnormalEnd) {
    open_ = item.type() == kEndRun ? std::max(open_ - 1, 0) : 0;
    ended_ = open_ == 0;
  }
  if (item.type() != kBeginRun) return false;
  const uint32_t run = item.AsStateChange().run;
  const bool is_new = std::exchange(run_, run) != run || open_ == 0;
  open_ = is_new ? 1 : open_ + 1;
  ended_ = false;
  return is_new;
}

void RunStatus::Follow(const RingItem& item) {
  using enum RingType;
  const RingType type = item.type();
  if (type == kEventCount) triggers = item.AsEventCount().triggers;
  if (type == kScalers || type == kTimestampedScalers) {
    const uint32_t source = item.original_source().value_or(0);
    if (scalers.size() < kMostScalerSources || scalers.contains(source)) AddScalers(item.AsScalers(), scalers[source]);
  }
  if (type > kAbnormalEnd) return;
  if (type != kAbnormalEnd) unix_time = item.AsStateChange().unix_time;
  if (sources.Follow(item)) {
    number = item.AsStateChange().run;
    title = item.AsStateChange().title;
    triggers = 0;
    scalers.clear();
    this_run = {.runs = 1};
    ++total.runs;
  }
  if (type == kBeginRun || type == kResumeRun) {
    online_state = "Active";
  } else if (type == kPauseRun || sources.run_ended()) {
    online_state = type == kPauseRun ? "Paused" : "Halted";
  }
}

void RunStatus::Add(const Outcome& outcome) {
  for (Counts* const counts : {&total, &this_run}) {
    counts->events += outcome.events;
    counts->accepted += outcome.accepted;
  }
  for (const WorkerLoad& load : outcome.loads) loads[load.worker].busy_s += load.busy_s;
}

}  // namespace muster::spectra
