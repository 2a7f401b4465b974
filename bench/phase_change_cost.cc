// Prints the seconds that a recorder takes for one change of phase.
#include <fmt/core.h>

#include "profile/recorder.h"

int main() {  // NOLINT(bugprone-exception-escape)
  muster::Recorder recorder;
  while (recorder.busy_ns() < 500'000'000) {
    const muster::PhaseScope scan(recorder, muster::Phase::kScan);
    for (int i = 0; i < 1000; ++i) const muster::PhaseScope read(recorder, muster::Phase::kRead);
  }
  fmt::print("{}\n", muster::SecondsOf(recorder.busy_ns()) / static_cast<double>(recorder.counters().phase_changes));
}
