// Values of one type as values of another.
#pragma once

#include "columns/kernel.h"

namespace muster {

// Nothing if there is no such cast. A value that cannot be cast gives null; if it must be `exact`, so does text
// that would have to be rounded.
Kernel CastKernel(Type from, Type to, bool exact);

// Makes a cast fail where it would give null. `complaint` follows the value in the message.
Kernel Insisting(Kernel cast, Type from, std::string complaint);

// The parts of CastKernel for a DECIMAL on either side, and for a nested type.
Kernel DecimalCastKernel(Type from, Type to, bool exact);
Kernel NestedCastKernel(Type from, Type to, bool exact);

}  // namespace muster
