#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "cli/commands.h"
#include "cluster/transport/launcher.h"
#include "formats/registry/formats.h"
#include "job/job.h"
#include "spectra/table/event_source.h"

namespace muster::cli {
namespace {

constexpr std::array kCommands = {
    Command{"tweets", "Top authors and tweets by capital city, from a JSON dump", Tweets},
    Command{"friends", "Mutual friends, triangles and suggestions, from an edge list", Friends},
#ifdef MUSTER_WITH_SQL
    Command{"sql", "Any question, in SQL, of JSON, CSV, Parquet, edge and event files", Sql},
    Command{"plan", "Compare partition keys before a job is queued", Plan},
#endif
#ifdef MUSTER_WITH_SPECTRA
    Command{"events", "Summarise NSCLDAQ event files", Events},
    Command{"spectra", "Histogram events, driven by SpecTcl's Tcl commands", Spectra},
#endif
    Command{"report", "Explain a saved profile, as a page or a trace", Report, false},
    Command{"scale", "Time a job on several numbers of workers", Scale, false},
    Command{"gen", "Write seeded sample data", Gen, false},
};

void RefuseIfLeftOut(std::string_view name) {
  const std::string_view part = name == "sql" || name == "plan"         ? "SQL"
                                : name == "spectra" || name == "events" ? "SPECTRA"
                                                                        : "";
  if (part.empty() || IsCommand(name)) return;
  throw UsageError(fmt::format("this copy was built without muster {}; build with -DMUSTER_WITH_{}=ON", name, part));
}

int Run(const Command& command, Arguments arguments) {
  if (command.joins_ranks) return command.run(arguments);
  if (IsSpareCopy()) return 0;
  const std::optional<Launch> launch = FindLaunch();
  ForgetLaunch();
  // Its timings would be those of the CPUs that the launcher bound it to.
  if (command.run == Scale && launch && !launch->inherited)
    throw UsageError("muster scale starts the ranks itself; run it without a launcher, and give --ranks");
  return command.run(arguments);
}

int Main(Arguments arguments) {
  if (!arguments.empty() && arguments.front() == std::string_view("--version")) {
    throw Error(fmt::format("{} {}\nMPI: {}\n", kProgram, MUSTER_VERSION, MpiLibrary().value_or("none, threads only")),
                0);
  }
#ifdef MUSTER_WITH_SPECTRA
  RegisterFormat(spectra::EventTableFormat());
#endif
  if (!arguments.empty()) RefuseIfLeftOut(arguments.front());
  return Dispatch(kProgram, "Analyses very large files on threads or MPI ranks, in bounded memory.", kCommands,
                  arguments);
}

}  // namespace

bool IsCommand(std::string_view name) { return std::ranges::count(kCommands, name, &Command::name) > 0; }

int Dispatch(std::string_view prefix, std::string_view description, std::span<const Command> commands,
             Arguments arguments) {
  const std::string_view name = arguments.empty() ? "" : arguments.front();
  std::string names;
  std::string help = fmt::format("{}\nUsage: {} COMMAND [OPTIONS]\n\n", description, prefix);
  for (const Command& command : commands) {
    if (command.name == name) return Run(command, arguments.subspan(1));
    names += fmt::format("{}{}", names.empty() ? "" : ", ", command.name);
    help += fmt::format("  {:<10}{}\n", command.name, command.description);
  }
  if (name == "--help" || name == "-h") throw Error(fmt::format("{}\nFor more: {} COMMAND --help\n", help, prefix), 0);
  throw UsageError(fmt::format("expected a command ({}){}; see {} --help", names,
                               arguments.empty() ? "" : ", not " + Excerpt(name), prefix));
}

}  // namespace muster::cli

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  try {
    return muster::cli::Main(std::span(argv, argc).subspan(1));
  } catch (const muster::Error& error) {
    return muster::EndWithoutJob(muster::cli::kProgram, error);
  }
}
