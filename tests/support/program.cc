#include "support/program.h"

#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include <fmt/core.h>

#include "support/files.h"

namespace muster::testing {

Finished Shell(const std::string& command) {
  const TempDir dir;
  const std::string line = fmt::format("timeout -k 5 300 bash {} </dev/null >{} 2>{}", dir.Write("command", command),
                                       dir / "out", dir / "err");
  const int status = std::system(line.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, ReadFile(dir / "out"), ReadFile(dir / "err")};
}

std::string BuiltFile(const std::string& name) { return fmt::format("'{}/{}'", MUSTER_BUILD_DIR, name); }

std::string Program(const std::string& name) {
  constexpr std::string_view kEmulator = MUSTER_EMULATOR;  // NOLINT(readability-redundant-string-init)
  return kEmulator.empty() ? BuiltFile(name) : fmt::format("{} {}", kEmulator, BuiltFile(name));
}

bool HaveMpi() { return !std::string_view(MUSTER_MPIEXEC).empty(); }

std::string Launcher(int ranks) {
  if (ranks == 0) return "";
  // Open MPI's settings, as variables so that other launchers ignore them: more ranks than cores, a quick start, and
  // no banner of its own after a failure.
  return fmt::format(
      "env {}OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_pml=ob1 "
      "OMPI_MCA_btl=self,vader OMPI_MCA_orte_execute_quiet=1 OMPI_MCA_odls_base_sigkill_timeout=0 {} -n {} ",
      geteuid() == 0 ? "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 " : "", MUSTER_MPIEXEC, ranks);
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
