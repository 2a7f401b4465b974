// The functions on lists. All take JSON arrays too.
#include <set>

#include <fmt/core.h>

#include "columns/nested.h"
#include "sql/functions/functions.h"
#include "sql/functions/nested_kernels.h"
#include "sql/parse/refusal.h"
#include "sql/plan/program.h"
#include "sql/typing/typer.h"

namespace muster::sql {
namespace {

void SortItems(Type type, Scalars& items, bool descending, bool nulls_first) {
  std::ranges::stable_sort(items, [=](const Scalar& a, const Scalar& b) {
    if (a.is_null() != b.is_null()) return a.is_null() == nulls_first;
    return descending ? ComesBefore(type, b, a) : ComesBefore(type, a, b);
  });
}

// Keeps the first of each value, and no null.
void DropRepeatedItems(Type type, Scalars& items) {
  const auto less = [type](const Scalar& a, const Scalar& b) { return ComesBefore(type, a, b); };
  std::set<Scalar, decltype(less)> seen(less);
  std::erase_if(items, [&](const Scalar& item) { return item.is_null() || !seen.insert(item).second; });
}

// Places count from 1, or from -1 at the end.
void SliceItems(Scalars& items, Int first, Int last) {
  const auto size = static_cast<Int>(items.size());
  const Int begin = std::clamp<Int>(first < 0 ? size + first : first - 1, 0, size);
  const Int end = std::clamp<Int>(last < 0 ? size + last + 1 : last, begin, size);
  items = Scalars(items.begin() + begin, items.begin() + end);
}

// Evaluates an expression for each item of the first argument. The others are its other columns.
class ItemMapper {
 public:
  ItemMapper(Type list, Exprs columns, const Expr* body, bool filters)
      : list_(list), columns_(std::move(columns)), body_(body), filters_(filters) {}

  Scalar operator()(const Call& call, size_t row) {
    if (call.args[0].present[row] == 0) return {};
    if (!state_.value)
      state_.value.emplace(Program({body_}, 0), Chunk(ColumnsOf(columns_).back()->slot + 1), Column(list_.item()));
    auto& [program, chunk, values] = *state_.value;
    values.Clear();
    const Scalars items = ItemsIn(list_, call.args[0].as<Text>()[row], call.arena);
    for (const Scalar& item : items) values.AddScalar(item);
    Buffer& cell = call.arena.Begin();
    for (size_t first = 0, rows = 0; first < items.size(); first += rows) {
      chunk.rows = std::min(items.size() - first, kChunkRows);
      chunk.columns[columns_[0]->slot] = values.view().From(first, list_.item());
      for (size_t i = 1; i < columns_.size(); ++i) {
        const Vector own = call.args[i].From(row, columns_[i]->type);
        chunk.columns[columns_[i]->slot] = Vector::Constant(own.cells, own.present);
      }
      rows = program.Run(chunk, 0, nullptr);
      for (size_t i = 0; i < rows; ++i) {
        const Scalar result = Scalar::At(program.result(0), i, body_->type);
        if (!filters_) AppendItem(cell, body_->type, result);
        if (filters_ && result.as<Int>() != 0) AppendItem(cell, list_.item(), items[first + i]);
      }
      call.arena.RequireRoomFor(cell.size());
    }
    return Scalar::Of(call.arena.End());
  }

