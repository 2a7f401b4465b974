#pragma once

#include <array>
#include <span>

#include "base/short_bytes.h"
#include "formats/json/json_index.h"
#include "formats/json/json_reader.h"

namespace muster {

// Finds the wanted fields in an indexed record. It parses the objects and arrays that lie on a wanted path, up to the
// last thing it wants from each, and jumps over every other value.
class JsonFinder {
 public:
  explicit JsonFinder(const JsonOptions& options);

  // Takes a record and, if it is an object or array, its first bracket, which JsonIndex::Pair has closed.
  // False if it is not well formed.
  [[nodiscard]] bool Find(std::string_view record, const JsonIndex& index, uint32_t bracket);

  // The text of each field in the last record; empty where it has none.
  std::span<const std::string_view> values() const { return values_; }

  // As they are written. See JsonOptions::known_keys.
  std::span<const std::string_view> unknown_keys() const { return unknown_keys_; }

 private:
  struct Node;

  // The text before a member's value, from the end of the last value or from the brace: `, "key": `. Records mostly
  // have their keys in one order, so one comparison with the last record's does for parsing it and looking it up.
  struct PredictedKey {
    std::array<char, kShortBytes> text{};
    uint32_t size = 1;  // No JSON has a NUL, so at first nothing matches.
    const Node* member = nullptr;
  };
  static constexpr size_t kMostPredictedKeys = 256;

  // The wanted paths, as a tree.
  struct Node {
    std::array<uint64_t, 2> key_head{};  // The first sixteen bytes of the key and its closing quote.
    std::array<uint64_t, 2> key_mask{};
    uint64_t bit = 0;  // Among its parent's members; 0 if those have run out.
    uint64_t member_bits = 0;
    mutable uint64_t last_walk = 0;  // Without a bit: the walk of its parent that last met it.
    std::string key;
    bool ignore_case = false;
    bool lists_unknown_keys = false;
    uint32_t index = 0;
    std::vector<Node> members;
    std::vector<Node> items;  // By index.
    std::vector<size_t> fields;
    mutable std::vector<PredictedKey> predicted_keys{
        1};  // Of the last object here, in order, then one that nothing matches.

    bool HasKey(std::string_view text) const { return ignore_case ? EqualsIgnoringCase(key, text) : key == text; }
  };

  // A place in the text, and the first bracket at or after it. A null `at` means that the record is malformed.
  struct Place {
    const char* at;
    uint32_t bracket;
  };

  static Node& Member(Node& object, const std::string& key, const JsonOptions& options);
  static Node& Item(Node& array, uint32_t index);

  void Capture(const Node& node, std::string_view value);
  const Node* MemberForEscaped(const Node& object, std::string_view raw_key);
  Place PassValue(const Node* node, Place value);
  // Whether only what is inside a value is wanted. If nothing after it is either, its end need not be found.
  static bool LeadsOn(const Node& node, char first) { return node.fields.empty() && IsOpeningBracket(first); }

  bool Walk(const Node& node, Place place) {
    return *place.at == '{' ? WalkObject(node, place) : WalkArray(node, place);
  }
  const char* ReadKey(const Node& object, const char* at, size_t place, const Node*& member);
  bool WalkObject(const Node& object, Place place);
  bool WalkArray(const Node& array, Place place);

  Node root_;
  std::vector<std::string_view> values_;
  std::vector<std::string_view> unknown_keys_;
  const JsonIndex* index_ = nullptr;
  Buffer decoded_key_;
  uint64_t walks_ = 0;
};

}  // namespace muster
