#include <algorithm>

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include "tweets/place_rule.h"

namespace muster::tweets {
namespace {

constexpr std::string_view kCountry = "australia";

// A bit for each digit that a code may begin with.
using States = uint32_t;
constexpr States kAllStates = ~States{0};
States StateOf(char digit) { return States{1} << (digit - '0'); }

std::string Trimmed(std::string_view text) {
  return std::string(absl::StripAsciiWhitespace({text.data(), text.size()}));
}

const State* FindState(std::string_view State::* field, std::string_view text) {
  const auto* state = std::find_if(kStates.begin(), kStates.end(), [&](const State& s) { return s.*field == text; });
  return state == kStates.end() ? nullptr : state;
}

class StateRule final : public PlaceRule {
 public:
  explicit StateRule(const Gazetteer& gazetteer) {
    by_name_.reserve(gazetteer.size());
    for (const Locality& locality : gazetteer) {
      // "name", "name (state)" or "name (district - state)".
      std::string key = locality.name;
      std::erase(key, '.');
      const size_t qualifier = key.find(" (");
      by_name_[key.substr(0, qualifier)].push_back(locality.code);
      if (const size_t dash = key.rfind(" - "); dash != std::string::npos && qualifier < dash) {
        by_district_[key.substr(qualifier + 2, dash - qualifier - 2)].push_back(locality.code);
      }
    }
  }

  PlaceMatch Match(std::string_view place) const override {
    const std::string text = LowerCase(place, [](int32_t c) { return c != '.'; });
    const size_t comma = text.find(',');
    const std::string head = Trimmed(text.substr(0, comma));
    const std::string tail = comma == std::string::npos ? "" : Trimmed(text.substr(comma + 1));

    const bool anywhere = tail.empty() || tail == kCountry;
    if (anywhere && (head == kCountry || FindState(&State::name, head) != nullptr)) {
      return PlaceMatch::Reason(PlaceMatch::kTooCoarse);
    }
    if (const State* state = FindState(&State::capital, tail)) return PlaceMatch::Code(state->capital_code);

    const States allowed = anywhere ? kAllStates : StatesNamedBy(tail);
    if (allowed == 0) return PlaceMatch::Reason(PlaceMatch::kForeign);
    if (const State* state = FindState(&State::capital, head);
        state != nullptr && (allowed & StateOf(state->digit)) != 0) {
      return PlaceMatch::Code(state->capital_code);
    }
    return MatchName(head, allowed);
  }

 private:
  using Codes = absl::InlinedVector<std::string_view, 1>;
  using Table = absl::flat_hash_map<std::string, Codes>;

  static void AddCodes(const Table& table, absl::string_view name, States allowed, Codes& codes) {
    const auto entry = table.find(name);
    if (entry == table.end()) return;
    for (const std::string_view code : entry->second) {
      if ((allowed & StateOf(code[0])) != 0 && std::count(codes.begin(), codes.end(), code) == 0) codes.push_back(code);
    }
  }

  States StatesNamedBy(const std::string& tail) const {
    if (const State* state = FindState(&State::name, tail)) return StateOf(state->digit);
    Codes codes;
    AddCodes(by_name_, tail, kAllStates, codes);
    States states = 0;
    for (const std::string_view code : codes) states |= StateOf(code[0]);
    return states;
  }

  PlaceMatch MatchName(const std::string& head, States allowed) const {
    Codes codes;
    AddCodes(by_name_, head, allowed, codes);
    if (codes.empty()) {
      for (const absl::string_view part : absl::StrSplit(head, " - ")) AddCodes(by_name_, part, allowed, codes);
    }
    if (codes.empty()) AddCodes(by_district_, head, allowed, codes);
    if (codes.size() == 1) return PlaceMatch::Code(codes.front());
    return PlaceMatch::Reason(codes.empty() ? PlaceMatch::kUnmatched : PlaceMatch::kAmbiguous);
  }

  Table by_name_;
  Table by_district_;
};

}  // namespace

std::unique_ptr<PlaceRule> MakeStateRule(const Gazetteer& gazetteer) { return std::make_unique<StateRule>(gazetteer); }

}  // namespace muster::tweets
