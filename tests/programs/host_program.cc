// Runs several jobs in one process, with a failure among them, and prints what rank 0 got. With "mpi" or "plain-mpi" it
// starts and ends MPI itself; with "leave", rank 1 ends after the first job.
#include <csignal>
#include <cstdio>

#include <muster/muster.h>
#include <muster/sql.h>

#ifdef MUSTER_WITH_MPI
#include <mpi.h>
#endif

namespace {

void OwnHandler(int /*signal*/) {}

int rank = 0;

void Say(const std::string& line) {
  if (rank == 0) std::puts(line.c_str());
}

void RunLibraryJob(char* program, bool fails) {
  const int exit_code = muster::run(1, &program, [&](muster::Context& context) {
    rank = context.rank();
    if (fails && rank == context.ranks() - 1) throw std::runtime_error("as asked");
    std::string line;
    const auto numbers = context.generate(7, [](std::uint64_t i) { return i; });
    for (const std::uint64_t i : numbers.sort_descending([](std::uint64_t n) { return n / 2; }).collect())
      line += std::to_string(i);
    Say(line);
  });
  Say("exit code " + std::to_string(exit_code));
}

void RunQuery(const std::string& query) {
  try {
    Say(std::to_string(muster::run_sql(query).rows()) + " rows");
  } catch (const muster::Error& error) {
    Say(error.what());
  }
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  const std::string mode = argc > 1 ? argv[1] : "";
#ifdef MUSTER_WITH_MPI
  int provided = 0;
  if (mode == "mpi") MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
  if (mode == "plain-mpi") MPI_Init_thread(&argc, &argv, MPI_THREAD_SINGLE, &provided);
#endif
  std::signal(SIGTERM, OwnHandler);
  RunLibraryJob(argv[0], false);
  if (mode == "leave" && rank == 1) return 0;
  RunQuery("FROM range(5)");
  RunLibraryJob(argv[0], true);
  RunQuery("SELECT (range || 'x')::INT FROM range(1)");
  RunQuery("FROM range(6)");
  const bool as_before = std::signal(SIGTERM, SIG_DFL) == OwnHandler && std::signal(SIGINT, SIG_DFL) == SIG_DFL &&
                         std::signal(SIGPIPE, SIG_DFL) == SIG_DFL;
  Say(as_before ? "signals as before" : "signals taken");
#ifdef MUSTER_WITH_MPI
  if (mode.ends_with("mpi")) {
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
  }
#endif
}
