// Compressed files: written in blocks, read from the middle, and the formats that are only read.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "sql/in_process.h"
#include "support/program.h"

namespace muster::testing {
namespace {

using ::testing::HasSubstr;

class Compressed : public ::testing::Test {
 protected:
  Compressed() {
    for (int id = 0; id < 60'000; ++id)
      table_ += fmt::format("{},\"a\n{}\",{}\n", id, id % 1000, std::string(id % 60, 'x') + "y");
    dir_.Write("t.csv", table_);
  }

  static void ExpectTotals(const Answer& answer) { EXPECT_EQ(answer.failure + answer.csv, "n,s\n60000,1799970000\n"); }
  static Answer Totals(const std::string& path, const Layout& layout, uint64_t split_bytes = 0) {
    return Ask("SELECT count(t) AS n, sum(id) AS s FROM '" + path + "'", layout, split_bytes);
  }

  const WorkingDir dir_;
  std::string table_ = "id,t,u\n";
};

TEST_F(Compressed, IsTheSameBytesOnAnyLayoutAndOtherProgramsReadIt) {
  for (const auto& [name, program] : {std::pair("o.csv.gz", "gzip"), {"o.csv.zst", "zstd"}}) {
    const std::string copy = fmt::format("COPY (SELECT * FROM 't.csv') TO '{}'", name);
    Ask(copy);
    const std::string expected = ReadFile(name);
    EXPECT_TRUE(Shell(fmt::format("{} -dc {}", program, name)).out == table_);
    for (const Layout& layout : {Layout{1, 3}, Layout{3, 2, 2 * kMiB}}) {
      const Answer answer = Ask(copy, layout, 100'000);
      EXPECT_TRUE(answer.failure.empty() && ReadFile(name) == expected) << name << " on " << layout;
    }
    Ask(fmt::format("COPY (SELECT id FROM 't.csv' WHERE false) TO '{}' (HEADER false)", name));
    const Finished empty = Shell(fmt::format("{} -dc {}", program, name));
    EXPECT_EQ(empty.out + empty.err, "");
  }
}

TEST_F(Compressed, BlocksThatWereWrittenBeforeATypeWidenedAreTakenBack) {
  dir_.Write("f.csv", "v\n" + Repeat("1000000\n", 400'000) + "0.5\n");
  EXPECT_THAT(Ask("COPY (SELECT v FROM 'f.csv') TO 'o.csv.zst'", {2, 2}).notes, HasSubstr("started again"));
  EXPECT_TRUE(Shell("zstd -dc o.csv.zst").out == "v\n" + Repeat("1000000.0\n", 400'000) + "0.5\n");
}

// A stream's reader deals blocks of text to other workers, which counts as shuffling. Splits need none of that.
TEST_F(Compressed, FramesAreReadByAllWorkers) {
  Ask("COPY (SELECT * FROM 't.csv') TO 'own.csv.gz'; COPY (SELECT * FROM 't.csv') TO 'own.csv.zst'");
  std::string frames;
  for (size_t at = 0; at < table_.size(); at += 9973)
    frames += Zstd(table_.substr(at, 9973)) + (at % 5 == 0 ? Zstd("") : "");
  dir_.Write("frames.csv.zst", frames);
  dir_.Write("stream.csv.gz", Gzip(table_));
  for (const char* name : {"own.csv.gz", "own.csv.zst", "frames.csv.zst"}) {
    for (const Layout& layout : LayoutsOf(kAwkwardLayouts)) {
      const Answer answer = Totals(name, layout, 3000);
      ExpectTotals(answer);
      EXPECT_GT(answer.Total(&Counters::splits), 2U);
      EXPECT_LT(answer.Total(&Counters::shuffled_bytes), 1000U) << name;
    }
    EXPECT_TRUE(Ask(fmt::format("SELECT * FROM '{}'", name), {2, 2}, 3000).csv == table_) << name;
  }
  EXPECT_GT(Totals("stream.csv.gz", {1, 3}, 3000).Total(&Counters::shuffled_bytes), 1000U);
}

TEST_F(Compressed, DamageInAFrameIsNamedAsSuch) {
  for (const std::string name : {"o.csv.gz", "o.csv.zst"}) {
    Ask("COPY (SELECT * FROM 't.csv') TO '" + name + "'");
    std::string bytes = ReadFile(name);
    dir_.Write("cut" + name, bytes.substr(0, bytes.size() - 100));
    EXPECT_THAT(Totals("cut" + name, {1, 2}).failure, HasSubstr("cut short"));
    bytes[bytes.size() - 3000] ^= 0x55;
    dir_.Write(name, bytes);
    EXPECT_THAT(Totals(name, {1, 2}).failure, HasSubstr(": cannot read "));
  }
}

TEST_F(Compressed, BgzfWithoutItsLastBlockGetsAWarning) {
  Ask("COPY (SELECT * FROM 't.csv') TO 'o.csv.gz'");
  EXPECT_EQ(Totals("o.csv.gz", {1, 2}).warnings, "");
  std::filesystem::resize_file("o.csv.gz", std::filesystem::file_size("o.csv.gz") - 28);
  EXPECT_THAT(Totals("o.csv.gz", {3, 1}).warnings, HasSubstr("o.csv.gz: it lacks the block that ends a BGZF file"));
}

TEST_F(Compressed, Bzip2AndXzAreRead) {
  for (const std::string program : {"bzip2", "xz"}) {
    Shell(
        fmt::format("(head -c 1000001 t.csv | {0} -1; {0} </dev/null; tail -c +1000002 t.csv | {0} -1) > f", program));
    ExpectTotals(Totals("f", {1, 2}));
    std::string bytes = ReadFile("f");
    dir_.Write("cut", bytes.substr(0, bytes.size() - 9));
    EXPECT_THAT(Totals("cut", {}).failure, HasSubstr("cannot read " + program + ": the data is cut short"));
    bytes[bytes.size() / 2] ^= 1;
    dir_.Write("f", bytes);
    EXPECT_THAT(Totals("f", {}).failure, HasSubstr("cannot read " + program + ": the data is corrupt"));
  }
  Shell("xz --lzma2=preset=0,dict=64M < t.csv > long.csv.xz");
  const std::string failure = Totals("long.csv.xz", {1, 2, 32 * kMiB}).failure;
  ASSERT_THAT(failure, HasSubstr("use --memory "));
  ExpectTotals(Totals("long.csv.xz", {1, 2, std::stoull(failure.substr(failure.find("--memory ") + 9)) * kMiB}));
}

}  // namespace
}  // namespace muster::testing
