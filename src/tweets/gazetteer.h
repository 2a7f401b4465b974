// Australia's suburbs and localities, and the region that each lies in.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "cluster/cluster.h"

namespace muster::tweets {

struct State {
  char digit;  // How its region codes begin.
  std::string_view name;
  std::string_view abbreviation;
  std::string_view capital;
  std::string_view capital_code;
  std::string_view capital_label;
};

inline constexpr std::array<State, 8> kStates = {{
    {'1', "new south wales", "nsw", "sydney", "1gsyd", "Greater Sydney"},
    {'2', "victoria", "vic", "melbourne", "2gmel", "Greater Melbourne"},
    {'3', "queensland", "qld", "brisbane", "3gbri", "Greater Brisbane"},
    {'4', "south australia", "sa", "adelaide", "4gade", "Greater Adelaide"},
    {'5', "western australia", "wa", "perth", "5gper", "Greater Perth"},
    {'6', "tasmania", "tas", "hobart", "6ghob", "Greater Hobart"},
    {'7', "northern territory", "nt", "darwin", "7gdar", "Greater Darwin"},
    {'8', "australian capital territory", "act", "canberra", "8acte", "Australian Capital Territory"},
}};

// Codes are a state's digit and letters: "2gmel" is a city, "2rvic" the rest of its state.
inline bool IsCityCode(std::string_view code) { return code[1] != 'r'; }

// "Greater Melbourne"; empty for a code that it does not know.
std::string_view CityLabel(std::string_view code);

struct Locality {
  std::string name;  // In lower case, with its qualifier: "richmond (vic.)".
  std::string code;
};

// In the order of the file.
using Gazetteer = std::vector<Locality>;

// Each author has a counter for each city.
inline constexpr size_t kMostCityCodes = 64;

// The codes that tweets are counted under, sorted: the capitals', and any other city code of the gazetteer.
std::vector<std::string> CityCodes(const Gazetteer& gazetteer);

// Collective. Rank 0 reads a file like sal.json: an object that maps each name to an object with a "gcc" code.
Gazetteer LoadGazetteer(Cluster& cluster, const std::string& path);

// Lower-cases UTF-8 text, and drops the characters whose code points `keep` refuses.
std::string LowerCase(std::string_view text, FunctionRef<bool(int32_t)> keep);

}  // namespace muster::tweets
