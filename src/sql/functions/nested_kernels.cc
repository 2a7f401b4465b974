#include "sql/functions/nested_kernels.h"

#include <set>

#include "columns/nested.h"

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

Kernel ContainsKernel(Type list) {
  return LiftScalars(Type::kBool, [list](const Call& call, size_t row) {
    const Scalar wanted = Scalar::At(call.args[1], row, list.item());
    Items items(list, CellAt(call, 0, row), call.arena);
    bool found = false;
    while (!found && !items.done()) found = IsSameValue(list.item(), items.Next(), wanted);
    return Scalar::Of(Int{found ? 1 : 0});
  });
}

}  // namespace muster::sql
