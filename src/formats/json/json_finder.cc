#include "formats/json/json_finder.h"

#include <algorithm>

#include <fmt/core.h>

namespace muster {
namespace {

// While this is among an object's missing members, it is walked to its end.
constexpr uint64_t kNeverFound = uint64_t{1} << 63;

// A line break and its indent, the usual white space, are passed in one step.
[[gnu::always_inline]] inline const char* SkipSpace(const char* at) {
  constexpr uint64_t kSpaces = 0x2020202020202020;
  while (static_cast<unsigned char>(*at) <= ' ' && IsJsonSpace(*at)) {
    at += 1 + static_cast<size_t>(__builtin_ctzll((Load<uint64_t>(at + 1) ^ kSpaces) | uint64_t{1} << 63)) / 8;
  }
  return at;
}

[[gnu::always_inline]] inline const char* SkipSpaceUnless(char expected, const char* at) {
  return *at == expected ? at : SkipSpace(at);
}

// `at` is inside a string.
[[gnu::always_inline]] inline const char* NextMark(const JsonIndex& index, const char* at) {
  return index.text() + index.NextMark(at - index.text());
}

[[gnu::always_inline]] inline const char* ClosingQuote(const JsonIndex& index, const char* at) {
  for (at = NextMark(index, at); *at != '"';) at = NextMark(index, at + 1);
  return at;
}

}  // namespace

JsonFinder::JsonFinder(const JsonOptions& options) : values_(options.fields.size()) {
  const std::vector<JsonField>& fields = options.fields;
  // A record's own members are walked to the end: if it has lost a bracket, the next record shows up among them.
  root_.member_bits = kNeverFound;
  for (size_t field = 0; field < fields.size(); ++field) {
    for (const JsonPath& path : fields[field].paths) {
      if (path.size() >= JsonIndex::kDeepestPartner) {
        throw UsageError(fmt::format("a JSON path may have at most {} steps", JsonIndex::kDeepestPartner - 1));
      }
      Node* node = &root_;
      for (const JsonStep& step : path) {
        const auto* key = std::get_if<std::string>(&step);
        node = key != nullptr ? &Member(*node, *key, options) : &Item(*node, std::get<uint32_t>(step));
      }
      node->fields.push_back(field);
    }
  }
  if (!options.known_keys) return;
  root_.lists_unknown_keys = true;
  for (const std::string& key : *options.known_keys) Member(root_, key, options);
}

JsonFinder::Node& JsonFinder::Member(Node& object, const std::string& key, const JsonOptions& options) {
  for (Node& member : object.members) {
    if (member.HasKey(key)) return member;
  }
  Node member{.bit = object.members.size() < 63 ? uint64_t{1} << object.members.size() : 0, .key = key};
  object.member_bits |= member.bit != 0 ? member.bit : kNeverFound;
  member.ignore_case = options.ignore_case && std::ranges::count(options.exact_keys, LowerCase(key)) == 0;
  std::string head = (key + '"').substr(0, sizeof member.key_head);
  std::string mask(head.size(), '\xFF');
  for (size_t i = 0; i < head.size(); ++i) {
    if (member.ignore_case && LowerCase(head[i]) >= 'a' && LowerCase(head[i]) <= 'z') mask[i] = '\xDF';
    head[i] = static_cast<char>(head[i] & mask[i]);
  }
  std::memcpy(member.key_head.data(), head.data(), head.size());
  std::memcpy(member.key_mask.data(), mask.data(), mask.size());
  return object.members.emplace_back(std::move(member));
}

JsonFinder::Node& JsonFinder::Item(Node& array, uint32_t index) {
  const auto place =
      std::find_if(array.items.begin(), array.items.end(), [&](const Node& item) { return item.index >= index; });
  return place != array.items.end() && place->index == index ? *place : *array.items.insert(place, {.index = index});
}

inline void JsonFinder::Capture(const Node& node, std::string_view value) {
  for (const size_t field : node.fields) {
    if (values_[field].empty()) values_[field] = value;
  }
}

const JsonFinder::Node* JsonFinder::MemberForEscaped(const Node& object, std::string_view raw_key) {
  decoded_key_.Clear();
  if (!DecodeJsonString(raw_key, decoded_key_)) return nullptr;
  const auto member = std::find_if(object.members.begin(), object.members.end(),
                                   [&](const Node& wanted) { return wanted.HasKey(decoded_key_.view()); });
  return member == object.members.end() ? nullptr : &*member;
}

// Returns the place after a value. `node` is null if nothing is wanted from it.
[[gnu::always_inline]] inline JsonFinder::Place JsonFinder::PassValue(const Node* node, Place value) {
  const JsonIndex& index = *index_;
  Place end = value;
  if (*value.at == '"') {
    end.at = ClosingQuote(index, value.at + 1) + 1;
  } else if (IsOpeningBracket(*value.at)) {
    const uint32_t closing = index.PartnerOf(value.bracket);
    end = {index.text() + index.PositionOf(closing) + 1, closing + 1};
    if (node != nullptr && !Walk(*node, value)) return {};
  } else {
    while (IsWordByte(static_cast<unsigned char>(*end.at))) ++end.at;
    if (end.at == value.at) return {};
  }
  if (node != nullptr) Capture(*node, {value.at, end.at});
  return end;
}

// Returns where the value begins, or null for a fault. `place` counts members.
const char* JsonFinder::ReadKey(const Node& object, const char* at, size_t place, const Node*& member) {
  const char* const begin = at;
  at = SkipSpace(at);
  if (place > 0 && *at++ != ',') return nullptr;
  at = SkipSpace(at);
  if (*at != '"') return nullptr;
  const char* const key = at + 1;
  at = NextMark(*index_, key);
  member = nullptr;
  if (*at == '"') [[likely]] {
    const auto head = Load<uint64_t>(key);
    for (const Node& wanted : object.members) {
      if ((head & wanted.key_mask[0]) != wanted.key_head[0] ||
          (Load<uint64_t>(key + 8) & wanted.key_mask[1]) != wanted.key_head[1] || key + wanted.key.size() != at ||
          (at - key > 16 && !wanted.HasKey({key, at}))) {
        continue;
      }
      member = &wanted;
      break;
    }
  } else {
    at = ClosingQuote(*index_, at);
    member = MemberForEscaped(object, {key, at});
  }
  const bool unknown = member == nullptr && object.lists_unknown_keys;
  if (unknown) unknown_keys_.emplace_back(key, at);

  at = SkipSpaceUnless(':', at + 1);
  if (*at != ':') return nullptr;
  at = SkipSpace(at + 1);
  if (place + 1 == object.predicted_keys.size() && place < kMostPredictedKeys) object.predicted_keys.emplace_back();
  if (place + 1 < object.predicted_keys.size() && !unknown && at - begin <= std::ssize(PredictedKey().text)) {
    PredictedKey& predicted = object.predicted_keys[place];
    std::memcpy(predicted.text.data(), begin, kShortBytes);
    predicted.size = at - begin;
    predicted.member = member;
  }
  return at;
}

bool JsonFinder::WalkObject(const Node& object, Place place) {
  uint64_t missing = object.member_bits;
  if (missing == 0) return true;
  const uint64_t walk = ++walks_;
  place = {place.at + 1, place.bracket + 1};
  for (size_t count = 0;; ++count) {
    const PredictedKey& expected = object.predicted_keys[std::min(count, kMostPredictedKeys)];
    const Node* member = expected.member;
    if (SamePadded({place.at, expected.size}, {expected.text.data(), expected.size})) [[likely]] {
      place.at = SkipSpace(place.at + expected.size);
    } else {
      if (*SkipSpace(place.at) == '}') return true;
      place.at = ReadKey(object, place.at, count, member);
      if (place.at == nullptr) return false;
    }
    if (member != nullptr) {
      const uint64_t bit = member->bit;
      const bool came_before = bit != 0 ? (bit & missing) == 0 : std::exchange(member->last_walk, walk) == walk;
      if (came_before) member = nullptr;
      missing &= ~bit;
    }
    if (missing == 0 && LeadsOn(*member, *place.at)) return Walk(*member, place);
    place = PassValue(member, place);
    if (place.at == nullptr) return false;
    if (missing == 0) {
      place.at = SkipSpace(place.at);
      return *place.at == ',' || *place.at == '}';
    }
  }
}

bool JsonFinder::WalkArray(const Node& array, Place place) {
  place = {SkipSpace(place.at + 1), place.bracket + 1};
  if (*place.at == ']' || array.items.empty()) return true;
  auto wanted = array.items.begin();
  for (uint32_t item = 0;; ++item) {
    if (wanted->index == item && wanted + 1 == array.items.end() && LeadsOn(*wanted, *place.at))
      return Walk(*wanted, place);
    place = PassValue(wanted->index == item ? &*wanted++ : nullptr, place);
    if (place.at == nullptr) return false;
    place.at = SkipSpace(place.at);
    if (*place.at != ',') return *place.at == ']';
    if (wanted == array.items.end()) return true;
    place.at = SkipSpace(place.at + 1);
  }
}

bool JsonFinder::Find(std::string_view record, const JsonIndex& index, uint32_t bracket) {
  index_ = &index;
  for (std::string_view& value : values_) value = {};
  unknown_keys_.clear();
  Capture(root_, record);
  return !IsOpeningBracket(record.front()) || Walk(root_, {record.data(), bracket});
}

}  // namespace muster
