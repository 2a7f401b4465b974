#pragma once

#include "storage/input/input_list.h"
#include "storage/input/window.h"

namespace muster {

// Collective. Starts `window` on the first `bytes` of an input's contents, the same on every rank, and returns whether
// that is all of it. A later scan of `input` still sees everything, even of a pipe.
bool Peek(Cluster& cluster, Input& input, size_t bytes, Window& window);

}  // namespace muster
