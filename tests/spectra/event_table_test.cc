// read_events, through muster sql.
#include "spectra/spectra_job.h"
#include "support/ring_bytes.h"

namespace muster::testing {
namespace {

using ::testing::HasSubstr;

class ReadEvents : public SpectraJob {
 protected:
  void SetUp() override {
    if (!HaveCommand("sql")) GTEST_SKIP() << "built without SQL";
  }
  std::string Sql(const std::string& query, const std::string& options = "", int ranks = 0) const {
    const Finished run = InFolder(fmt::format("{}{} sql -f {} --quiet --no-header {}", Launcher(HaveMpi() ? ranks : 0),
                                              Program(), dir_.Write("q.sql", query), options));
    return run.out + (ranks > 0 && run.exit_code == 0 ? "" : run.err);
  }
};

TEST_F(ReadEvents, GivesWhatSpectraCountsOnAnyWorkersAndFromAFiltersFile) {
  GenerateRun();
  const Finished counted = Batch(std::string("set vars.w2 2; spectrum s 1 event.sum {{0 16384 16}}; gate all T {}; "
                                             "filter f all event.sum; filter -enable f") +
                                     kAnalyse + "foreach cell [scontents s] {puts [join $cell ,]}",
                                 "--source run.evt");
  ASSERT_GT(Lines(counted.out).size(), 3U);
  const std::string query = "SELECT floor(\"event.sum\" / 1024)::BIGINT, count(*) FROM {} GROUP BY 1";
  for (const std::string table : {"read_events('run.evt', variables => {'vars.w2': 2})", "read_events('f.par')"}) {
    EXPECT_EQ(Sql(fmt::format(fmt::runtime(query), table), "--threads 1"), counted.out);
    EXPECT_EQ(Sql(fmt::format(fmt::runtime(query), table), "--split-size 3001", 3), counted.out);
  }
  EXPECT_TRUE(Sql("FROM 'run.evt'", "--threads 2 --split-size 5000") == Sql("FROM read_events('-')", "<run.evt"));
}

TEST_F(ReadEvents, AnUnsetParameterIsNullAndAnUnreadableEventAFault) {
  const RingBytes ring;
  const std::string good = ring.Item(30, ring.Number(2, 2) + ring.Number(7, 2));
  dir_.Write("f.evt", good + ring.Item(30, ring.Number(9, 2) + ring.Number(7, 2)) + good);
  const std::string query = "SELECT #1, #2, #1::VARCHAR FROM 'f.evt'";
  EXPECT_THAT(Sql(query), HasSubstr("f.evt: byte 16: skeleton cannot read the event"));
  EXPECT_THAT(Sql(query, "--on-error skip"), ::testing::StartsWith("7.0,,7.0\n7.0,,7.0\n"));
  dir_.Write("f.evt", "");
  EXPECT_EQ(Sql("SELECT count(*) FROM 'f.evt'"), "0\n");
  EXPECT_THAT(Sql("FROM read_events('f.evt', decoder => 'nope')"), HasSubstr("is no decoder"));
  EXPECT_THAT(Sql("FROM read_events('f.evt', plugin => '" + BuiltFile("tests/libtest_plugin.so").substr(1) + ")"),
              HasSubstr("keeps state"));
}

TEST_F(ReadEvents, APluginsParametersAreItsColumns) {
  GenerateRun();
  const std::string plugin = BuiltFile("libskeleton_plugin.so");
  EXPECT_TRUE(Sql("FROM read_events('run.evt', plugin => " + plugin + ")") == Sql("FROM 'run.evt'"));
}

TEST_F(ReadEvents, TheChannelsOfDdasAreFoundInTheData) {
  REQUIRE_DATA();
  const std::string table = "read_events('" + DataFile("events/ddas-built-v12.evt") + "', decoder => 'ddas')";
  const std::string query =
      "SELECT count(*), sum(value)::BIGINT FROM (UNPIVOT (FROM " + table + ") ON COLUMNS('[0-9]$'))";
  EXPECT_EQ(Sql(query), "380,11752004\n");
  EXPECT_EQ(Sql(query, "--split-size 2000", 3), "380,11752004\n");
}

}  // namespace
}  // namespace muster::testing
