#include "tweets/invented_places.h"

#include <cctype>

#include <fmt/core.h>

#include "formats/json/json_writer.h"

namespace muster::tweets {
namespace {

constexpr std::array kBeginnings = {"wattle", "corra",   "brindle", "yarram", "kestrel", "murra",  "ironbark", "tallow",
                                    "jindal", "fernley", "quoll",   "barrow", "nulla",   "osprey", "dunmar",   "elder"};
constexpr std::array kEndings = {"ton", "vale", "wick", "dale", "gong", "ford", "mere", "bah", "stead", "hurst"};
constexpr std::array kFeatures = {"", " creek", " park", " heights", " bay", " north", " flat", " junction"};

std::string TitleCase(std::string_view text) {
  std::string title(text);
  for (size_t i = 0; i < title.size(); ++i) {
    if (i == 0 || title[i - 1] == ' ') title[i] = static_cast<char>(std::toupper(title[i]));
  }
  return title;
}

}  // namespace

InventedPlaces::InventedPlaces()
    : oddities_{"Australia", "Twinbrook", "Perth, Scotland", "Zürich, Schweiz", "Nowhere Springs, Victoria",
                "Lone Atoll"} {
  for (const State& state : kStates) {
    gazetteer_.push_back({std::string(state.capital), std::string(state.capital_code)});
    gazetteer_.push_back({fmt::format("twinbrook ({})", state.abbreviation), std::string(state.capital_code)});
    by_state_.push_back({.capital = TitleCase(fmt::format("{}, {}", state.capital, state.name)),
                         .whole_state = TitleCase(fmt::format("{}, australia", state.name)),
                         .localities = {TitleCase(fmt::format("twinbrook, {}", state.name))}});
  }
  gazetteer_.push_back({"lone atoll", "9oter"});

  Random random(0);
  for (const char* beginning : kBeginnings) {
    for (const char* ending : kEndings) {
      for (const char* feature : kFeatures) {
        const std::string name = fmt::format("{}{}{}", beginning, ending, feature);
        const size_t index = PickState(random);
        const State& state = kStates[index];
        const bool rural = random.Percent(70) && state.abbreviation != "act";
        const bool suburb = !rural && random.Percent(50);
        gazetteer_.push_back(
            {name, rural ? fmt::format("{}r{}", state.digit, state.abbreviation) : std::string(state.capital_code)});
        by_state_[index].localities.push_back(
            TitleCase(fmt::format("{}, {}", name, suburb ? state.capital : state.name)));
      }
    }
  }
}

std::string InventedPlaces::GazetteerJson() const {
  std::string text;
  JsonWriter json(text, true);
  json.Object("", [&] {
    for (size_t i = 0; i < gazetteer_.size(); ++i) {
      const Locality& locality = gazetteer_[i];
      json.Object(locality.name, [&] {
        json.Text("ste", locality.code.substr(0, 1));
        json.Text("gcc", locality.code);
        json.Text("sal", fmt::format("{}{:04}", locality.code[0], i));
      });
    }
  });
  return text + '\n';
}

size_t InventedPlaces::PickState(Random& random) {
  constexpr std::array<uint64_t, kStates.size()> kPercent = {32, 32, 15, 7, 8, 2, 1, 3};
  size_t state = 0;
  for (uint64_t draw = random.Below(100); draw >= kPercent[state]; ++state) draw -= kPercent[state];
  return state;
}

const std::string& InventedPlaces::PickPlace(Random& random, size_t state) const {
  const Names& names = by_state_[state];
  const uint64_t draw = random.Below(100);
  if (draw < 66) return names.capital;
  if (draw < 93) return random.Pick(names.localities);
  return draw < 99 ? names.whole_state : random.Pick(oddities_);
}

}  // namespace muster::tweets
