#pragma once

#include <chrono>
#include <deque>
#include <map>

#include "formats/ring/ring_item.h"
#include "spectra/analysis/outcome.h"

namespace muster::spectra {

// Each source of a built run begins and ends it.
class OpenSources {
 public:
  // For a state change or an abnormal end. Returns whether it begins a new run.
  bool Follow(const RingItem& item);

  bool run_ended() const { return ended_; }

 private:
  int open_ = 0;
  uint32_t run_ = 0;
  bool ended_ = false;
};

// What the root has seen of the stream, and heard from the sink.
struct RunStatus {
  static constexpr std::string_view kUnknown = ">>> Unknown <<<";

  struct Counts {
    uint64_t runs = 0;
    uint64_t events = 0;
    uint64_t accepted = 0;
  };
  struct ScalerCounts {
    // Whether the next reading is so late that `rates` no longer hold.
    bool IsOverdue() const;

    std::vector<uint64_t> totals;
    std::vector<double> rates;  // For each second of the last interval.
    double until_s = 0;
    double interval_s = 0;     // By the data's clock.
    double longest_gap_s = 0;  // Between readings, by ours.
    std::optional<std::chrono::steady_clock::time_point> heard;
  };

  // For any item that is not an event.
  void Follow(const RingItem& item);
  void Add(const Outcome& outcome);

  bool analysing = false;
  std::string online_state{kUnknown};
  OpenSources sources;
  uint32_t number = 0;
  std::string title{kUnknown};
  uint32_t unix_time = 0;  // Of the last state change.
  uint64_t triggers = 0;
  Counts total;
  Counts this_run;
  std::map<uint32_t, ScalerCounts> scalers;  // Of this run, by source.
  std::vector<WorkerLoad> loads;
  std::deque<std::pair<int64_t, std::string>> warnings;  // The last few, with their Unix times.
  std::string failure;                                   // Why the attached source ended early.
};

}  // namespace muster::spectra
