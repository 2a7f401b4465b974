// Lists, structs and maps: making them, and taking them apart.
#include <fmt/core.h>

#include "sql/functions/functions.h"
#include "sql/functions/nested_kernels.h"
#include "sql/parse/refusal.h"
#include "sql/parse/syntax.h"
#include "sql/typing/typer.h"

namespace muster::sql {

const Expr* Typer::Struct(const std::vector<std::string>& names, Exprs fields) {
  std::vector<Type::Child> children;
  for (size_t i = 0; i < fields.size(); ++i) {
    if (std::ranges::count(names, names[i]) > 1) throw Refusal{"two fields are named " + Excerpt(names[i])};
    children.push_back({names[i], fields[i]->type});
  }
  if (children.empty()) throw Refusal{"a struct needs a field"};
  const Type type = Type::StructOf(std::move(children));
  return exprs_.Make(Expr::Kind::kLenientCall, type, "struct_pack", std::move(fields), NestingKernel(type));
}

const Expr* Typer::Field(const Expr* parent, const std::string& key) {
  if (parent->type == Type::kMap) return Call("[]", {parent, exprs_.Constant(Type::kText, Text(key))});
  const std::optional<size_t> place = FindField(parent->type, key);
  if (!place) {
    std::vector<std::string> names;
    std::ranges::transform(parent->type.children(), std::back_inserter(names), &Type::Child::name);
    throw Refusal{fmt::format("{} has no field {}{}", Describe(parent), Excerpt(key), SuggestNames(key, names))};
  }
  if (std::optional<Origin> stored = plan_.StoredAt(parent); stored && !stored->shape->members.empty()) {
    stored->shape = stored->shape->members[*place];
    stored->path.emplace_back(stored->shape->name);
    return Read(*stored);
  }
  const Type::Child& field = parent->type.children()[*place];
  return exprs_.Make(Expr::Kind::kCall, field.type, "." + field.name, {parent}, FieldKernel(parent->type, *place));
}

const Expr* Typer::CallOnNested(const std::string& name, Exprs args) {
  const auto make = [&](Type result, Kernel kernel, Expr::Kind kind = Expr::Kind::kCall) {
    return exprs_.Make(kind, result, name, std::move(args), std::move(kernel));
  };
  if (name == kListFunction) {
    args = Unify(std::move(args), false);
    const Type list = Type::ListOf(args.empty() ? Type::kNull : args[0]->type);
    return make(list, NestingKernel(list), Expr::Kind::kLenientCall);
  }
  if (name == kRowFunction) {
    std::vector<std::string> names;
    while (names.size() < args.size()) names.push_back(fmt::format("v{}", names.size() + 1));
    return Struct(names, std::move(args));
  }
  if (name == kMapFunction && args.size() % 2 == 0) {
    std::array<Exprs, 2> halves;
    for (size_t i = 0; i < args.size(); ++i) halves[i % 2].push_back(args[i]);
    return Call("map", {Call(std::string(kListFunction), halves[0]), Call(std::string(kListFunction), halves[1])});
  }
  const auto is_call = [&](std::initializer_list<std::string_view> names, Type::Id first, size_t count) {
    return std::ranges::count(names, name) > 0 && args.size() == count && args[0]->type == first;
  };
  const Type type = args.empty() ? Type::kNull : args[0]->type;
  if (is_call({"len", "length", "array_length"}, Type::kList, 1) || is_call({"cardinality"}, Type::kMap, 1))
    return make(Type::kInt, LengthKernel(type));
  if (is_call({"[]"}, Type::kList, 2)) {
    args[1] = Require(args[1], {Type::kInt}, "an index");
    return make(type.item(), ItemKernel(type));
  }
  if (is_call({"[]"}, Type::kText, 2) && IsWhole(args[1]->type))
    return Call("substr", {args[0], args[1], exprs_.Whole(1)});
  if (is_call({"map"}, Type::kList, 2) && args[1]->type == Type::kList) {
    const Type map = Type::MapOf(type.item(), args[1]->type.item());
    return make(map, MapKernel(map));
  }
  if (is_call({"[]"}, Type::kMap, 2)) {
    args[1] = Cast(args[1], type.item().children()[0].type,
                   args[1]->type <= Type::kHuge ? CastMode::kTry : CastMode::kImplicit);
    return make(type.item().children()[1].type, LookUpKernel(type));
  }
  if (is_call({"map_keys", "map_values"}, Type::kMap, 1)) {
    const size_t field = name == "map_keys" ? 0 : 1;
    return make(Type::ListOf(type.item().children()[field].type), EntriesKernel(type, field));
  }
  if (is_call({"map_entries"}, Type::kMap, 1)) return make(Type::ListOf(type.item()), CastKernel(type, type, false));
  return nullptr;
}

}  // namespace muster::sql
