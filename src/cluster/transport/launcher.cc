#include "cluster/transport/launcher.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <span>

#include <fmt/core.h>

#include "base/units.h"

namespace muster {
namespace {

// The names of one launcher's variables; empty where it has none. It is recognised by `sign`.
struct LauncherVariables {
  std::string_view sign;
  std::string_view rank;
  std::string_view size;
  std::string_view local_size;
};

// Innermost first: an mpirun may itself run under Slurm, and start its helpers with srun.
constexpr std::array<LauncherVariables, 7> kLaunchers = {{
    {"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE"},
    {"MV2_COMM_WORLD_SIZE", "MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", "MV2_COMM_WORLD_LOCAL_SIZE"},
    {"PMI_SIZE", "PMI_RANK", "PMI_SIZE", "MPI_LOCALNRANKS"},  // Hydra, and srun --mpi=pmi2.
    {"PMI_PORT", "PMI_ID", "", "MPI_LOCALNRANKS"},            // Hydra with -pmi-port.
    {"PALS_RANKID", "PALS_RANKID", "", "PALS_LOCAL_SIZE"},
    // SLURM_NTASKS is no guide: a batch script has it too.
    {"SLURM_STEP_NUM_TASKS", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", ""},
    {"PMIX_RANK", "PMIX_RANK", "", ""},
}};

// How the variables begin by which an MPI library finds its launcher. Those that describe Slurm's allocation are not
// among them, and neither are users' settings such as OMPI_MCA_btl and PMIX_MCA_gds.
constexpr std::array<std::string_view, 22> kLaunchPrefixes = {"OMPI_COMM_WORLD_",
                                                              "OMPI_UNIVERSE_SIZE",
                                                              "OMPI_APP_CTX_",
                                                              "OMPI_NUM_APP_CTX",
                                                              "OMPI_FIRST_RANKS",
                                                              "OMPI_MCA_orte_",
                                                              "OMPI_MCA_ess",
                                                              "OMPI_MCA_pmix=",
                                                              "MV2_COMM_WORLD_",
                                                              "MPIRUN_",
                                                              "MPI_LOCALNRANKS",
                                                              "MPI_LOCALRANKID",
                                                              "PMI_",
                                                              "PALS_",
                                                              "SLURM_STEP_NUM_TASKS",
                                                              "PMIX_RANK",
                                                              "PMIX_NAMESPACE",
                                                              "PMIX_ID",
                                                              "PMIX_SERVER_",
                                                              "PMIX_DSTORE_",
                                                              "PMIX_GDS_MODULE",
                                                              "PMIX_SECURITY_MODE"};

using Environment = std::vector<std::string>;  // Of NAME=VALUE.

Environment OwnEnvironment() {
  Environment all;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) all.emplace_back(*entry);
  return all;
}

// The "environ" or "cmdline" that a process started with. Empty if it is gone, or another user's.
std::vector<std::string> WordsOfProcess(pid_t process, std::string_view kind) {
  std::ifstream in(fmt::format("/proc/{}/{}", process, kind));
  std::vector<std::string> words;
  for (std::string word; std::getline(in, word, '\0');) words.push_back(word);
  return words;
}

std::optional<std::string_view> ValueIn(const Environment& environment, std::string_view name) {
  for (const std::string_view entry : environment) {
    if (!name.empty() && entry.starts_with(name) && entry.substr(name.size()).starts_with('='))
      return entry.substr(name.size() + 1);
  }
  return std::nullopt;
}

std::optional<uint64_t> CountIn(const Environment& environment, std::string_view name) {
  return ParseCount(ValueIn(environment, name).value_or(""));
}

bool HaveSameLaunch(const LauncherVariables& launcher, const Environment& a, const Environment& b) {
  return std::ranges::all_of(std::array{launcher.sign, launcher.rank, launcher.local_size},
                             [&](std::string_view name) { return ValueIn(a, name) == ValueIn(b, name); });
}

// Whether a task of Slurm's is a shell that runs commands one by one, rather than a rank or a wrapper around one.
bool IsSlurmShell(pid_t task, const Environment& own) {
  const std::vector<std::string> words = WordsOfProcess(task, "cmdline");
  if (words.empty() || task == getpid()) return false;
  const auto arguments = std::span(words).subspan(1);
  // A batch script has the variables of the step from which it was submitted.
  if (std::ranges::any_of(arguments, [](const std::string& word) { return word.ends_with("/slurm_script"); }))
    return true;
  // The tasks of an srun that was typed into the shell of `srun --pty` inherit SLURM_PTY_PORT, but have no terminal.
  std::error_code ignored;
  const std::string input = std::filesystem::read_symlink(fmt::format("/proc/{}/fd/0", task), ignored);
  if (!ValueIn(own, "SLURM_PTY_PORT") || !input.starts_with("/dev/pts/")) return false;
  // A wrapper is told what to run, and keeps it in its own process group.
  return std::ranges::all_of(arguments, [](const std::string& word) { return word.starts_with('-'); }) ||
         getpgid(task) != getpgrp();
}

}  // namespace

std::optional<Launch> FindLaunch() {
  const Environment own = OwnEnvironment();
  const auto task = static_cast<pid_t>(CountIn(own, "SLURM_TASK_PID").value_or(0));
  const Environment shell = task > 0 && IsSlurmShell(task, own) ? WordsOfProcess(task, "environ") : Environment();
  for (const LauncherVariables& launcher : kLaunchers) {
    if (!ValueIn(own, launcher.sign) || HaveSameLaunch(launcher, own, shell)) continue;
    return Launch{.rank = CountIn(own, launcher.rank).value_or(0),
                  .size = CountIn(own, launcher.size),
                  .local_size = CountIn(own, launcher.local_size).value_or(1),
                  .inherited = HaveSameLaunch(launcher, own, WordsOfProcess(getppid(), "environ"))};
  }
  return std::nullopt;
}

void ForgetLaunch() {
  const Environment own = OwnEnvironment();
  if (std::ranges::none_of(kLaunchers, [&](const auto& launcher) { return ValueIn(own, launcher.sign).has_value(); }))
    return;
  for (const std::string& entry : own) {
    if (std::ranges::any_of(kLaunchPrefixes, [&](std::string_view prefix) { return entry.starts_with(prefix); }))
      unsetenv(entry.substr(0, entry.find('=')).c_str());
  }
}

bool IsSpareCopy() {
  const std::optional<Launch> launch = FindLaunch();
  return launch && launch->rank > 0 && !launch->inherited;
}

std::unique_ptr<Transport> JoinLaunchedRanks(FunctionRef<void()> waiting) {
  Launch launch = FindLaunch().value_or(Launch{.size = 1});
  if (const std::optional<WorldPlace> place = PlaceInMpi(); place && place->ranks > 1) launch.size = place->ranks;
  const bool several = launch.size ? *launch.size > 1 : launch.rank > 0 || launch.local_size > 1;
  const bool only_mpi_knows = !launch.size && MpiLibrary();
  if (!several && !only_mpi_knows) return std::move(MakeInProcessTransports(1).front());

  std::unique_ptr<Transport> transport = MakeMpiTransport(waiting);
  if (several && transport->ranks() == 1) {
    transport->Close();
    throw Error(
        fmt::format("started as {} copies that MPI did not join, so each would do the whole job; use the mpirun of the "
                    "MPI library that muster was built with, or srun --mpi=pmix; to run alone, give --no-launcher",
                    launch.size ? std::to_string(*launch.size) : "several"));
  }
  return transport;
}

WorldPlace FindPlace() {
  if (const std::optional<WorldPlace> place = PlaceInMpi()) return *place;
  const Launch launch = FindLaunch().value_or(Launch{.size = 1});
  if (launch.size) return {static_cast<int>(launch.rank), static_cast<int>(*launch.size)};
  JoinLaunchedRanks([] {})->Close();
  return PlaceInMpi().value_or(WorldPlace());
}

}  // namespace muster
