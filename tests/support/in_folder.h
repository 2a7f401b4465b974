#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "support/files.h"
#include "support/program.h"

namespace muster::testing {

// Runs shell scripts in a folder of its own, where `muster` is the built program.
class ShellInFolder : public ::testing::Test {
 protected:
  ShellInFolder() {
    // exec, so that a launcher is still its parent.
    Shell("chmod +x " + bin_.Write("muster", fmt::format("#!/bin/bash\nexec {} \"$@\"\n", Program())));
  }

  Finished Sh(const std::string& script) const {
    return Shell(fmt::format("cd {}; PATH={}:$PATH\n{}", dir_.path(), bin_.path(), script));
  }
  std::string Contents(std::string_view name) const { return ReadFile(dir_ / name); }

  const TempDir dir_;

 private:
  const TempDir bin_;
};

}  // namespace muster::testing
