#include "tweets/place_matcher.h"

#include <algorithm>

namespace muster::tweets {

PlaceMatcher::PlaceMatcher(Cluster& cluster, const PlaceRule& rule, const std::vector<std::string>& city_codes)
    : rule_(rule), city_codes_(city_codes), most_bytes_(cluster.budget().floor()), own_(cluster.threads()) {}

PlaceMatcher::Result PlaceMatcher::MatchNew(const Worker& worker, const std::string& place) {
  Result result;
  const std::scoped_lock lock(mutex_);
  if (const auto known = shared_.results.find(place); known != shared_.results.end()) {
    result = known->second;
  } else {
    result.match = rule_.Match(place);
    if (result.match.is_city()) {
      result.city =
          static_cast<int>(std::find(city_codes_.begin(), city_codes_.end(), result.match.text) - city_codes_.begin());
    }
    Remember(shared_, place, result);
  }
  Remember(own_[worker], place, result);
  return result;
}

void PlaceMatcher::Remember(Memo& memo, const std::string& place, const Result& result) const {
  if (memo.bytes > most_bytes_) memo = {};
  memo.results.emplace(place, result);
  memo.bytes += place.size() + 3 * (sizeof(std::string) + sizeof(Result));  // A table has slots to spare.
}

}  // namespace muster::tweets
