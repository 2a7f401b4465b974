// A made-up Australia for generated tweets: real states and capitals, invented localities.
#pragma once

#include <string>
#include <vector>

#include "base/random.h"
#include "tweets/gazetteer.h"

namespace muster::tweets {

class InventedPlaces {
 public:
  // Always the same places.
  InventedPlaces();

  // In the form that LoadGazetteer reads.
  std::string GazetteerJson() const;

  // An index into kStates, as likely as its share of real tweets.
  static size_t PickState(Random& random);

  // A place name as a tweet has it: mostly the state's capital, else a locality, or something too coarse or foreign.
  const std::string& PickPlace(Random& random, size_t state) const;

 private:
  struct Names {
    std::string capital;
    std::string whole_state;
    std::vector<std::string> localities;
  };

  Gazetteer gazetteer_;
  std::vector<Names> by_state_;
  std::vector<std::string> oddities_;
};

}  // namespace muster::tweets
