// The two kinds of value that have items: lists of text, and JSON.
#pragma once

#include <optional>

#include "base/buffer.h"
#include "base/text.h"
#include "columns/type.h"

namespace muster::sql {

// The only kind of list so far.
inline const Type kTextList = Type::ListOf(Type::kText);

// A list is its items end to end, each followed by this byte, which UTF-8 never has.
inline constexpr char kEndOfItem = '\xFF';
// Nor has it this one.
inline constexpr std::string_view kNullItem = "\xFE";

inline void AppendItem(Buffer& list, Text item) {
  list.Append(item);
  list.Put(kEndOfItem);
}

// The size of the JSON value that `json` begins with.
size_t JsonValueBytes(Text json);

// The items of a list, or of a JSON array. Any other JSON has none.
class Items {
 public:
  Items(Type type, Text value) : json_(type == Type::kJson), rest_(value) {
    if (json_) rest_ = value.size() > 2 && value.front() == '[' ? value.substr(1) : Text();
  }

  std::optional<Text> Next() {
    if (rest_.empty()) return std::nullopt;
    const Text item = rest_.substr(0, json_ ? JsonValueBytes(rest_) : rest_.find(kEndOfItem));
    rest_.remove_prefix(item.size() + 1);
    return item;
  }

  Int Count() const {
    Int count = 0;
    for (Items copy = *this; copy.Next();) ++count;
    return count;
  }

  // From 1, or from -1 at the end.
  std::optional<Text> At(Int place) {
    if (place < 0) place += Count() + 1;
    std::optional<Text> item;
    while (place-- > 0 && (item = Next())) continue;
    return item;
  }

 private:
  bool json_;
  Text rest_;
};

// The first member with that key, if `json` is an object.
std::optional<Text> JsonMember(Text json, std::string_view key, bool ignore_case, Buffer& scratch);

}  // namespace muster::sql
