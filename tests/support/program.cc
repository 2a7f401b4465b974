#include "support/program.h"

#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include <fmt/core.h>

#include "base/sanitizers.h"
#include "support/files.h"

namespace muster::testing {
namespace {

// Reports go to files, so that they are seen where a test expects a failure or discards standard error.
std::string SanitizerOptions(const TempDir& dir) {
  if (!kSanitized) return "";
  return fmt::format(
      "ASAN_OPTIONS=log_path={0} UBSAN_OPTIONS=log_path={0} LSAN_OPTIONS=suppressions={1}:print_suppressions=0 "
      "TSAN_OPTIONS=log_path={0}:suppressions={2} ",
      dir / "report", SourceFile("tests/support/leaks.supp"), SourceFile("tests/support/threads.supp"));
}

}  // namespace

Finished Shell(const std::string& command) {
  const TempDir dir;
  // Runs of Open MPI 4 share one folder by default, which one that ends may remove just as another starts.
  const std::string line =
      fmt::format("OMPI_MCA_orte_tmpdir_base={} {}timeout -k 5 300 bash {} </dev/null >{} 2>{}", dir.path(),
                  SanitizerOptions(dir), dir.Write("command", command), dir / "out", dir / "err");
  const int status = std::system(line.c_str());
  Finished run{WIFEXITED(status) ? WEXITSTATUS(status) : -1, ReadFile(dir / "out"), ReadFile(dir / "err")};
  for (const std::string& name : NamesIn(dir.path())) {
    if (name.starts_with("report.")) ADD_FAILURE() << command << "\n" << ReadFile(dir / name);
  }
  // Beside AddressSanitizer, GCC's other one ignores its log_path.
  if (run.err.find(": runtime error: ") != std::string::npos) ADD_FAILURE() << command << "\n" << run.err;
  return run;
}

std::string BuiltFile(const std::string& name) { return fmt::format("'{}/{}'", MUSTER_BUILD_DIR, name); }

std::string Program(const std::string& name) {
  constexpr std::string_view kEmulator = MUSTER_EMULATOR;  // NOLINT(readability-redundant-string-init)
  return kEmulator.empty() ? BuiltFile(name) : fmt::format("{} {}", kEmulator, BuiltFile(name));
}

bool HaveMpi() { return !std::string_view(MUSTER_MPIEXEC).empty(); }

std::string WithoutLeakCheck() { return kAddressSanitizer ? "LSAN_OPTIONS=detect_leaks=0 " : ""; }

std::string Launcher(int ranks) {
  if (ranks == 0) return "";
  // Open MPI's settings, as variables so that other launchers ignore them: more ranks than cores, a quick start, and
  // no banner of its own after a failure.
  return fmt::format(
      "env {}{}OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_pml=ob1 "
      "OMPI_MCA_btl=self,vader OMPI_MCA_orte_execute_quiet=1 OMPI_MCA_odls_base_sigkill_timeout=0 {} -n {} ",
      WithoutLeakCheck(), geteuid() == 0 ? "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 " : "",
      MUSTER_MPIEXEC, ranks);
}

std::string SourceFile(const std::string& name) { return MUSTER_SOURCE_DIR "/" + name; }

std::string Python(const std::string& script) {
  return fmt::format("env PYTHONPATH={0} python3 -B {0}/{1}", SourceFile("tests"), script);
}

std::string DataFile(const std::string& name) {
  const char* folder = std::getenv("MUSTER_DATA");
  return fmt::format("{}/{}", folder != nullptr ? folder : MUSTER_SOURCE_DIR "/../shared/data", name);
}

bool HaveData() { return std::filesystem::is_directory(DataFile("")); }

}  // namespace muster::testing
