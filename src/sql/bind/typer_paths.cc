// JSON paths. While a value comes straight from a scan, a step into it is another field for that scan. After UNNEST or
// GROUP BY it is taken from the value's text. Either way its type is its shape's.
#include <fmt/core.h>

#include "formats/json/json_items.h"
#include "formats/json/json_value.h"
#include "sql/bind/typer.h"
#include "sql/parse/script.h"

namespace muster::sql {
namespace {

bool IsFromJson(const Expr* expr) {
  const Origin* origin = expr->origin;
  return origin != nullptr && origin->source->is_json() && (origin->scan != nullptr || origin->json != nullptr);
}

// Reads JSON values as a scan would, and like it reports those that do not fit.
Kernel ReadingKernel(Source& source, const Shape& shape) {
  using Kept = Unshared<std::optional<Column>>;
  return [&source, &shape, reading = shape.reading(), kept = Kept()](const Call& call) mutable {
    Column& column = kept.value ? *kept.value : kept.value.emplace(TypeOf(reading));
    column.Clear();
    std::optional<Readings> reported;
    for (size_t row = 0; row < call.rows; ++row) {
      const Text value = call.present[row] != 0 ? call.args[0].as<Text>()[row] : Text();
      if (AddGuessedJsonValue(value, reading, column) || reported == Readings::OfJson(value)) continue;
      reported = Readings::OfJson(value);
      if (const auto cause = source.ReportMisfit(shape, true, UINT64_MAX, {0, *reported, 0, ExcerptOfJson(value)}))
        throw BadValue{*cause, row};
    }
    std::memcpy(call.cells, column.view().cells, call.rows * CellBytes(column.type()));
    std::memcpy(call.present, column.present(), call.rows);
  };
}

}  // namespace

const Expr* Typer::Read(const Origin& origin) {
  const Reading reading = origin.shape->reading();
  if (origin.scan != nullptr) return plan_.Field(origin, reading);
  return exprs_.Make(Expr::Kind::kCall, TypeOf(reading), "read", {origin.json},
                     ReadingKernel(*origin.source, *origin.shape), plan_.Keep(origin));
}

const Expr* Typer::JsonOf(const Expr* expr) {
  if (!IsFromJson(expr)) return expr;
  return expr->origin->scan != nullptr ? plan_.Field(*expr->origin, Reading::kJson) : expr->origin->json;
}

const Expr* Typer::WithoutJsonNull(const Expr* json) {
  return exprs_.Make(Expr::Kind::kCall, Type::kJson, "value", {json},
                     Lift([](Text value) { return value == "null" ? std::nullopt : std::optional(value); }));
}

const Expr* Typer::RawMember(const Expr* json, const std::string& key, bool ignore_case) {
  return exprs_.Make(Expr::Kind::kCall, Type::kJson, "->", {json, exprs_.Constant(Type::kText, Text(key))},
                     Lift([ignore_case](TextArena& arena, Text object, Text wanted) {
                       return JsonMember(object, wanted, ignore_case, arena.Begin());
                     }));
}

Origin Typer::OriginOfMember(const Origin& parent, const std::string& key) {
  Shapes& shapes = parent.source->shapes();
  Origin origin = parent;
  origin.shape = &shapes.Member(*parent.shape, key);
  origin.path.emplace_back(origin.shape->name);
  if (origin.scan == nullptr) origin.json = RawMember(parent.json, origin.shape->name, !shapes.IsExact(key));
  return origin;
}

const Expr* Typer::Member(const Origin& parent, const std::string& key, size_t at) {
  const Origin origin = OriginOfMember(parent, key);
  origin.source->NoteName(*origin.shape, origin.scan != nullptr ? &origin.path : nullptr, at);
  return Read(origin);
}

const Expr* Typer::OptionalMember(const Origin& parent, const std::string& key) {
  const Origin origin = OriginOfMember(parent, key);
  return origin.scan != nullptr ? plan_.Field(origin, Reading::kJson) : WithoutJsonNull(origin.json);
}

const Expr* Typer::Member(const Expr* parent, const std::string& key, size_t at) {
  if (IsFromJson(parent)) return Member(*parent->origin, key, at);
  if (parent->type == Type::kNull) return parent;
  if (parent->type == Type::kStruct || parent->type == Type::kMap) return Field(parent, key);
  if (parent->type == Type::kJson) return WithoutJsonNull(RawMember(parent, key, true));
  throw Refusal{fmt::format("{} is {}, and has no field {}", Describe(parent), NameOf(parent->type), Excerpt(key))};
}

const Expr* Typer::Item(const Expr* parent, const Expr* index, size_t at) {
  if (index->is_constant() && index->type == Type::kText) return Member(parent, std::string(index->as<Text>()), at);
  if (!IsFromJson(parent)) {
    const Expr* item = Call("[]", {parent, index});
    return item->type == Type::kJson ? WithoutJsonNull(item) : item;
  }
  Origin origin = *parent->origin;
  origin.shape = &origin.source->shapes().ItemsOf(*origin.shape);
  const Int place = index->is_constant() && !index->is_null() && index->type == Type::kInt ? index->as<Int>() : 0;
  if (index == exprs_.Constant(Type::kInt, Int{0})) {
    origin.source->NoteWarning(parent->origin->shape->Path() + "[0] is always NULL, since indexes count from 1");
  }
  if (origin.scan != nullptr && place > 0 && place <= UINT32_MAX) {
    origin.path.emplace_back(static_cast<uint32_t>(place - 1));
  } else {
    origin.scan = nullptr;
    origin.json = Call("[]", {JsonOf(parent), index});
  }
  origin.source->NoteName(*origin.shape, origin.scan != nullptr ? &origin.path : nullptr, at);
  return Read(origin);
}

const Expr* Typer::Unnest(const Expr* list, UnnestStep& step, size_t at) {
  if (list->type == Type::kMap) list = Call("map_entries", {list});
  if (list->type != Type::kList && list->type != Type::kJson && list->type != Type::kNull) {
    throw Refusal{
        fmt::format("UNNEST needs a JSON array or a list, such as string_split gives, not {}", NameOf(list->type))};
  }
  step.list = list->type == Type::kList ? list : CastValue(JsonOf(list), Type::kJson, CastMode::kImplicit);
  step.item = exprs_.Column(list->type == Type::kList ? list->type.item() : Type::kJson, "item");
  step.ordinal = exprs_.Column(Type::kInt, "ordinality");
  if (!IsFromJson(list)) return list->type == Type::kList ? step.item : WithoutJsonNull(step.item);
  Source& source = *list->origin->source;
  Shape& shape = source.shapes().ItemsOf(*list->origin->shape);
  source.NoteName(shape, nullptr, at);
  return Read({&source, &shape, nullptr, {}, step.item});
}

}  // namespace muster::sql
