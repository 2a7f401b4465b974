#include <gmock/gmock.h>

#include "formats/edges/edge_reader.h"
#include "formats/line_reader.h"
#include "support/files.h"
#include "support/stages.h"

namespace muster::testing {
namespace {

using ::testing::HasSubstr;

// The rows joined by spaces, or the failure. It must be the same plain or compressed, and at every split size.
std::string Read(const std::string& text, const Format& format, size_t columns) {
  const TempDir dir;
  const auto read = [&](const std::string& path, const ScanSetup& setup) {
    const Scanned scanned = ScanFiles({path}, format, std::vector<Type>(columns, Type::kText), setup);
    if (!scanned.failure.empty()) return scanned.failure.substr(scanned.failure.find(": ") + 2);
    EXPECT_EQ(scanned.Total(&Counters::reread_splits), 0U);
    std::string rows;
    for (const std::string& row : scanned.rows) rows += row + " ";
    return rows;
  };
  const std::string plain = dir.Write("f", text);
  const std::string compressed = dir.Write("f.gz", Gzip(text));
  std::string first = read(plain, {});
  for (const uint64_t split : {1, 2, 3, 4, 5, 7, 11, 30}) {
    EXPECT_EQ(read(plain, {{.threads = 3}, split}), first) << "splits of " << split;
    EXPECT_EQ(read(compressed, {{.threads = 3}, split}), first) << "blocks of " << split;
  }
  return first;
}

std::string Edges(const std::string& text, const EdgeOptions& options = {}) {
  return Read(text, EdgeFormat(options), 2);
}

TEST(Lines, EndInAnyLineBreakOrWithTheInput) {
  EXPECT_EQ(Read("\xEF\xBB\xBF"
                 "a\nbc\r\nd\re",
                 LinesFormat(), 1),
            "a bc d e ");
  EXPECT_EQ(Read("\n\r\n\ra\n", LinesFormat(), 1), "   a ");
  EXPECT_EQ(Read("", LinesFormat(), 1), "");
  EXPECT_EQ(Read(Repeat(Repeat("x", 63) + "\r\n", 9), LinesFormat(), 1), Repeat(Repeat("x", 63) + " ", 9));
}

TEST(Lines, OneBeyondTheBudgetIsRefused) {
  const TempDir dir;
  const std::string path = dir.Write("f", "a\n" + std::string(5 * kMiB, 'x') + "\nb\n");
  EXPECT_THAT(ScanFiles({path}, LinesFormat(), {Type::kText}, {{.memory = 8 * kMiB}}).failure,
              HasSubstr("byte 2 (line 2): the record here is 5.0 MiB, more than the budget allows; use --memory 41M"));
  EXPECT_EQ(ScanFiles({path}, LinesFormat(), {Type::kText}, {{.memory = 41 * kMiB}}).rows.size(), 3U);
}

TEST(Edges, AsPeopleHaveThem) {
  for (const char* text : {
           "1 2\n30 4",
           "# SNAP\n# From\tTo\n1\t2\r\n\r\n# more\r\n30\t4\r\n",
           "% sym unweighted\n% 2 4 4\n1 2\t5 77\n30 4\t5 78\n",
           "%%MatrixMarket matrix coordinate real general\n%\n30 30 2\n1 2 0.5\n30 4 1e3\n",
           "\xEF\xBB\xBFSource,Target,Weight\r1,2,\"a,b\"\r,,\r30,4,3\" nail\r",
           "  1   2  \n 30 4 0,5\n",
           "1, 2\n30 , 4\n",
           "\"1\";\"2\";0,5\n\"30\";\"4\";1,5\n",
           "left|right\n1|2\n30|4\n",
           "My graph, exported today\n\nfrom,to\n1,2\n30,4\n",
           "Friends\nleft;right\n1;2\n30;4\n",
           "sep=;\nsource;target\n1;2\n30;4\n",
           ",a,b\n0,1,2\n1,30,4\n",
           "id,left,right\n1,1,2\n2,30,4\n",
           "#left,right\n1,2\n30,4\n",
           ",target,source\n0,2,1\n1,4,30\n",
           "1 2 {'a': 1, 'b': 2}\n30 4 {'a': 1, 'b': 2}\n",
       }) {
    EXPECT_EQ(Edges(text), "1|2 30|4 ") << text;
  }
}

TEST(Edges, TextIds) {
  EXPECT_EQ(Edges("ann bob\nbob 007\n"), "ann|bob bob|007 ");
  EXPECT_EQ(Edges("FROM\tTO\nAnn Lee\tBob\nBob\tCy Dee\n"), "Ann Lee|Bob Bob|Cy Dee ");
  EXPECT_EQ(Edges("Title\nsource,target\n\"Lee, \"\"A\"\"\",Bob Ray\n#tag,Cy\n# a note, here\n"),
            "Lee, \"A\"|Bob Ray #tag|Cy ");
  EXPECT_EQ(Edges("ann 1\n2 3\n"), "ann|1 2|3 ");
  EXPECT_EQ(Edges("ann bob 1,5\nbob cy [1,2]\n"), "ann|bob bob|cy ");
  EXPECT_EQ(Edges("#tag,ann\n#my tag,bob\nann,bob\n"), "#tag|ann #my tag|bob ann|bob ");
  EXPECT_EQ(Edges(",a,b\n0,ann,bob\n"), "ann|bob ");
  EXPECT_EQ(Edges("Graph, of us, today\nsource,target\nann,bob\n"), "ann|bob ");
  EXPECT_THAT(Edges("Graph, today\nsource,target\nann,bob\n"), HasSubstr("may be a title and a header"));
  EXPECT_EQ(Edges("Graph, today\nsource,target\nann,bob\n", {{.header = true}}), "ann|bob ");
}

TEST(Edges, OptionsSettleTheHeader) {
  EXPECT_EQ(Edges("a,b\nann,bob\n", {{.header = true}}), "ann|bob ");
  EXPECT_EQ(Edges("from,to\n1,2\n", {{.header = false}}), "from|to 1|2 ");
  EXPECT_THAT(Edges("My graph\nleft right\n1 2\n3 4\n"), HasSubstr("may be a title and a header; give --header"));
  EXPECT_EQ(Edges("My graph\nleft right\n1 2\n3 4\n", {{.header = true}}), "1|2 3|4 ");
}

TEST(Edges, ASymmetricMatrixStandsForBothDirections) {
  EXPECT_EQ(Edges("%%MatrixMarket matrix coordinate pattern symmetric\n2 2 1\n2 1\n", {.mirror_symmetric = true}),
            "2|1 1|2 ");
}

TEST(Edges, FaultsAreLocated) {
  EXPECT_THAT(Edges("1 2\n3\n4 5\n"), HasSubstr("byte 4 (line 2): the row \"3\" has 1 field, but an edge needs 2"));
  EXPECT_THAT(Edges("3\n1 2\n4 5\n"), HasSubstr("byte 0 (line 1): the row \"3\" has 1 field"));
  EXPECT_THAT(Edges("1,2\n3,\n4,5\n"), HasSubstr("byte 4 (line 2): the row \"3,\" has an empty id"));
  EXPECT_THAT(Edges("1,2,x\n3,4,\"two\n5,6 lines\"\n"), HasSubstr("byte 6 (line 2):"));
  EXPECT_THAT(Edges("%%MatrixMarket matrix array real general\n1 1\n1\n"), HasSubstr("coordinate form"));
  EXPECT_THAT(Edges("% bip unweighted\n1 1\n"), HasSubstr("bipartite"));
  EXPECT_EQ(Edges("1 2\n3\n4 5\n", {.on_error = OnError::kSkip}), "1|2 4|5 ");
}

}  // namespace
}  // namespace muster::testing
