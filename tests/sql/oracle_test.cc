// The comparisons with DuckDB, whose scripts are in oracle/.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "sql/in_process.h"
#include "support/effort.h"
#include "support/program.h"

namespace muster::testing {
namespace {

class AgainstDuckDb : public ::testing::Test {
 protected:
  void SetUp() override {
    const std::vector<std::string> found =
        Lines(Shell("PATH=$PATH:" + SourceFile("build/peers/bin") + " which duckdb").out);
    if (found.empty()) GTEST_SKIP() << "duckdb is not installed";
    duckdb_ = found[0];
  }

  void ExpectTpch(const std::string& form, int seed, const std::string& options, int ranks = 0) const {
    const Finished run = Shell(fmt::format("{} {} {} {} {} env {}{} sql {}", Python("sql/oracle/tpch.py"), duckdb_,
                                           DataFile("tpch"), form, seed, Launcher(ranks), Program(), options));
    EXPECT_EQ(run.exit_code, 0) << run.out << run.err;
  }

  std::string duckdb_;
  const WorkingDir dir_;
};

TEST_F(AgainstDuckDb, RandomQueries) {
  const Finished run = Shell(fmt::format("{} {} {} 0 {}", Python("sql/oracle/compare.py"), Program(), duckdb_,
                                         Thorough()   ? 60
                                         : kSanitized ? 8
                                                      : 16));
  EXPECT_EQ(run.exit_code, 0) << run.out << run.err;
}

TEST_F(AgainstDuckDb, TpchOnThreads) {
  REQUIRE_DATA();
  ExpectTpch("csv", 0, "--threads 2");
}

TEST_F(AgainstDuckDb, TpchOnRanksWithItsTablesShuffled) {
  REQUIRE_DATA();
  REQUIRE_MPI();
  ExpectTpch("csv", 1, "", 3);
}

TEST_F(AgainstDuckDb, TpchInLittleMemory) {
  REQUIRE_DATA();
  ExpectTpch("csv", 2, "--threads 3 --memory 32M");
  ExpectTpch("csv", 3, "--threads 2 --memory 1M");
}

TEST_F(AgainstDuckDb, TpchFromParquet) {
  REQUIRE_DATA();
  if (!Ask("COPY (SELECT 1) TO 'probe.parquet'").failure.empty()) GTEST_SKIP() << "built without Parquet";
  ExpectTpch("parquet", 4, "--threads 3");
}

}  // namespace
}  // namespace muster::testing
