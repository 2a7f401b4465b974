#include "formats/json_finder.h"

#include <algorithm>

namespace muster {
namespace {

// No value ends at 0, so PassValue can use it to say that there was none.
constexpr uint32_t kMalformed = 0;

// Needs eight readable bytes.
uint64_t HeadOf(std::string_view key) {
  const auto head = Load<uint64_t>(key.data());
  return key.size() >= 8 ? head : head & ((uint64_t{1} << (8 * key.size())) - 1);
}

uint32_t SkipSpace(const JsonIndex& index, uint32_t at) {
  return static_cast<unsigned char>(index.text()[at]) > ' ' ? at : index.NextMark(at);
}

// `at` is inside a string.
uint32_t ClosingQuote(const JsonIndex& index, uint32_t at) {
  for (at = index.NextMark(at); index.text()[at] != '"';) at = index.NextMark(at + 1);
  return at;
}

}  // namespace

JsonFinder::JsonFinder(const std::vector<JsonField>& fields) : values_(fields.size()) {
  for (size_t field = 0; field < fields.size(); ++field) {
    for (const JsonPath& path : fields[field].paths) {
      Node* node = &root_;
      for (const JsonStep& step : path) node = &Child(*node, step);
      node->fields.push_back(field);
    }
  }
}

JsonFinder::Node& JsonFinder::Child(Node& parent, const JsonStep& step) {
  if (const auto* key = std::get_if<std::string>(&step)) {
    for (Node& member : parent.members) {
      if (member.key == *key) return member;
    }
    Node& member = parent.members.emplace_back(Node{.key = *key});
    std::memcpy(&member.key_head, key->data(), std::min(key->size(), sizeof member.key_head));
    return member;
  }
  const uint32_t index = std::get<uint32_t>(step);
  const auto place =
      std::find_if(parent.items.begin(), parent.items.end(), [&](const Node& item) { return item.index >= index; });
  return place != parent.items.end() && place->index == index ? *place : *parent.items.insert(place, {.index = index});
}

inline void JsonFinder::Begin() {
  ++record_;
  for (std::string_view& value : values_) value = {};
}

inline void JsonFinder::Capture(const Node& node, std::string_view value) {
  for (const size_t field : node.fields) {
    if (values_[field].empty()) values_[field] = value;
  }
}

inline JsonFinder::Node* JsonFinder::MemberFor(Node& object, std::string_view key) {
  const uint64_t head = HeadOf(key);
  for (Node& member : object.members) {
    if (member.key_head != head || member.key.size() != key.size()) continue;
    const bool same =
        key.size() <= 8 || (key.size() <= 16 ? Load<uint64_t>(&key.back() - 7) == Load<uint64_t>(&member.key.back() - 7)
                                             : member.key == key);
    if (same) return std::exchange(member.found_in, record_) == record_ ? nullptr : &member;
  }
  return nullptr;
}

JsonFinder::Node* JsonFinder::MemberForEscaped(Node& object, std::string_view raw_key) {
  decoded_key_.Clear();
  return DecodeJsonString(raw_key, decoded_key_) ? MemberFor(object, decoded_key_.view()) : nullptr;
}

// Returns where the value at `at` ends. `bracket` is the next bracket in the text, before and after.
[[gnu::always_inline]] inline uint32_t JsonFinder::PassValue(Node* node, uint32_t at, uint32_t& bracket) {
  const JsonIndex& index = *index_;
  const char* const text = index.text();
  uint32_t end = at;
  if (text[at] == '"') {
    end = ClosingQuote(index, at + 1) + 1;
  } else if (IsOpeningBracket(text[at])) {
    if (node != nullptr) {
      const bool well_formed = text[at] == '{' ? node->members.empty() || WalkObject(*node, at, bracket)
                                               : node->items.empty() || WalkArray(*node, at, bracket);
      if (!well_formed) return kMalformed;
    }
    const uint32_t closing = index.PartnerOf(bracket);
    end = index.PositionOf(closing) + 1;
    bracket = closing + 1;
  } else {
    while (IsWordByte(static_cast<unsigned char>(text[end]))) ++end;
    if (end == at) return kMalformed;
  }
  if (node != nullptr) Capture(*node, {text + at, end - at});
  return end;
}

bool JsonFinder::WalkObject(Node& object, uint32_t at, uint32_t bracket) {
  const JsonIndex& index = *index_;
  const char* const text = index.text();
  // A record's own members are walked to the end: if it has lost a bracket, the next record shows up among them.
  size_t wanted = &object == &root_ ? SIZE_MAX : object.members.size();
  ++bracket;
  at = SkipSpace(index, at + 1);
  if (text[at] == '}') return true;
  while (text[at] == '"') {
    const uint32_t key = at + 1;
    at = index.NextMark(key);
    Node* member = nullptr;
    if (text[at] == '"') [[likely]] {
      member = MemberFor(object, {text + key, at - key});
    } else {
      at = ClosingQuote(index, at);
      member = MemberForEscaped(object, {text + key, at - key});
    }
    at = SkipSpace(index, at + 1);
    if (text[at] != ':') return false;
    at = PassValue(member, SkipSpace(index, at + (text[at + 1] == ' ' ? 2 : 1)), bracket);
    if (at == kMalformed) return false;
    at = SkipSpace(index, at);
    if (text[at] != ',') return text[at] == '}';
    if (member != nullptr && --wanted == 0) return true;
    at = SkipSpace(index, at + 1);
  }
  return false;
}

bool JsonFinder::WalkArray(Node& array, uint32_t at, uint32_t bracket) {
  const JsonIndex& index = *index_;
  ++bracket;
  at = SkipSpace(index, at + 1);
  if (index.text()[at] == ']') return true;
  auto wanted = array.items.begin();
  for (uint32_t item = 0;; ++item) {
    at = PassValue(wanted->index == item ? &*wanted++ : nullptr, at, bracket);
    if (at == kMalformed) return false;
    at = SkipSpace(index, at);
    if (index.text()[at] != ',') return index.text()[at] == ']';
    if (wanted == array.items.end()) return true;
    at = SkipSpace(index, at + 1);
  }
}

bool JsonFinder::Find(const JsonIndex& index, uint32_t bracket) {
  index_ = &index;
  Begin();
  return PassValue(&root_, index.PositionOf(bracket), bracket) != kMalformed;
}

void JsonFinder::FindInScalar(std::string_view record) {
  Begin();
  Capture(root_, record);
}

}  // namespace muster
