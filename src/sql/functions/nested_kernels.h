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

Kernel ContainsKernel(Type list);

}  // namespace muster::sql
