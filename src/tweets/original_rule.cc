#include <algorithm>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <utf8proc.h>

#include "tweets/place_rule.h"

namespace muster::tweets {
namespace {

bool IsWordOrSpace(int32_t c) {
  const utf8proc_category_t category = utf8proc_category(c);
  const auto between = [&](utf8proc_category_t first, utf8proc_category_t last) {
    return category >= first && category <= last;
  };
  return c == '_' || (c >= '\t' && c <= '\r') || between(UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_LO) ||
         between(UTF8PROC_CATEGORY_ND, UTF8PROC_CATEGORY_NO) || between(UTF8PROC_CATEGORY_ZS, UTF8PROC_CATEGORY_ZP);
}

std::vector<std::string> Words(const std::string& text) { return absl::StrSplit(text, ' ', absl::SkipEmpty()); }

class OriginalRule final : public PlaceRule {
 public:
  explicit OriginalRule(const Gazetteer& gazetteer) {
    std::vector<std::string> keys;
    for (const Locality& locality : gazetteer) {
      keys.push_back(absl::StrReplaceAll(locality.name, {{"(", ""}, {")", ""}, {" - ", " "}, {".", ""}}));
      Store(keys.back(), locality.code);
    }
    // Pairs come second, and so overwrite real names. That is a fault of the rule, kept to match its figures.
    for (size_t i = 0; i < keys.size(); ++i) {
      const std::vector<std::string> words = Words(keys[i]);
      for (size_t w = 1; words.size() >= 3 && w < words.size(); ++w)
        Store(words[w - 1] + ' ' + words[w], gazetteer[i].code);
    }
  }

  // Trying every subset takes exponential time. Growing only those that some key begins with, each from its earliest
  // place, meets the same first match.
  PlaceMatch Match(std::string_view place) const override {
    struct Subset {
      std::string text;  // With a space after each word.
      size_t next_word = 0;
    };
    const std::vector<std::string> words = Words(Abbreviate(LowerCase(place, &IsWordOrSpace)));
    absl::flat_hash_set<std::string> grown;
    for (std::vector<Subset> subsets(1); !subsets.empty();) {
      for (const Subset& subset : std::exchange(subsets, {})) {
        for (size_t w = subset.next_word; w < words.size(); ++w) {
          const std::string text = subset.text + words[w];
          if (const auto entry = codes_.find(text); entry != codes_.end()) return PlaceMatch::Code(entry->second);
          if (beginnings_.contains(text) && grown.insert(text).second) subsets.push_back({text + ' ', w + 1});
        }
      }
    }
    return PlaceMatch::Reason(PlaceMatch::kUnmatched);
  }

 private:
  static std::string Abbreviate(std::string text) {
    auto states = kStates;
    std::sort(states.begin(), states.end(), [](const State& a, const State& b) { return a.name < b.name; });
    for (const State& state : states) {
      absl::StrReplaceAll({{std::string(state.name), std::string(state.abbreviation)}}, &text);
    }
    return text;
  }

  void Store(const std::string& key, std::string_view code) {
    codes_[key] = code;
    for (size_t space = key.find(' '); space != std::string::npos; space = key.find(' ', space + 1)) {
      beginnings_.insert(key.substr(0, space));
    }
  }

  absl::flat_hash_map<std::string, std::string_view> codes_;
  absl::flat_hash_set<std::string> beginnings_;
};

}  // namespace

std::unique_ptr<PlaceRule> MakeOriginalRule(const Gazetteer& gazetteer) {
  return std::make_unique<OriginalRule>(gazetteer);
}

}  // namespace muster::tweets
