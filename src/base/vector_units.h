#pragma once

namespace muster {

// Call it before any vector code. It may be called again, from any thread.
void ChooseVectorUnit();

}  // namespace muster
