#include "formats/json/json_items.h"

#include "formats/json/json_token.h"

namespace muster {

size_t JsonValueBytes(Text json) {
  size_t at = 0;
  for (int depth = 0; at < json.size(); ++at) {
    const char c = json[at];
    if (c == '"') {
      for (++at; json[at] != '"'; ++at) at += json[at] == '\\' ? 1 : 0;
    } else if (IsOpeningBracket(c)) {
      ++depth;
    } else if (IsClosingBracket(c) ? --depth < 0 : depth == 0 && (c == ',' || c == ':')) {
      break;
    }
  }
  return at;
}

void ForEachJsonMember(Text json, Buffer& scratch, FunctionRef<bool(Text key, Text value)> visit) {
  if (json.size() <= 2 || json.front() != '{') return;
  for (json.remove_prefix(1); !json.empty();) {
    Text name = json.substr(1, JsonValueBytes(json) - 2);
    json.remove_prefix(name.size() + 3);
    const Text value = json.substr(0, JsonValueBytes(json));
    json.remove_prefix(value.size() + 1);
    if (name.find('\\') != Text::npos) {
      scratch.Clear();
      DecodeJsonString(name, scratch);
      name = scratch.view();
    }
    if (!visit(name, value)) return;
  }
}

std::optional<Text> JsonMember(Text json, std::string_view key, bool ignore_case, Buffer& scratch) {
  std::optional<Text> found;
  ForEachJsonMember(json, scratch, [&](Text name, Text value) {
    if (ignore_case ? EqualsIgnoringCase(name, key) : name == key) found = value;
    return !found;
  });
  return found;
}

}  // namespace muster
