// ->, ->> and the json_ functions. A constant path into a value that comes straight from a scan is read by the scan.
#include "formats/values/value_text.h"
#include "sql/functions/functions.h"
#include "sql/functions/json_functions.h"
#include "sql/parse/refusal.h"
#include "sql/typing/typer.h"

namespace muster::sql {
namespace {

// Around a field that no record need have, to hide its origin from whatever would insist on one.
constexpr std::string_view kOptional = "json";

std::vector<JsonSelector> SelectorsOf(const Expr* path) {
  if (path->type == Type::kInt) return {{.index = path->as<Int>()}};
  try {
    return ParseJsonSelectors(path->as<Text>());
  } catch (BadValue& bad) {
    throw Refusal{std::move(bad.cause)};
  }
}

}  // namespace

const Expr* Typer::AsJson(const Expr* expr) {
  if (expr->type == Type::kJson) return expr;
  return Cast(expr->type == Type::kText ? expr : JsonOf(expr), Type::kJson, CastMode::kExplicit);
}

const Expr* Typer::JsonAt(const Expr* json, const Expr* path) {
  if (path->type != Type::kText) path = Require(path, {Type::kInt}, "a JSON path");
  if (!path->is_constant() || path->is_null()) return Call("json at", {json, path});
  const std::vector<JsonSelector> steps = SelectorsOf(path);
  if (std::ranges::any_of(steps, &JsonSelector::is_wildcard)) return Call("json matches", {json, path});
  const Expr* const field = json->name == kOptional && !json->args.empty() ? json->args[0] : json;
  if (!field->is_column() || !IsFromJson(field) || field->origin->scan == nullptr ||
      field->origin->shape->reading() == Reading::kText)
    return Call("json at", {json, path});
  Origin origin = *field->origin;
  for (const auto& [key, index] : steps) {
    // A scan takes a key in any letter case, which is harmless only for the spelling that it has seen.
    const bool is_seen = key && !index && std::ranges::count(origin.shape->SeenMembers(), *key) > 0;
    if (is_seen) {
      origin = OriginOfMember(origin, *key);
    } else if (!key && *index >= 0 && *index < UINT32_MAX) {
      origin.shape = &origin.source->shapes().ItemsOf(*origin.shape);
      origin.path.emplace_back(static_cast<uint32_t>(*index));
    } else {
      return Call("json at", {json, path});
    }
  }
  return exprs_.Make(Expr::Kind::kCall, Type::kJson, std::string(kOptional), {plan_.Field(origin, Reading::kJson)},
                     CastKernel(Type::kJson, Type::kJson, true));
}

const Expr* Typer::CallOnJson(const std::string& name, Exprs args) {
  const bool extracts = name.starts_with("->") || name.starts_with("json_extract");
  RequireArguments(name, args, extracts || name == "json_exists" ? 2 : 1, 2);
  const Expr* const whole = AsJson(args[0]);
  if (name == "json_exists") {
    const Expr* const is_missing = Call("is null", {Call("json at", {whole, args[1]})});
    return Call("case", {Call("is null", {whole}), exprs_.Null(), Call("not", {is_missing})});
  }
  const auto finish = [&](const Expr* json) {
    if (!extracts) return CallOverload(name, {json});
    const bool as_text = name == "->>" || name.ends_with("string") || name.ends_with("text");
    return as_text ? CastValue(WithoutJsonNull(json), Type::kText, CastMode::kImplicit) : json;
  };
  if (args.size() == 1) return finish(whole);
  const bool has_many_paths = args[1]->type == Type::kList;
  // A scan does not tell a null from a key that is absent.
  const Expr* const found = has_many_paths        ? args[1]
                            : name == "json_type" ? JsonAt(WithoutJsonNull(whole), args[1])
                                                  : JsonAt(whole, args[1]);
  if (found->type != Type::kList) return finish(found);
  const Expr* const item = exprs_.Column(found->type.item(), "item");
  return MapItems(found, item, finish(has_many_paths ? JsonAt(whole, item) : item), false);
}

const Expr* Typer::CallToMakeJson(const std::string& name, Exprs args) {
  if (name != "json_array" && name != "json_object") {
    RequireArguments(name, args, 1, 1);
    if (name == "json") return AsJson(args[0]);
    if (name == "json_valid") {
      const Expr* const is_valid = Call("not", {Call("is null", {CastValue(args[0], Type::kJson, CastMode::kTry)})});
      return Call("case", {Call("is null", {args[0]}), exprs_.Null(), is_valid});
    }
  }
  if (name == "json_object" && args.size() % 2 == 1) throw Refusal{"json_object takes a key and a value, in turn"};
  std::vector<Type> types;
  for (const Expr*& arg : args) {
    if (name == "json_object" && types.size() % 2 == 0) arg = Cast(arg, Type::kText);
    types.push_back(arg->type);
  }
  const std::string_view brackets = name == "json_array" ? "[]" : name == "json_object" ? "{}" : "";
  const Kernel kernel = LiftScalars(Type::kJson, [types, brackets](const muster::Call& call, size_t row) {
    Buffer& json = call.arena.Begin();
    json.Append(brackets.substr(0, 1));
    for (size_t i = 0; i < types.size(); ++i) {
      const Scalar value = Scalar::At(call.args[i], row, types[i]);
      const bool is_key = brackets == "{}" && i % 2 == 0;
      if (is_key && value.is_null()) throw BadValue{"a key of json_object cannot be NULL"};
      if (i > 0) json.Put(brackets == "{}" && !is_key ? ':' : ',');
      AppendAsJson(json, types[i], value);
      call.arena.RequireRoomFor(json.size());
    }
    json.Append(brackets.substr(brackets.size() / 2));
    return Scalar::Of(call.arena.End());
  });
  return exprs_.Make(brackets.empty() ? Expr::Kind::kCall : Expr::Kind::kLenientCall, Type::kJson, name + " of values",
                     std::move(args), kernel);
}

}  // namespace muster::sql
