#pragma once

#include <string>
#include <vector>

#include "base/function_ref.h"
#include "cluster/worker.h"

namespace muster::planning {

struct Exit {
  int code = 0;        // 128 and the signal, if one killed it.
  std::string errors;  // The beginning of its standard error.
  double seconds = 0;
};

// Runs a program from the PATH, with no shell and no standard input. If the worker's job is cancelled meanwhile, or
// `take_output` throws, the program gets SIGTERM and is waited for.
Exit RunChild(Worker& worker, const std::vector<std::string>& words, FunctionRef<void(std::string_view)> take_output);

}  // namespace muster::planning
