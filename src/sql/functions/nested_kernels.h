// The functions on lists, structs and maps. Each kernel is made for the types that it is given.
#pragma once

#include "columns/kernel.h"

namespace muster::sql {

// A list of its arguments, or a struct of them. It takes nulls.
Kernel NestingKernel(Type type);

// A map from a list of keys and a list of values.
Kernel MapKernel(Type map);

// Of a list or a map.
Kernel LengthKernel(Type type);

// The item of a list at the place that the second argument gives.
Kernel ItemKernel(Type list);

Kernel FieldKernel(Type type, size_t field);

// The value of a map at the key that the second argument gives.
Kernel LookUpKernel(Type map);

// A list of a map's keys, for field 0, or of its values.
Kernel EntriesKernel(Type map, size_t field);

// The place of the second argument among a list's items, or null.
Kernel PositionKernel(Type list);

// A list of type `list`, from the items of the first argument as `change` leaves them.
using Scalars = std::vector<Scalar>;
Kernel RearrangingKernel(Type list, std::function<void(Scalars& items, const Call& call, size_t row)> change);

Scalars ItemsIn(Type list, Text cell, TextArena& arena);

// As ORDER BY has it; nulls are last.
bool ComesBefore(Type type, const Scalar& a, const Scalar& b);

// The sum of a list of DOUBLE, exactly rounded, or of HUGEINT.
Kernel ListSumKernel(Type list);

}  // namespace muster::sql
