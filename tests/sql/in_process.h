// Runs SQL on in-process ranks.
#pragma once

#include <filesystem>

#include "support/files.h"
#include "support/layouts.h"

namespace muster::testing {

// A fresh folder that is the working one while it lives, so that queries and messages have short paths.
class WorkingDir : public TempDir {
 public:
  WorkingDir() { std::filesystem::current_path(path()); }
  ~WorkingDir() { std::filesystem::current_path(before_); }

 private:
  const std::filesystem::path before_ = std::filesystem::current_path();
};

struct Answer : Outcome {
  std::string csv;
  std::string warnings;  // A line for each.
  std::string notes;
};

// In a WorkingDir. A `split_bytes` of 0 is the default.
Answer Ask(const std::string& script, const Layout& layout = {}, uint64_t split_bytes = 0, bool skip_errors = false);

}  // namespace muster::testing
