#pragma once

#include <span>

#include "formats/json_index.h"
#include "formats/json_reader.h"

namespace muster {

// Finds the wanted fields in an indexed record. It parses the objects and arrays that lie on a wanted path, up to the
// last thing it wants from each, and jumps over every other value.
class JsonFinder {
 public:
  explicit JsonFinder(const std::vector<JsonField>& fields);

  // Takes the record that opens with `bracket`, which JsonIndex::Pair has closed. False if it is not well formed.
  [[nodiscard]] bool Find(const JsonIndex& index, uint32_t bracket);

  // Takes a record that is a string or a bare word.
  void FindInScalar(std::string_view record);

  // The text of each field in the last record; empty where it has none.
  std::span<const std::string_view> values() const { return values_; }

 private:
  // The wanted paths, as a tree.
  struct Node {
    std::string key;
    uint64_t key_head = 0;  // Its first eight bytes.
    uint32_t index = 0;
    std::vector<Node> members;
    std::vector<Node> items;  // By index.
    std::vector<size_t> fields;
    uint64_t found_in = 0;  // The last record that had it.
  };

  static Node& Child(Node& parent, const JsonStep& step);

  void Begin();
  void Capture(const Node& node, std::string_view value);
  Node* MemberFor(Node& object, std::string_view key);
  Node* MemberForEscaped(Node& object, std::string_view raw_key);
  uint32_t PassValue(Node* node, uint32_t at, uint32_t& bracket);
  bool WalkObject(Node& object, uint32_t at, uint32_t bracket);
  bool WalkArray(Node& array, uint32_t at, uint32_t bracket);

  Node root_;
  std::vector<std::string_view> values_;
  const JsonIndex* index_ = nullptr;
  uint64_t record_ = 0;
  Buffer decoded_key_;
};

}  // namespace muster
