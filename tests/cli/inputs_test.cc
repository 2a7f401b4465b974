// Inputs that change, or that the system holds back.
#include <unistd.h>

#include "support/in_folder.h"

namespace muster::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Inputs : public ShellInFolder {
 protected:
  // The pipe opens only after the listing, and holds the job up until `change` is done.
  Finished WhileReading(const std::string& change, int ranks = 0, const std::string& input = "g") const {
    return Sh(fmt::format(R"(printf '1 2\n2 3\n' >g; touch -d yesterday g; echo old >out; rm -f pipe; mkfifo pipe
        {}muster friends {} pipe --out out --quiet <g & {{ {}; echo 1 3; }} >pipe; wait $!)",
                          Launcher(ranks), input, change));
  }

  // What to put before a command so that permissions bind it.
  const std::string unprivileged_ = geteuid() == 0 ? "setpriv --bounding-set -dac_override,-dac_read_search " : "";
};

TEST_F(Inputs, OneThatIsRewrittenMeanwhileEndsTheJob) {
  for (const std::string change :
       {"printf 7 1<>g", R"(printf '7 2\n2 3\n4 5\n' 1<>g)", R"(printf '7 2\n2 3\n' >new; touch -r g new; mv new g)"}) {
    const Finished run = WhileReading(change);
    EXPECT_EQ(run.exit_code, 1) << change;
    EXPECT_THAT(Lines(run.err), ElementsAre(HasSubstr("g changed while it was being read"))) << change;
    EXPECT_EQ(Contents("out"), "old\n");
  }
  EXPECT_THAT(WhileReading("printf 7 1<>g", 0, "-").err, HasSubstr("standard input changed while"));
  REQUIRE_MPI();
  EXPECT_THAT(Lines(WhileReading("printf 7 1<>g", 3).err), ElementsAre(HasSubstr("g changed while")));
}

TEST_F(Inputs, OneThatOnlyGrowsIsAWarning) {
  for (const int ranks : {0, HaveMpi() ? 2 : 0}) {
    const Finished run = WhileReading("echo 3 4 >>g", ranks);
    EXPECT_THAT(Lines(run.err), ElementsAre(HasSubstr("warning: g grew while it was being read")));
    EXPECT_EQ(Contents("out"), "[1, 2]: 3\n[1, 3]: 2\n[2, 3]: 1\n");
  }
}

TEST_F(Inputs, AGlobNamesTheFoldersThatItCannotSearch) {
  for (const char* name : {"d/open/x.txt", "d/locked/x.txt", "d/plain", "d/other/y"}) dir_.Write(name, "1 2\n");
  Sh("chmod 0 d/locked");
  for (const std::string pattern : {"d/*/*.txt", "d/*/x.txt", "d/{open,locked}/x.txt", "d/*/none"}) {
    const Finished run = Sh(unprivileged_ + "muster friends --quiet '" + pattern + "'");
    EXPECT_THAT(run.err,
                ::testing::StartsWith("muster: warning: " + pattern + " leaves out d/locked, which cannot be"));
    EXPECT_EQ(Lines(run.err).size(), pattern.ends_with("none") ? 2U : 1U) << run.err;
  }
  EXPECT_EQ(Lines(Sh(unprivileged_ + "muster friends d/locked/x.txt").err).size(), 1U);
  if (HaveMpi()) {
    dir_.Write("first/d/open/x.txt", "1 2\n");
    const std::string job = unprivileged_ + "muster friends 'd/*/x.txt' --local-inputs --quiet";
    EXPECT_THAT(Sh(fmt::format("{0}env -C first {1} : -n 1 {1}", Launcher(1), job)).err,
                HasSubstr("leaves out d/locked, which cannot be read: Permission denied (rank 1"));
  }
  Sh("chmod 755 d/locked");
}

TEST_F(Inputs, OneUnderALeaseIsWaitedFor) {
  Sh("muster gen tweets --tweets 50 --out t.json");
  const std::string job = " muster tweets t.json --places t.places.json --quiet";
  for (const std::string file : {"t.json", "t.places.json"}) {
    const Finished run = Sh(Python("cli/descriptors.py") + " lease " + file + job);
    if (run.exit_code == 77) GTEST_SKIP() << "this file system has no leases";
    EXPECT_EQ(run.exit_code, 0) << run.err;
    EXPECT_EQ(run.out, Sh(job).out);
  }
}

}  // namespace
}  // namespace muster::testing
