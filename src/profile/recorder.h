#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <string_view>
#include <vector>

#include "profile/observations.h"

namespace muster {

// What a worker is doing. It is in exactly one phase at any moment, and all but kWait count as busy.
enum class Phase : uint8_t {
  kWait,
  kRead,
  kDecompress,
  kScan,
  kCompute,
  kReduce,
  kSort,
  kSend,
  kReceive,
  kSpill,
  kWrite
};
inline constexpr size_t kPhaseCount = static_cast<size_t>(Phase::kWrite) + 1;

std::string_view PhaseName(Phase phase);

// A stretch of the run, in nanoseconds from its start, of which `inside` were spent in one phase. Visits that follow
// each other closely share a span, which keeps a long run's record small and its totals exact.
struct Span {
  int64_t begin = 0;
  int64_t end = 0;
  int64_t inside = 0;
};

inline double SecondsOf(int64_t nanoseconds) { return static_cast<double>(nanoseconds) * 1e-9; }

struct Counters {
  uint64_t records = 0;         // Read from inputs, skipped ones aside.
  uint64_t skipped = 0;         // Dropped by --on-error skip.
  uint64_t bytes = 0;           // Of input, after decompression.
  uint64_t splits = 0;          // Splits and stream blocks read.
  uint64_t reread_splits = 0;   // Those whose first record was guessed wrongly.
  uint64_t shuffled_bytes = 0;  // Sent to other workers.
  uint64_t spilled_bytes = 0;
  uint64_t grouped_rows = 0;  // That it got as the owner of their group.
  double scanning_s = 0;      // Busy with its input, and with all that is done to a record as it is read.
  uint64_t phase_changes = 0;
};

// One worker's timeline and counters. Used by one thread at a time.
class Recorder {
 public:
  using Clock = std::chrono::steady_clock;
  static constexpr size_t kMaxSpans = 256;  // For each phase.

  explicit Recorder(Clock::time_point origin = Clock::now()) : origin_(origin) {}

  // Ends the current phase and returns it.
  Phase Switch(Phase next);

  // Up to the last Switch.
  int64_t busy_ns() const { return since_ - waited_; }

  int64_t BusyUntilNow() const;

  // Merges spans until no phase has more than `most`.
  void Coarsen(size_t most);

  const std::vector<Span>& spans(Phase phase) const { return tracks_[static_cast<size_t>(phase)].spans; }
  Counters& counters() { return counters_; }
  const Counters& counters() const { return counters_; }
  Observations& observations() { return observations_; }

 private:
  struct Track {
    void Add(const Span& span);
    void Coarsen();

    std::vector<Span> spans;
    int64_t resolution = 1'000'000;  // A span stops taking in later visits once it is this long.
  };

  Clock::time_point origin_;
  Phase current_ = Phase::kWait;
  int64_t since_ = 0;
  int64_t waited_ = 0;
  std::array<Track, kPhaseCount> tracks_;
  Counters counters_;
  Observations observations_;
};

// Puts a worker in a phase until the end of the scope, which must not contain a co_await.
class PhaseScope {
 public:
  PhaseScope(Recorder& recorder, Phase phase) : recorder_(recorder), outer_(recorder.Switch(phase)) {}
  PhaseScope(const PhaseScope&) = delete;
  PhaseScope& operator=(const PhaseScope&) = delete;
  ~PhaseScope() { recorder_.Switch(outer_); }

 private:
  Recorder& recorder_;
  Phase outer_;
};

}  // namespace muster
