#include "sql/sources/json_schema.h"

#include "base/scratch.h"
#include "columns/nested.h"
#include "formats/json/json_items.h"
#include "formats/json/json_token.h"
#include "formats/json/json_value.h"

namespace muster::sql {
namespace {

constexpr size_t kMostSchemaPaths = 2000;
// Readers of Parquet count two levels for a list, and many take no more than 100.
constexpr int kDeepestSchema = 30;

}  // namespace

class JsonSchema::Converter {
 public:
  explicit Converter(JsonSchema& schema) : schema_(&schema) {}

  Scalar operator()(const Call& call, size_t row) {
    const Text json = call.args[0].as<Text>()[row];
    Scalar value;
    if (Convert(schema_->root_, json, call.arena, value)) return value;
    const std::scoped_lock lock(schema_->mutex_);
    schema_->learnt_.Learn(json, 0, schema_->learnt_paths_);
    return {};
  }

 private:
  bool Convert(const Node& node, Text json, TextArena& arena, Scalar& value) {
    if (json == "null") return true;
    if (node.type == Type::kJson) {
      value = Scalar::Of(json);
      // An object that has only been seen empty may yet have members.
      return node.kinds != Node::kObject || json == "{}" || schema_->paths_ > kMostSchemaPaths;
    }
    if (!IsNested(node.type)) {
      if (node.type == Type::kNull || IsOpeningBracket(json.front())) return false;
      if ((json.front() == '"') != (node.kinds == Node::kString)) return false;
      Column& column = columns_.value.try_emplace(node.type.id(), node.type).first->second;
      column.Clear();
      if (!AddGuessedJsonValue(json, node.readings.Best(), column)) return false;
      value = node.type == Type::kText ? Scalar::Of(arena.Keep(column.GetText(0)))
                                       : Scalar::At(column.view(), 0, node.type);
      return true;
    }
    Scratch cell;
    const bool fits = node.type == Type::kList ? AppendList(node.item[0], json, arena, *cell)
                                               : AppendStruct(node, json, arena, *cell);
    value = Scalar::Of(arena.Keep(cell->view()));
    return fits;
  }

  bool Append(const Node& node, Text json, TextArena& arena, Buffer& cell) {
    Scalar value;
    const bool fits = Convert(node, json, arena, value);
    AppendItem(cell, node.type, value);
    return fits;
  }

  bool AppendList(const Node& item, Text json, TextArena& arena, Buffer& cell) {
    for (JsonItems items(json); const std::optional<Text> next = items.Next();) {
      if (!Append(item, *next, arena, cell)) return false;
    }
    return json.front() == '[';
  }

  bool AppendStruct(const Node& node, Text json, TextArena& arena, Buffer& cell) {
    std::vector<Text> values(node.members.size());
    bool fits = json.front() == '{';
    size_t place = 0;  // Keys mostly come in the members' order.
    Scratch unescaped;
    ForEachJsonMember(json, *unescaped, [&](Text key, Text value) {
      size_t tried = 0;
      for (; tried < values.size() && node.members[place].name != key; ++tried) place = (place + 1) % values.size();
      fits = tried < values.size();
      if (fits && values[place].empty()) values[place] = value;
      return fits;
    });
    for (size_t i = 0; i < values.size() && fits; ++i)
      fits = Append(node.members[i], values[i].empty() ? "null" : values[i], arena, cell);
    return fits;
  }

