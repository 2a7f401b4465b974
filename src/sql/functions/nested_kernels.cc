#include "sql/functions/nested_kernels.h"

#include <set>

#include <muster/exact_sum.h>

#include "columns/nested.h"
#include "sql/functions/canonical_json.h"

namespace muster::sql {
namespace {

Text CellAt(const Call& call, size_t argument, size_t row) { return call.args[argument].as<Text>()[row]; }

bool IsSameValue(Type type, const Scalar& a, const Scalar& b) {
  return !a.is_null() && WithCell(type, [&]<class T>(T /*cell*/) {
    return !IsLess(a.as<T>(), b.as<T>()) && !IsLess(b.as<T>(), a.as<T>());
  });
}

}  // namespace

Kernel NestingKernel(Type type) {
  return LiftScalars(type, [type](const Call& call, size_t row) {
    Buffer& cell = call.arena.Begin();
    for (size_t i = 0; i < call.args.size(); ++i) {
      const Type of_item = type.children()[type == Type::kStruct ? i : 0].type;
      AppendItem(cell, of_item, Scalar::At(call.args[i], row, of_item));
      call.arena.RequireRoomFor(cell.size());
    }
    return Scalar::Of(call.arena.End());
  });
}

Kernel MapKernel(Type map) {
  const Type of_keys = Type::ListOf(map.item().children()[0].type);
  const Type of_values = Type::ListOf(map.item().children()[1].type);
  return Lift([=](TextArena& arena, Text all_keys, Text all_values) {
    Buffer& cell = arena.Begin();
    std::set<std::string> seen;
    Items keys(of_keys, all_keys, arena);
    Items values(of_values, all_values, arena);
    while (!keys.done() && !values.done()) {
      BeginNestedItem(cell);
      const size_t begin = cell.size();
      const Scalar key = keys.Next();
      AppendItem(cell, of_keys.item(), key);
      if (key.is_null() || !seen.emplace(cell.view().substr(begin)).second)
        throw BadValue{"the keys of a map must differ, and cannot be NULL"};
      AppendItem(cell, of_values.item(), values.Next());
      EndNestedItem(cell);
    }
    if (!keys.done() || !values.done()) throw BadValue{"a map needs as many values as keys"};
    return arena.End();
  });
}

Kernel LengthKernel(Type type) {
  return Lift([type](TextArena& arena, Text cell) { return Items(type, cell, arena).Count(); });
}

Kernel ItemKernel(Type list) {
  return LiftScalars(list.item(), [list](const Call& call, size_t row) {
    return Items(list, CellAt(call, 0, row), call.arena).At(call.args[1].as<Int>()[row]);
  });
}

Kernel FieldKernel(Type type, size_t field) {
  return LiftScalars(type.children()[field].type, [=](const Call& call, size_t row) {
    return Items(type, CellAt(call, 0, row), call.arena).At(static_cast<Int>(field) + 1);
  });
}

Kernel LookUpKernel(Type map) {
  const Type of_key = map.item().children()[0].type;
  return LiftScalars(map.item().children()[1].type, [=](const Call& call, size_t row) {
    const Scalar wanted = Scalar::At(call.args[1], row, of_key);
    for (Items entries(map, CellAt(call, 0, row), call.arena); !entries.done();) {
      Items entry(map.item(), entries.Next().as<Text>(), call.arena);
      if (IsSameValue(of_key, entry.Next(), wanted)) return entry.Next();
    }
    return Scalar();
  });
}

Kernel EntriesKernel(Type map, size_t field) {
  return Lift([=](TextArena& arena, Text cell) {
    Buffer& list = arena.Begin();
    for (Items entries(map, cell, arena); !entries.done();) {
      AppendItem(list, map.item().children()[field].type,
                 Items(map.item(), entries.Next().as<Text>(), arena).At(static_cast<Int>(field) + 1));
    }
    return arena.End();
  });
}

Kernel PositionKernel(Type list) {
  return LiftScalars(Type::kInt, [list](const Call& call, size_t row) {
    const Scalar wanted = Scalar::At(call.args[1], row, list.item());
    Int place = 1;
    for (Items items(list, CellAt(call, 0, row), call.arena); !items.done(); ++place) {
      if (IsSameValue(list.item(), items.Next(), wanted)) return Scalar::Of(place);
    }
    return Scalar();
  });
}

Scalars ItemsIn(Type list, Text cell, TextArena& arena) {
  Scalars all;
  for (Items items(list, cell, arena); !items.done();) all.push_back(items.Next());
  return all;
}

Kernel RearrangingKernel(Type list, std::function<void(Scalars& items, const Call& call, size_t row)> change) {
  return LiftScalars(list, [list, change = std::move(change)](const Call& call, size_t row) {
    Scalars items = ItemsIn(list, CellAt(call, 0, row), call.arena);
    change(items, call, row);
    Buffer& cell = call.arena.Begin();
    for (const Scalar& item : items) AppendItem(cell, list.item(), item);
    return Scalar::Of(call.arena.End());
  });
}

bool ComesBefore(Type type, const Scalar& a, const Scalar& b) {
  if (a.is_null() || b.is_null()) return b.is_null() && !a.is_null();
  if (type == Type::kJson) return SortKeyOfJson(a.as<Text>()) < SortKeyOfJson(b.as<Text>());
  return WithCell(type, [&]<class T>(T /*cell*/) { return IsLess(a.as<T>(), b.as<T>()); });
}

Kernel ListSumKernel(Type list) {
  return LiftScalars(list.item(), [list](const Call& call, size_t row) {
    Scalars items = ItemsIn(list, CellAt(call, 0, row), call.arena);
    std::erase_if(items, [](const Scalar& item) { return item.is_null(); });
    if (items.empty()) return Scalar();
    if (list.item() == Type::kDouble) {
      ExactSum sum;
      for (const Scalar& item : items) sum += ExactSum(item.as<double>());
      return Scalar::Of(sum.value());
    }
    Huge sum = 0;
    for (const Scalar& item : items) {
      const auto term = item.as<Huge>();
      if (term > 0 ? sum > absl::Int128Max() - term : sum < absl::Int128Min() - term)
        throw BadValue{"list_sum overflows HUGEINT"};
      sum += term;
    }
    return Scalar::Of(sum);
  });
}

}  // namespace muster::sql
