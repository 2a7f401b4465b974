// The parts of JSON that is well formed and has no white space, as that of a column is.
#pragma once

#include <optional>

#include "base/buffer.h"
#include "base/function_ref.h"
#include "base/text.h"
#include "columns/type.h"

namespace muster {

// The size of the JSON value that `json` begins with.
size_t JsonValueBytes(Text json);

// The items of an array. Any other JSON has none.
class JsonItems {
 public:
  explicit JsonItems(Text json) : rest_(json.size() > 2 && json.front() == '[' ? json.substr(1) : Text()) {}

  std::optional<Text> Next() {
    if (rest_.empty()) return std::nullopt;
    const Text item = rest_.substr(0, JsonValueBytes(rest_));
    rest_.remove_prefix(item.size() + 1);
    return item;
  }

  Int Count() const {
    Int count = 0;
    for (JsonItems copy = *this; copy.Next();) ++count;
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
  Text rest_;
};

// Shows `visit` the members of an object, while it returns true. Any other JSON has none. A key may be in `scratch`.
void ForEachJsonMember(Text json, Buffer& scratch, FunctionRef<bool(Text key, Text value)> visit);

// The first member with that key, if `json` is an object.
std::optional<Text> JsonMember(Text json, std::string_view key, bool ignore_case, Buffer& scratch);

}  // namespace muster