 private:
  Type list_;
  Exprs columns_;
  const Expr* body_;
  bool filters_;
  Unshared<std::optional<std::tuple<Program, Chunk, Column>>> state_;
};

}  // namespace

const Expr* Typer::MapItems(const Expr* list, const Expr* item, const Expr* body, bool filters) {
  if (filters) body = Condition(body);
  Exprs others = body->columns;
  std::erase(others, item);
  const Type result = filters ? list->type : Type::ListOf(body->type);
  return exprs_.Make(Expr::Kind::kLenientCall, result,
                     fmt::format("list_{} {}", filters ? "filter" : "transform", item->slot), Joined({list}, others),
                     LiftScalars(result, ItemMapper(list->type, Joined({item}, others), body, filters)));
}

const Expr* Typer::CallToSearchList(const std::string& name, Exprs args) {
  RequireArguments(name, args, 2, 2);
  if (name == "in list") return Call("contains", {args[1], args[0]});
  if (name == "contains" && args[0]->type == Type::kMap) args[0] = Call("map_keys", {args[0]});
  // Any other JSON is searched as text.
  const bool has_arrays = IsFromJson(args[0]) && args[0]->type == Type::kJson && !args[0]->origin->shape->has_objects();
  if (name == "contains" && args[0]->type != Type::kList && !has_arrays) return nullptr;
  args[0] = AsList(args[0], name);
  if (name == "list_extract") return Call("[]", std::move(args));
  const Expr* const like_item = exprs_.Column(args[0]->type.item(), "an item");
  args[1] = Unify({like_item, args[1]}, true)[1];
  const Expr* const list = Cast(args[0], Type::ListOf(args[1]->type));
  const Expr* const place =
      exprs_.Make(Expr::Kind::kCall, Type::kInt, "list_position", {list, args[1]}, PositionKernel(list->type));
  if (name == "list_position" || name == "list_indexof") return place;
  const Expr* const is_unknown = Call("or", {Call("is null", {list}), Call("is null", {args[1]})});
  return Call("case", {is_unknown, exprs_.Null(), Call("not", {Call("is null", {place})})});
}

const Expr* Typer::CallToRearrangeList(const std::string& name, Exprs args) {
  const bool slices = name.ends_with("slice");
  RequireArguments(name, args, slices ? 3 : 1, slices || name.ends_with("sort") ? 3 : 1);
  if (slices && args[0]->type == Type::kNull) return exprs_.Null();  // It may be a column of text without values.
  if (slices && args[0]->type == Type::kText) {
    const auto from_start = [&](const Expr* place) {
      return Call("if", {Call("<", {place, exprs_.Whole(0)}),
                         Call("+", {Call("+", {Call("length", {args[0]}), place}), exprs_.Whole(1)}), place});
    };
    const Expr* const head = Call("left", {args[0], Call("greatest", {from_start(args[2]), exprs_.Whole(0)})});
    return Call("substr", {head, Call("greatest", {from_start(args[1]), exprs_.Whole(1)})});
  }
  args[0] = AsList(args[0], name);
  const Type type = args[0]->type.item();
  const auto make = [&](auto change) {
    return exprs_.Make(Expr::Kind::kCall, args[0]->type, name, args, RearrangingKernel(args[0]->type, change));
  };
  if (slices) {
    for (const size_t i : {1, 2}) args[i] = Require(args[i], {Type::kInt}, "a slice");
    return make([](Scalars& items, const muster::Call& call, size_t row) {
      SliceItems(items, call.args[1].as<Int>()[row], call.args[2].as<Int>()[row]);
    });
  }
  if (name == "list_reverse")
    return make([](Scalars& items, const muster::Call& /*call*/, size_t /*row*/) { std::ranges::reverse(items); });
  if (name.ends_with("distinct"))
    return make(
        [type](Scalars& items, const muster::Call& /*call*/, size_t /*row*/) { DropRepeatedItems(type, items); });
  bool descending = name == "list_reverse_sort";
  bool nulls_first = false;
  for (const Expr* option : std::span(args).subspan(1)) {
    const std::string word = option->is_constant() && option->type == Type::kText ? LowerCase(option->as<Text>()) : "";
    if (word != "asc" && word != "desc" && word != "nulls first" && word != "nulls last")
      throw Refusal{name + " takes 'ASC' or 'DESC', and 'NULLS FIRST' or 'NULLS LAST'"};
    descending |= word == "desc";
    nulls_first |= word == "nulls first";
  }
  return make([=](Scalars& items, const muster::Call& /*call*/, size_t /*row*/) {
    SortItems(type, items, descending, nulls_first);
  });
}

const Expr* Typer::CallToJoinLists(const std::string& name, Exprs args) {
  const std::string list_of(kListFunction);
  if (name == "flatten") {
    RequireArguments(name, args, 1, 1);
    const Expr* lists = AsList(args[0], name);
    if (lists->type.item() != Type::kList) {
      const Expr* const item = ItemOf(args[0], lists);
      lists = MapItems(lists, item, AsList(item, name), false);
    }
    const Type type = lists->type;
    return exprs_.Make(Expr::Kind::kCall, type.item(), name, {lists}, Lift([type](TextArena& arena, Text cell) {
                         const Scalars parts = ItemsIn(type, cell, arena);
                         Buffer& all = arena.Begin();
                         for (const Scalar& part : parts) all.Append(part.is_null() ? Text() : part.as<Text>());
                         return arena.End();
                       }));
  }
  const auto is_list = [](const Expr* arg) { return arg->type == Type::kList || arg->type == Type::kJson; };
  if (name == "||" && !std::ranges::all_of(args, is_list)) return nullptr;
  RequireArguments(name, args, 2, name.ends_with("cat") ? SIZE_MAX : 2);
  if (name == "list_append") return Call("list_concat", {args[0], Call(list_of, {args[1]})});
  if (name == "list_prepend") return Call("list_concat", {Call(list_of, {args[0]}), args[1]});
  for (const Expr*& arg : args) arg = AsList(arg, name);
  args = Unify(std::move(args), false);
  const Type list = args[0]->type;
  if (name.ends_with("cat")) return Call("flatten", {Call(list_of, std::move(args))});
  if (name == "||")
    return exprs_.Make(Expr::Kind::kCall, list, name, args, Functions::All().by_name.at(name).front().kernel);
  const Kernel intersect = RearrangingKernel(list, [list](Scalars& items, const muster::Call& call, size_t row) {
    Scalars others = ItemsIn(list, call.args[1].as<Text>()[row], call.arena);
    SortItems(list.item(), others, false, false);
    DropRepeatedItems(list.item(), items);
    const auto less = [&](const Scalar& a, const Scalar& b) { return ComesBefore(list.item(), a, b); };
    std::erase_if(items,
                  [&](const Scalar& item) { return !std::binary_search(others.begin(), others.end(), item, less); });
  });
  const Expr* const common = exprs_.Make(Expr::Kind::kCall, list, "list_intersect", args, intersect);
  if (name == "list_intersect") return common;
  const Expr* const count = Call("len", {common});
  return name == "list_has_any" ? Call(">", {count, exprs_.Whole(0)})
                                : Call("=", {count, Call("list_unique", {args[1]})});
}

const Expr* Typer::CallToReduceList(const std::string& name, Exprs args) {
  const size_t count = name == "array_to_string" || name == "list_aggregate" ? 2 : 1;
  RequireArguments(name, args, count, count);
  const Expr* const list = AsList(args[0], name);
  if (name == "array_to_string") return CallOverload(name, {Cast(list, kTextList), args[1]});
  if (name == "list_aggregate") {
    const std::string how =
        args[1]->is_constant() && args[1]->type == Type::kText ? LowerCase(args[1]->as<Text>()) : "";
    if (how != "sum" && how != "avg" && how != "min" && how != "max" && how != "count")
      throw Refusal{"list_aggregate takes 'sum', 'avg', 'min', 'max' or 'count'; for others, use UNNEST and GROUP BY"};
    return Call("list_" + how, {list});
  }
  if (name == "list_unique") return Call("len", {Call("list_distinct", {list})});
  if (name == "list_min" || name == "list_max")
    return Call("[]", {Call(name == "list_min" ? "list_sort" : "list_reverse_sort", {list}), exprs_.Whole(1)});
  if (name == "list_avg") return Call("/", {Call("list_sum", {list}), Call("list_count", {list})});
  const Type item = list->type.item();
  if (name == "list_count") {
    return exprs_.Make(Expr::Kind::kCall, Type::kInt, name, {list},
                       Lift([type = list->type](TextArena& arena, Text cell) {
                         return std::ranges::count(ItemsIn(type, cell, arena), false, &Scalar::is_null);
                       }));
  }
  if (item > Type::kDouble && item != Type::kJson)
    throw Refusal{fmt::format("{} needs numbers, not {}", name, NameOf(item))};
  const Type wide = item == Type::kDecimal ? Type::Decimal(Type::kMostDigits, item.scale())
                    : item < Type::kDouble ? Type::kHuge
                                           : Type::kDouble;
  return exprs_.Make(Expr::Kind::kCall, wide, name, {Cast(list, Type::ListOf(wide))},
                     ListSumKernel(Type::ListOf(wide)));
}

}  // namespace muster::sql
