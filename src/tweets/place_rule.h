// The two ways to get from a tweet's place name to a region code. docs/tweets.md states both in full.
#pragma once

#include <memory>

#include "tweets/gazetteer.h"

namespace muster::tweets {

struct PlaceMatch {
  static constexpr std::string_view kUnmatched = "unmatched";
  static constexpr std::string_view kAmbiguous = "ambiguous";
  static constexpr std::string_view kForeign = "foreign";
  static constexpr std::string_view kTooCoarse = "too-coarse";

  static PlaceMatch Code(std::string_view code) { return {code, true}; }
  static PlaceMatch Reason(std::string_view reason) { return {reason, false}; }

  bool is_city() const { return is_code && IsCityCode(text); }

  std::string_view text;  // A code, or the reason there is none. It lives as long as the gazetteer.
  bool is_code = false;
};

// Thread-safe. The gazetteer must outlive it.
class PlaceRule {
 public:
  virtual ~PlaceRule() = default;
  virtual PlaceMatch Match(std::string_view place) const = 0;
};

// Reads "Richmond, Victoria" as a name within a state, and says so when that does not settle it.
std::unique_ptr<PlaceRule> MakeStateRule(const Gazetteer& gazetteer);

// The first subset of the place's words that is in the gazetteer: the rule behind widely published figures.
std::unique_ptr<PlaceRule> MakeOriginalRule(const Gazetteer& gazetteer);

}  // namespace muster::tweets
