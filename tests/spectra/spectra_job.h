#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "support/files.h"
#include "support/program.h"

namespace muster::testing {

// Runs muster spectra in a folder of its own, which is its home too.
class SpectraJob : public ::testing::Test {
 protected:
  Finished InFolder(const std::string& command) const {
    return Shell(fmt::format("cd {0}; export HOME={0}; {1}", dir_.path(), command));
  }

  Finished Batch(const std::string& script, const std::string& options = "", int ranks = 0) const {
    dir_.Write("job.tcl", script);
    return InFolder(
        fmt::format("{}{} spectra job.tcl --batch --quiet {}", Launcher(HaveMpi() ? ranks : 0), Program(), options));
  }

  // run.evt and run.tcl. Each MiB holds 20,971 events.
  void GenerateRun(const std::string& size = "1M") const {
    ASSERT_EQ(InFolder(Program() + " gen events --out run.evt --size " + size).exit_code, 0);
  }

  TempDir dir_;
};

inline constexpr const char* kAnalyse = "\nstart; vwait RunState\n";

}  // namespace muster::testing
