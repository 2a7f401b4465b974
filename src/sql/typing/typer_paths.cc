// JSON paths. While a value comes straight from a scan, a step into it is another field for that scan. After UNNEST or
// GROUP BY it is taken from the value's text. Either way its type is its shape's.
#include <fmt/core.h>

#include "base/scratch.h"
#include "columns/nested.h"
#include "formats/json/json_items.h"
#include "formats/json/json_value.h"
#include "sql/parse/refusal.h"
#include "sql/typing/typer.h"

namespace muster::sql {
namespace {

// Reads JSON values as a scan would, and like it reports those that do not fit.
class ValueReader {
 public:
  ValueReader(Source& source, const Shape& shape) : source_(&source), shape_(&shape), reading_(shape.reading()) {}

  Column& Begin() {
    if (!column_.value) column_.value.emplace(TypeOf(reading_));
    column_.value->Clear();
    return *column_.value;
  }

  void Add(Text value, size_t row) {
    if (AddGuessedJsonValue(value, reading_, *column_.value) || reported_ == Readings::OfJson(value)) return;
    reported_ = Readings::OfJson(value);
    if (const auto cause = source_->ReportMisfit(*shape_, true, UINT64_MAX, {0, *reported_, 0, ExcerptOfJson(value)}))
      throw BadValue{*cause, row};
  }

