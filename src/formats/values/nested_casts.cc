// Casts to lists, structs and maps: from others of their kind, from JSON, and from text as value_text.h spells them.
#include "base/scratch.h"
#include "columns/nested.h"
#include "formats/json/json_items.h"
#include "formats/values/casts.h"
#include "formats/values/characters.h"

namespace muster {
namespace {

// Where `text` first has one of `marks` outside quotes and brackets, or its end.
size_t FindOutside(Text text, Text marks) {
  char quote = 0;
  int depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (quote != 0) {
      at += c == '\\' ? 1 : 0;
      if (c == quote) quote = 0;
    } else if (c == '\'' || c == '"') {
      quote = c;
    } else if (depth == 0 && marks.find(c) != Text::npos) {
      return at;
    } else {
      depth += int{c == '[' || c == '{'} - int{c == ']' || c == '}'};
    }
  }
  return text.size();
}

Scalar SpeltItem(Text text, TextArena& arena) {
  text = TrimSpace(text);
  if (EqualsIgnoringCase(text, "null")) return {};
  if (text.size() < 2 || (text.front() != '\'' && text.front() != '"') || text.back() != text.front())
    return Scalar::Of(text);
  Buffer& plain = arena.Begin();
  for (size_t at = 1; at + 1 < text.size(); ++at) plain.Put(text[at += text[at] == '\\' ? 1 : 0]);
  return Scalar::Of(arena.End());
}

class NestedCast {
 public:
  NestedCast(Type from, Type to, bool exact) : from_(from), to_(to) {
    const bool parses = !IsNested(from);
    const Type parts = to == Type::kMap ? to.item() : to;
    const Type theirs = from == Type::kMap ? from.item() : from;
    const auto is_named = [&](const Type::Child& field) { return FindField(theirs, field.name).has_value(); };
    const bool by_place = to != Type::kStruct || (std::ranges::none_of(parts.children(), is_named) && !parses);
    possible_ = parses || !by_place || theirs.children().size() == parts.children().size();
    for (size_t i = 0; possible_ && i < parts.children().size(); ++i) {
      const Type::Child& part = parts.children()[i];
      const std::optional<size_t> source = parses || by_place ? i : FindField(theirs, part.name);
      const Type given = parses   ? (to == Type::kMap && i == 0 ? Type::kText : from)
                         : source ? theirs.children()[*source].type
                                  : Type::kNull;
      possible_ =
          static_cast<bool>(parts_.emplace_back(Part{part.type, CastKernel(given, part.type, exact), source}).cast);
    }
  }

  bool possible() const { return possible_; }

  std::optional<Text> operator()(TextArena& arena, Text value) {
    Scratch out;
    fields_.assign(parts_.size(), {});
    bool fits = true;
    const auto take = [&](const Scalar& key, const Scalar& item) { return fits = Take(key, item, arena, *out); };
    if (!(from_ == Type::kJson ? SplitJson(value, take)
          : IsNested(from_)    ? Split(value, arena, take)
                               : SplitText(value, arena, take)))
      return std::nullopt;
    for (size_t i = 0; to_ == Type::kStruct && i < parts_.size(); ++i) fits &= Append(i, fields_[i], arena, *out);
    return fits ? std::optional(arena.Keep(out->view())) : std::nullopt;
  }

 private:
  struct Part {
    Type type;
    Kernel cast;
    std::optional<size_t> source;  // Among the fields of a struct.
  };
  using Visit = FunctionRef<bool(const Scalar& key, const Scalar& item)>;

  bool Append(size_t part, const Scalar& item, TextArena& arena, Buffer& out) const {
    const Scalar cast = Apply(parts_[part].cast, item, arena);
    AppendItem(out, parts_[part].type, cast);
    return cast.present == item.present;
  }

  bool Take(const Scalar& key, const Scalar& item, TextArena& arena, Buffer& out) {
    if (to_ == Type::kList) return Append(0, item, arena, out);
    if (key.is_null()) return false;
    if (to_ == Type::kStruct) {
      const std::optional<size_t> place = FindField(to_, key.as<Text>());
      if (place && fields_[*place].is_null()) fields_[*place] = item;
      return true;
    }
    BeginNestedItem(out);
    const bool fits = Append(0, key, arena, out) && Append(1, item, arena, out);
    EndNestedItem(out);
    return fits;
  }

  // Each gives false if the value is not of the right kind, or if `visit` does.
  bool Split(Text cell, TextArena& arena, Visit visit) {
    Items items(from_, cell, arena);
    for (size_t field = 0; !items.done(); ++field) {
      const Scalar item = items.Next();
      if (from_ == Type::kStruct) {
        for (size_t i = 0; i < parts_.size(); ++i) fields_[i] = parts_[i].source == field ? item : fields_[i];
      } else if (from_ == Type::kList) {
        if (!visit({}, item)) return false;
      } else {
        Items entry(from_.item(), item.as<Text>(), arena);
        if (const Scalar key = entry.Next(); !visit(key, entry.Next())) return false;
      }
    }
    return true;
  }

  bool SplitJson(Text json, Visit visit) const {
    const auto item_of = [](Text item) { return item == "null" ? Scalar() : Scalar::Of(item); };
    bool fits = json.front() == (to_ == Type::kList ? '[' : '{');
    for (JsonItems items(json); const std::optional<Text> item = fits ? items.Next() : std::nullopt;)
      fits = visit({}, item_of(*item));
    Scratch key;
    ForEachJsonMember(json, *key,
                      [&](Text name, Text item) { return fits = fits && visit(Scalar::Of(name), item_of(item)); });
    return fits;
  }

  bool SplitText(Text text, TextArena& arena, Visit visit) const {
    text = TrimSpace(text);
    const Text brackets = to_ == Type::kList ? "[]" : "{}";
    if (text.size() < 2 || text.front() != brackets[0] || text.back() != brackets[1]) return false;
    for (text = TrimSpace(text.substr(1, text.size() - 2)); !text.empty();) {
      Text item = text.substr(0, FindOutside(text, ","));
      text.remove_prefix(std::min(item.size() + 1, text.size()));
      Scalar key;
      if (to_ != Type::kList) {
        const size_t mark =
            FindOutside(item, "=") < item.size() && to_ == Type::kMap ? FindOutside(item, "=") : FindOutside(item, ":");
        if (mark == item.size()) return false;
        key = SpeltItem(item.substr(0, mark), arena);
        item.remove_prefix(mark + 1);
      }
      if (!visit(key, SpeltItem(item, arena))) return false;
    }
    return true;
  }

  Type from_;
  Type to_;
  bool possible_ = true;
  std::vector<Part> parts_;  // A list's item, a map's key and value, or a struct's fields.
  std::vector<Scalar> fields_;
};

}  // namespace

Kernel NestedCastKernel(Type from, Type to, bool exact) {
  if (!IsNested(to) || (from.id() != to.id() && from != Type::kText && from != Type::kJson)) return {};
  NestedCast cast(from, to, exact);
  return cast.possible() ? Lift(std::move(cast)) : Kernel();
}

}  // namespace muster
