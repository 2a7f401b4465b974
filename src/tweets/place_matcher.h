#pragma once

#include <mutex>

#include <absl/container/flat_hash_map.h>

#include "base/array.h"
#include "ops/rows/rows.h"
#include "tweets/place_rule.h"

namespace muster::tweets {

// Remembers what a rule said, so that a rank matches each distinct place once. If that outgrows its part of the
// budget, it starts afresh. Thread-safe.
class PlaceMatcher {
 public:
  static constexpr int kNoCity = -1;

  struct Result {
    PlaceMatch match;
    int city = kNoCity;  // The code's index in `city_codes`.
  };

  // The rule and the codes must outlive it.
  PlaceMatcher(Cluster& cluster, const PlaceRule& rule, const std::vector<std::string>& city_codes);

  Result Match(std::string_view place);

 private:
  const PlaceRule& rule_;
  const std::vector<std::string>& city_codes_;
  const uint64_t most_bytes_;
  std::mutex mutex_;
  absl::flat_hash_map<std::string, Result> results_;
  uint64_t bytes_ = 0;
};

// One worker's front for the matcher: a place's name, city and count share one cache line, so a tweet costs one
// look-up for both questions. The counts go to `out` as rows, whenever the lines fill up and at the end.
class PlaceCounter {
 public:
  PlaceCounter(Cluster& cluster, PlaceMatcher& matcher, RowSink& out);

  // Counts a tweet, and returns its city or kNoCity. `place` must be followed by padding.
  int Count(Worker& worker, std::string_view place);
  void Flush(Worker& worker);
  void Finish(Worker& worker);

 private:
  using Words = std::array<uint64_t, 6>;

  struct Line {
    Words name;  // Zeros after its end.
    uint64_t tweets;
    uint32_t size;
    int32_t city;
  };

  PlaceMatcher& matcher_;
  RowWriter out_;
  Array<Line> lines_;
  size_t used_ = 0;
};

}  // namespace muster::tweets