  JsonSchema* schema_;
  Unshared<std::map<Type::Id, Column>> columns_;
};

JsonSchema::Node& JsonSchema::Node::Member(Text key, size_t& paths) {
  if (const auto found = std::ranges::find(members, key, &Node::name); found != members.end()) return *found;
  ++paths;
  const auto later = members.begin() + static_cast<ptrdiff_t>(sampled_members);
  return *members.insert(std::ranges::upper_bound(later, members.end(), key, {}, &Node::name), {std::string(key)});
}

void JsonSchema::Node::Learn(Text json, int depth, size_t& paths) {
  if (json == "null") return;
  kinds |= json.front() == '{' ? kObject : json.front() == '[' ? kArray : json.front() == '"' ? kString : kLiteral;
  if (!IsOpeningBracket(json.front())) return readings.Narrow(Readings::OfJson(json));
  if (depth == kDeepestSchema) {
    kinds |= kLiteral;
    return;
  }
  for (JsonItems items(json); const std::optional<Text> next = items.Next();) {
    item.resize(1);
    item[0].Learn(*next, depth + 1, paths);
  }
  Buffer unescaped;
  ForEachJsonMember(json, unescaped, [&](Text key, Text value) {
    if (paths <= kMostSchemaPaths) Member(key, paths).Learn(value, depth + 1, paths);
    return true;
  });
}

void JsonSchema::Node::AppendTo(Buffer& out) const {
  out.Put(kinds);
  out.Put(readings);
  out.Put(!item.empty());
  if (!item.empty()) item[0].AppendTo(out);
  out.Put<uint64_t>(members.size());
  for (const Node& member : members) {
    out.PutText(member.name);
    member.AppendTo(out);
  }
}

void JsonSchema::Node::Merge(ByteReader& in, size_t& paths) {
  kinds |= in.Get<uint8_t>();
  readings.Narrow(in.Get<Readings>());
  if (in.Get<bool>()) {
    item.resize(1);
    item[0].Merge(in, paths);
  }
  for (auto count = in.Get<uint64_t>(); count > 0; --count) Member(in.GetText(), paths).Merge(in, paths);
}

Type JsonSchema::Node::Settle() {
  if (kinds == kLiteral && readings.Best() == Reading::kText) return type = Type::kJson;
  if (kinds <= kString) return type = TypeOf(readings.Best());
  if (kinds == kArray) {
    item.resize(1);
    return type = Type::ListOf(item[0].Settle());
  }
  if (kinds != kObject || members.empty()) return type = Type::kJson;
  std::vector<Type::Child> fields;
  fields.reserve(members.size());
  for (Node& member : members) fields.push_back({member.name, member.Settle()});
  return type = Type::StructOf(std::move(fields));
}

// A shape does not tell whether there were scalars beside objects or arrays. If there were, that is learnt.
JsonSchema::Node JsonSchema::NodeOf(const Shape& shape, int depth, size_t& paths) {
  Node node{shape.name};
  if (shape.reading() != Reading::kJson) {
    node.kinds = shape.reading() <= Reading::kNull ? 0 : shape.type() <= Type::kDouble ? Node::kLiteral : Node::kString;
    node.readings = shape.readings;
    return node;
  }
  node.kinds = shape.has_objects() ? Node::kObject : Node::kArray;
  if (depth == kDeepestSchema) node.kinds |= Node::kLiteral;
  if (node.kinds == Node::kArray && shape.items != nullptr) node.item.push_back(NodeOf(*shape.items, depth + 1, paths));
  for (const Shape* member : shape.members) {
    if (node.kinds == Node::kObject && member->seen() && ++paths <= kMostSchemaPaths)
      node.members.push_back(NodeOf(*member, depth + 1, paths));
  }
  node.sampled_members = node.members.size();
  return node;
}

JsonSchema::JsonSchema(const Shape& sample) {
  root_ = NodeOf(sample, 0, paths_);
  Settle();
}

void JsonSchema::Settle() { type_ = root_.type = paths_ > kMostSchemaPaths ? Type::kJson : root_.Settle(); }

Kernel JsonSchema::MakeKernel() { return LiftScalars(type_, Converter(*this)); }

std::string JsonSchema::Lessons() const {
  Buffer out;
  learnt_.AppendTo(out);
  return std::string(out.view());
}

std::string JsonSchema::TakeLessons() {
  std::string lessons = Lessons();
  learnt_ = {};
  learnt_paths_ = 0;
  return lessons;
}

void JsonSchema::Relearn(std::string_view lessons) {
  ByteReader in(lessons);
  learnt_.Merge(in, learnt_paths_);
}

bool JsonSchema::Widen(const std::vector<std::string>& lessons) {
  bool had_misfits = false;
  for (const std::string& lesson : lessons) {
    had_misfits |= lesson.front() != 0;
    ByteReader in(lesson);
    root_.Merge(in, paths_);
  }
  Settle();
  return had_misfits;
}

}  // namespace muster::sql
