#include "sql/functions/json_functions.h"

#include <re2/re2.h>

#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include "base/scratch.h"
#include "base/units.h"
#include "columns/nested.h"
#include "columns/number_text.h"
#include "formats/json/json_items.h"
#include "sql/functions/functions.h"

namespace muster::sql {
namespace {

void ForEachSelected(Text json, std::span<const JsonSelector> path, FunctionRef<void(Text)> visit) {
  Scratch keys;
  for (; !path.empty() && !path[0].is_wildcard(); path = path.subspan(1)) {
    const auto& [key, index] = path[0];
    const std::optional<Text> next = json.front() == '[' && index ? JsonItems(json).At(*index < 0 ? *index : *index + 1)
                                     : key                        ? JsonMember(json, *key, false, *keys)
                                                                  : std::nullopt;
    if (!next) return;
    json = *next;
  }
  if (path.empty()) return visit(json);
  for (JsonItems items(json); const std::optional<Text> item = items.Next();)
    ForEachSelected(*item, path.subspan(1), visit);
  ForEachJsonMember(json, *keys,
                    [&](Text /*key*/, Text value) { return ForEachSelected(value, path.subspan(1), visit), true; });
}

// The last path that a kernel was given, taken apart. Nearly always there is only one.
class LastPath {
 public:
  std::span<const JsonSelector> Get(Text path) {
    if (text_ != path) {
      steps_ = ParseJsonSelectors(path);
      text_ = path;
    }
    return steps_;
  }

 private:
  std::optional<std::string> text_;
  std::vector<JsonSelector> steps_;
};

std::string_view JsonTypeOf(Text json) {
  switch (json.front()) {
    case '{': return "OBJECT";
    case '[': return "ARRAY";
    case '"': return "VARCHAR";
    case 'n': return "NULL";
    case 't':
    case 'f': return "BOOLEAN";
    default: {
      const Huge whole = ParseHuge(json).value_or(absl::Int128Max());
      return whole < INT64_MIN || whole > UINT64_MAX ? "DOUBLE" : whole < 0 ? "BIGINT" : "UBIGINT";
    }
  }
}

// An item of an array has its index for a key.
Text EntriesOf(TextArena& arena, Text json) {
  Buffer& list = arena.Begin();
  const auto add = [&](Text key, Text value) {
    BeginNestedItem(list);
    AppendTextItem(list, key);
    AppendItem(list, Type::kJson, Scalar::Of(value));
    EndNestedItem(list);
    return true;
  };
  Scratch key;
  ForEachJsonMember(json, *key, add);
  JsonItems items(json);
  for (Int index = 0; const std::optional<Text> item = items.Next(); ++index) {
    key->Clear();
    key->Append(std::to_string(index));
    add(key->view(), *item);
  }
  return arena.End();
}

}  // namespace

std::vector<JsonSelector> ParseJsonSelectors(Text path) {
  constexpr size_t kMostSelectors = 1000;
  std::vector<JsonSelector> steps;
  if (path.starts_with('/')) {
    for (const auto part : absl::StrSplit(std::string(path.substr(1)), '/')) {
      const std::optional<uint64_t> index = ParseCount({part.data(), part.size()});
      steps.push_back({absl::StrReplaceAll(part, {{"~1", "/"}, {"~0", "~"}}),
                       index && *index < INT64_MAX ? std::optional<Int>(*index) : std::nullopt});
    }
    return steps;
  }
  if (!path.starts_with('$')) return {{std::string(path)}};
  static const RE2 kStep(R"re(\.\*|\[\*\]|\."([^"]*)"|\.([^.\[]+)|\[#?(-?[0-9]{1,18})\])re");
  for (re2::StringPiece rest(path.substr(1)); !rest.empty();) {
    std::array<re2::StringPiece, 3> parts;
    if (!RE2::Consume(&rest, kStep, &parts[0], &parts[1], &parts[2]) || steps.size() == kMostSelectors)
      throw BadValue{Excerpt(path) + " is no JSON path; they are like $.a.b[0], $.\"a key\" and $.a[*]"};
    JsonSelector& step = steps.emplace_back();
    const re2::StringPiece key = parts[parts[0].data() != nullptr ? 0 : 1];
    if (key.data() != nullptr) step.key.emplace(key.data(), key.size());
    if (parts[2].data() != nullptr)
      step.index = static_cast<Int>(ParseHuge({parts[2].data(), parts[2].size()}).value_or(0));
  }
  return steps;
}

void AddJsonFunctions(Functions& all) {
  using enum Type::Id;
  all.Define("json at", {kJson, kText}, kJson, [last = LastPath()](Text json, Text path) mutable {
    std::optional<Text> found;
    if (std::ranges::any_of(last.Get(path), &JsonSelector::is_wildcard))
      throw BadValue{"a JSON path with * must be a constant"};
    ForEachSelected(json, last.Get(path), [&](Text value) { found = value; });
    return found;
  });
  all.Define("json at", {kJson, kInt}, kJson, [](Text json, Int index) {
    return JsonItems(json).At(index < 0 || index == INT64_MAX ? index : index + 1);
  });
  all.Define("json matches", {kJson, kText}, Type::ListOf(kJson),
             [last = LastPath()](TextArena& arena, Text json, Text path) mutable {
               Buffer& list = arena.Begin();
               ForEachSelected(json, last.Get(path), [&](Text value) { AppendItem(list, kJson, Scalar::Of(value)); });
               return arena.End();
             });
  all.Define("json_keys", {kJson}, kTextList, [](TextArena& arena, Text json) {
    Buffer& list = arena.Begin();
    Scratch unescaped;
    ForEachJsonMember(json, *unescaped, [&](Text key, Text /*value*/) { return AppendTextItem(list, key), true; });
    return arena.End();
  });
  all.Define("json_type", {kJson}, kText, [](TextArena& arena, Text json) { return arena.Keep(JsonTypeOf(json)); });
  all.Define("json entries", {kJson}, Type::ListOf(Type::StructOf({{"key", kText}, {"value", kJson}})),
             [](TextArena& arena, Text json) { return EntriesOf(arena, json); });
}

}  // namespace muster::sql
