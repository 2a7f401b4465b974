// Runs the built programs as a user would.
#pragma once

#include <string>

#include <gtest/gtest.h>

namespace muster::testing {

struct Finished {
  int exit_code = 0;
  std::string out;
  std::string err;
};

// Through bash, and killed after five minutes.
Finished Shell(const std::string& command);

// A quoted path in the build folder.
std::string BuiltFile(const std::string& name);

// The command for a program there. In a cross build it goes through the emulator.
std::string Program(const std::string& name = "muster");

bool HaveMpi();

// What to put before a command that starts MPI, which frees little of what it takes.
std::string WithoutLeakCheck();

// What to put before a command to start it on real MPI ranks; nothing for 0.
std::string Launcher(int ranks);

inline Finished Muster(const std::string& arguments, int ranks = 0) {
  return Shell(Launcher(ranks) + Program() + " " + arguments);
}

// Whether the build has that subcommand.
inline bool HaveCommand(const std::string& name) { return Muster(name + " --help").exit_code == 0; }

// A path in the checkout.
std::string SourceFile(const std::string& name);

// The command for a script under tests/, which may import others from there.
std::string Python(const std::string& script);

// Real data sets, kept beside the checkout in shared/data or where $MUSTER_DATA says.
std::string DataFile(const std::string& name);
bool HaveData();

}  // namespace muster::testing

#define REQUIRE_MPI() \
  if (!::muster::testing::HaveMpi()) GTEST_SKIP() << "built without MPI"
#define REQUIRE_DATA() \
  if (!::muster::testing::HaveData()) GTEST_SKIP() << "the real data sets are not here"
