#include "base/sanitizers.h"
#include "support/in_folder.h"

namespace muster::testing {
namespace {

class PythonPackage : public ShellInFolder, public ::testing::WithParamInterface<const char*> {};

TEST_P(PythonPackage, PassesPytest) {
  constexpr int kNothingCollected = 5;
  const std::string peer = SourceFile("build/peer-python");
  const bool has_peer = Shell("test -x " + peer + "/bin/python3").exit_code == 0;
  // The sanitizer must be the first library, and must find there already the C++ one that this Python's modules need.
  const std::string library = has_peer ? peer + "/lib/libstdc++.so.6" : "$(c++ -print-file-name=libstdc++.so)";
  const std::string preload = kAddressSanitizer ? "LD_PRELOAD=$(c++ -print-file-name=libasan.so):" + library : "";
  const Finished run = Sh(fmt::format(
      "{}{} LAUNCHER=\"{}\" PYTHONPATH={} PYTHONDONTWRITEBYTECODE=1 {} -m pytest -q -p no:cacheprovider --basetemp tmp "
      "{}/test_{}.py",
      WithoutLeakCheck(), preload, HaveMpi() ? Launcher(3) : "", BuiltFile("python"),
      has_peer ? peer + "/bin/python3" : "/usr/bin/python3", SourceFile("tests/python"), GetParam()));
  if (run.exit_code == kNothingCollected) GTEST_SKIP() << run.out;
  EXPECT_EQ(run.exit_code, 0) << run.out << run.err;
}

INSTANTIATE_TEST_SUITE_P(Python, PythonPackage,
                         ::testing::Values("sql", "frames", "jobs", "process", "ranks", "manual"),
                         [](const auto& file) { return file.param; });

}  // namespace
}  // namespace muster::testing