 private:
  Source* source_;
  const Shape* shape_;
  Reading reading_;
  Unshared<std::optional<Column>> column_;
  std::optional<Readings> reported_;
};

Kernel ReadingKernel(ValueReader reader) {
  return [reader](const Call& call) mutable {
    Column& column = reader.Begin();
    for (size_t row = 0; row < call.rows; ++row)
      reader.Add(call.present[row] != 0 ? call.args[0].as<Text>()[row] : Text(), row);
    std::memcpy(call.cells, column.view().cells, call.rows * CellBytes(column.type()));
    std::memcpy(call.present, column.present(), call.rows);
  };
}

// Anything but an array gives null.
Kernel ArrayReadingKernel(ValueReader reader) {
  return Lift([reader](TextArena& arena, Text json) mutable -> std::optional<Text> {
    if (json.front() != '[') return std::nullopt;
    Column& column = reader.Begin();
    for (JsonItems items(json); const std::optional<Text> item = items.Next();) reader.Add(*item, 0);
    Buffer& list = arena.Begin();
    for (size_t i = 0; i < column.size(); ++i)
      AppendItem(list, column.type(), Scalar::At(column.view(), i, column.type()));
    return arena.End();
  });
}

// True, but it reports the keys that the shape has not seen.
Kernel KeyCheckingKernel(Source& source, const Shape& shape) {
  std::set<std::string, std::less<>> known;
  for (const std::string& name : shape.SeenMembers()) known.insert(LowerCase(name));
  return LiftScalars(Type::kBool, [&source, &shape, known](const Call& call, size_t row) mutable {
    Scratch unescaped;
    ForEachJsonMember(call.args[0].present[row] != 0 ? call.args[0].as<Text>()[row] : Text(), *unescaped,
                      [&](Text key, Text /*value*/) {
                        if (known.contains(key) || known.contains(LowerCase(key))) return true;
                        if (const auto cause = source.ReportKey(shape, *known.emplace(key).first, UINT64_MAX, 0))
                          throw BadValue{*cause};
                        return true;
                      });
    return Scalar::Of(Int{1});
  });
}

}  // namespace

bool IsFromJson(const Expr* expr) {
  const Origin* origin = expr->origin;
  return origin != nullptr && origin->source->is_json() && (origin->scan != nullptr || origin->json != nullptr);
}

const Expr* Typer::Read(const Origin& origin) {
  const Reading reading = origin.shape->reading();
  if (origin.scan != nullptr) return plan_.Field(origin, reading);
  return exprs_.Make(Expr::Kind::kCall, TypeOf(reading), "read", {origin.json},
                     ReadingKernel({*origin.source, *origin.shape}), plan_.Keep(origin));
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

bool Typer::IsObject(const Expr* expr) const {
  if (!IsFromJson(expr) || expr->type != Type::kJson) return expr->type == Type::kStruct;
  const Shape& shape = *expr->origin->shape;
  return !shape.SeenMembers().empty() && (shape.items == nullptr || !shape.items->seen());
}

std::vector<std::string> Typer::FieldNames(const Expr* object, Exprs& checks) {
  constexpr size_t kMostFields = 2000;
  std::vector<std::string> names;
  if (object->type == Type::kStruct)
    std::ranges::transform(object->type.children(), std::back_inserter(names), &Type::Child::name);
  if (IsFromJson(object) && object->type == Type::kJson) {
    names = object->origin->shape->SeenMembers();
    checks.push_back(exprs_.Make(Expr::Kind::kLenientCall, Type::kBool, "has_known_keys", {JsonOf(object)},
                                 KeyCheckingKernel(*object->origin->source, *object->origin->shape)));
  }
  if (names.size() > kMostFields) throw Refusal{"* stands for over 2,000 keys, the limit; name those that are wanted"};
  if (!names.empty()) return names;
  throw Refusal{fmt::format("{} is {}, and has no fields that are known{}", Describe(object), NameOf(object->type),
                            object->type == Type::kJson ? "; name them, or cast it to a STRUCT" : "")};
}

const Expr* Typer::AsList(const Expr* expr, std::string_view user) {
  if (expr->type == Type::kList) return expr;
  if (IsFromJson(expr) && (expr->type == Type::kJson || expr->type == Type::kNull)) {
    Source& source = *expr->origin->source;
    const Shape& items = source.shapes().ItemsOf(*expr->origin->shape);
    return exprs_.Make(Expr::Kind::kCall, Type::ListOf(items.type()), "items", {JsonOf(expr)},
                       ArrayReadingKernel({source, items}));
  }
  if (expr->type == Type::kJson && expr->name == "json" && !expr->args.empty()) return AsList(expr->args[0], user);
  if (expr->type == Type::kJson) return CastValue(expr, Type::ListOf(Type::kJson), CastMode::kTry);
  if (expr->type == Type::kNull) return exprs_.Null(Type::ListOf(Type::kNull));
  throw Refusal{fmt::format("{} needs a list or a JSON array, not {}", user, NameOf(expr->type))};
}

const Expr* Typer::ItemOf(const Expr* given, const Expr* list) {
  Expr* const item = exprs_.Column(list->type.item(), "item");
  item->clock = list->clock;
  if (!IsFromJson(given) || item->type != Type::kJson) return item;
  Source& source = *given->origin->source;
  return plan_.Detached(item, &source, &source.shapes().ItemsOf(*given->origin->shape));
}

const Expr* Typer::Unnest(const Expr* list, UnnestStep& step, size_t at) {
  if (list->type == Type::kMap) list = Call("map_entries", {list});
  if (list->type != Type::kList && list->type != Type::kJson && list->type != Type::kNull) {
    throw Refusal{
        fmt::format("UNNEST needs a JSON array or a list, such as string_split gives, not {}", NameOf(list->type))};
  }
  step.list = list->type == Type::kList ? list : CastValue(JsonOf(list), Type::kJson, CastMode::kImplicit);
  Expr* const item = exprs_.Column(list->type == Type::kList ? list->type.item() : Type::kJson, "item");
  item->clock = list->clock;
  step.item = item;
  step.ordinal = exprs_.Column(Type::kInt, "ordinality");
  if (!IsFromJson(list)) return list->type == Type::kList ? step.item : WithoutJsonNull(step.item);
  Source& source = *list->origin->source;
  Shape& shape = source.shapes().ItemsOf(*list->origin->shape);
  source.NoteName(shape, nullptr, at);
  return Read({&source, &shape, nullptr, {}, step.item});
}

}  // namespace muster::sql
