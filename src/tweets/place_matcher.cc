#include "tweets/place_matcher.h"

#include <algorithm>

namespace muster::tweets {
namespace {

constexpr size_t kMostLines = 8192;

}  // namespace

PlaceMatcher::PlaceMatcher(Cluster& cluster, const PlaceRule& rule, const std::vector<std::string>& city_codes)
    : rule_(rule), city_codes_(city_codes), most_bytes_(cluster.budget().limit() / 16) {}

PlaceMatcher::Result PlaceMatcher::Match(std::string_view place) {
  const std::scoped_lock lock(mutex_);
  if (bytes_ > most_bytes_) {
    results_ = {};
    bytes_ = 0;
  }
  const auto [entry, is_new] = results_.try_emplace(std::string(place));
  Result& result = entry->second;
  if (is_new) {
    bytes_ += place.size() + 3 * sizeof *entry;  // A table has slots to spare.
    result.match = rule_.Match(place);
    const auto code = std::find(city_codes_.begin(), city_codes_.end(), result.match.text);
    if (code != city_codes_.end()) result.city = static_cast<int>(code - city_codes_.begin());
  }
  return result;
}

PlaceCounter::PlaceCounter(Cluster& cluster, PlaceMatcher& matcher, RowSink& out)
    : matcher_(matcher), out_(cluster, out) {
  lines_.Resize(std::bit_floor(std::clamp<uint64_t>(cluster.budget().floor() / sizeof(Line), 64, kMostLines)));
  std::fill(lines_.begin(), lines_.end(), Line{});
}

int PlaceCounter::Count(Worker& worker, std::string_view place) {
  if (place.size() > sizeof(Words)) {
    out_.Add(worker, place, BytesOf(uint64_t{1}));
    return matcher_.Match(place).city;
  }
  // Names differ in length unpredictably, so all are masked, hashed and compared at full width, with no branch.
  static constexpr auto kMask = [] {
    std::array<char, 2 * sizeof(Words)> mask{};
    std::fill_n(mask.begin(), sizeof(Words), '\xFF');
    return mask;
  }();
  const char* const mask = kMask.data() + sizeof(Words) - place.size();
  Words name;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  uint64_t hash = 0;
#pragma GCC unroll 6
  for (size_t i = 0; i < name.size(); ++i) {
    name[i] = Load<uint64_t>(place.data() + 8 * i) & Load<uint64_t>(mask + 8 * i);
    hash += std::rotl(name[i], static_cast<int>(11 * i));
  }
  hash = (hash ^ hash >> 31) * 0x9e3779b97f4a7c15;

  for (size_t at = hash >> 48;; ++at) {
    Line& line = lines_[at & (lines_.size() - 1)];
    uint64_t difference = line.size ^ place.size();
#pragma GCC unroll 6
    for (size_t i = 0; i < name.size(); ++i) difference |= line.name[i] ^ name[i];
    if (line.tweets == 0) {
      line = {name, 1, static_cast<uint32_t>(place.size()), matcher_.Match(place).city};
      const int city = line.city;
      if (++used_ > lines_.size() / 4 * 3) Flush(worker);
      return city;
    }
    if (difference == 0) {
      ++line.tweets;
      return line.city;
    }
  }
}

void PlaceCounter::Flush(Worker& worker) {
  for (Line& line : lines_) {
    if (line.tweets > 0) out_.Add(worker, BytesOf(line.name).substr(0, line.size), BytesOf(line.tweets));
    line.tweets = 0;
  }
  used_ = 0;
  out_.Flush(worker);
}

void PlaceCounter::Finish(Worker& worker) {
  Flush(worker);
  out_.Finish(worker);
}

}  // namespace muster::tweets
