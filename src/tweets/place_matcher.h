#pragma once

#include <mutex>

#include <absl/container/flat_hash_map.h>

#include "tweets/place_rule.h"

namespace muster::tweets {

// Remembers what a rule said, so that a rank matches each distinct place once. A worker looks in a table of its own
// first, without a lock. A table that outgrows its part of the budget starts afresh.
class PlaceMatcher {
 public:
  static constexpr int kNoCity = -1;

  struct Result {
    PlaceMatch match;
    int city = kNoCity;  // The code's index in `city_codes`.
  };

  // The rule and the codes must outlive it.
  PlaceMatcher(Cluster& cluster, const PlaceRule& rule, const std::vector<std::string>& city_codes);

  Result Match(const Worker& worker, std::string_view place) {
    const Memo& own = own_[worker];
    const auto known = own.results.find(absl::string_view(place.data(), place.size()));
    return known != own.results.end() ? known->second : MatchNew(worker, std::string(place));
  }

 private:
  struct Memo {
    absl::flat_hash_map<std::string, Result> results;
    uint64_t bytes = 0;
  };

  Result MatchNew(const Worker& worker, const std::string& place);
  void Remember(Memo& memo, const std::string& place, const Result& result) const;

  const PlaceRule& rule_;
  const std::vector<std::string>& city_codes_;
  const uint64_t most_bytes_;
  PerWorker<Memo> own_;
  std::mutex mutex_;
  Memo shared_;
};

}  // namespace muster::tweets
