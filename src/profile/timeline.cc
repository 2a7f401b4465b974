#include "profile/timeline.h"

#include <algorithm>
#include <numeric>

namespace muster {

std::vector<ByPhase> PhaseShares(const WorkerProfile& worker, double wall_s, size_t steps) {
  std::vector<ByPhase> shares(steps);
  if (wall_s <= 0) return shares;
  const auto place = [&](int64_t time) { return std::min(SecondsOf(time) / wall_s, 1.0) * static_cast<double>(steps); };
  for (size_t phase = 0; phase < kPhaseCount; ++phase) {
    for (const Span& span : worker.spans[phase]) {
      const double begin = place(span.begin);
      const double end = place(span.end);
      if (end <= begin) continue;
      const double density = static_cast<double>(span.inside) / static_cast<double>(span.end - span.begin);
      for (auto step = static_cast<size_t>(begin); static_cast<double>(step) < end; ++step) {
        const auto at = static_cast<double>(step);
        shares[step][phase] += density * (std::min(end, at + 1) - std::max(begin, at));
      }
    }
  }
  for (ByPhase& step : shares) {
    const double total = std::accumulate(step.begin(), step.end(), 0.0);
    for (double& share : step) share = total > 0 ? share / total : 0;
  }
  return shares;
}

SerialTime::SerialTime(const Profile& profile) {
  constexpr size_t kSteps = 400;
  if (profile.workers.size() < 2) return;
  struct Step {
    double alone() const { return std::max(most - (all - most), 0.0); }

    double all = 0;
    double most = 0;
    size_t busiest = 0;
  };
  std::vector<Step> steps(kSteps);
  for (size_t i = 0; i < profile.workers.size(); ++i) {
    const std::vector<ByPhase> shares = PhaseShares(profile.workers[i], profile.wall_s, kSteps);
    for (size_t at = 0; at < kSteps; ++at) {
      const double busy = std::accumulate(shares[at].begin() + 1, shares[at].end(), 0.0);
      steps[at].all += busy;
      if (busy > steps[at].most) steps[at] = {steps[at].all, busy, i};
    }
  }

  const double step_s = profile.wall_s / kSteps;
  size_t first = 0;
  size_t length = 0;
  for (size_t at = 0, run = 0; at < kSteps; ++at) {
    total_s += steps[at].alone() * step_s;
    run = steps[at].alone() > 0.5 ? run + 1 : 0;
    if (run > length) std::tie(first, length) = std::pair(at + 1 - run, run);
  }
  begin_s = static_cast<double>(first) * step_s;
  end_s = static_cast<double>(first + length) * step_s;
  worker = steps[first + length / 2].busiest;

  ByPhase spent{};
  const std::vector<ByPhase> shares = PhaseShares(profile.workers[worker], profile.wall_s, kSteps);
  for (size_t at = first; at < first + length; ++at) {
    std::ranges::transform(spent, shares[at], spent.begin(), std::plus());
  }
  phase = static_cast<Phase>(std::max_element(spent.begin() + 1, spent.end()) - spent.begin());
}

}  // namespace muster
