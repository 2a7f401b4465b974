// Files as people save them, where the program's options or the file's size matter. queries/ has the rest.
#include <gmock/gmock.h>

#include "support/in_folder.h"

namespace muster::testing {
namespace {

using ::testing::HasSubstr;

using SavedFiles = ShellInFolder;

TEST_F(SavedFiles, ALongZstdWindowIsReadUnderTheBudgetThatItsRefusalNames) {
  const std::string sum = "muster sql \"SELECT sum(v) AS s FROM '*.zst'\" --quiet --threads 4 --memory ";
  const Finished refused =
      Sh("for f in a b c; do (echo v; seq 1000) | zstd -q --long=31 >$f.csv.zst; done; " + sum + "1G");
  const size_t advice = refused.err.find("use --memory ");
  ASSERT_NE(advice, std::string::npos) << refused.err;
  EXPECT_EQ(refused.err.substr(advice), "use --memory 2731M\n");
  EXPECT_EQ(Sh(sum + "2731M").out, "s\n1501500\n");
  EXPECT_EQ(Sh("muster sql \"SELECT sum(v) AS s FROM '-'\" --memory 2731M < <(cat a.csv.zst)").out, "s\n500500\n");
}

TEST_F(SavedFiles, EveryJobOnTextTakesAnEncodingEvenCompressedOrPiped) {
  dir_.Write("e.csv", "from,to\nZoë,Åsa\nÅsa,Bo\nBo,Zoë\n");
  const std::string expected = Sh("muster friends e.csv").out;
  EXPECT_THAT(expected, HasSubstr("[Bo, Zoë]: Åsa\n"));
  EXPECT_THAT(Sh("iconv -t UTF-16 -f UTF-8 e.csv >wide.csv; muster friends wide.csv").err,
              HasSubstr("--encoding UTF-16"));
  EXPECT_EQ(Sh("gzip <wide.csv | muster friends - --encoding UTF-16").out, expected);
  EXPECT_EQ(Sh("muster sql \"SELECT max(\\\"to\\\") AS m FROM 'wide.csv'\" --encoding utf-16").out, "m\nÅsa\n");
}

TEST_F(SavedFiles, APreambleMayRunToHundredsOfLines) {
  const Finished run = Sh(R"((seq -f 'setting %g,on' 400; echo; echo time,x,y; seq -f '%g,2,3' 30) >a.csv
                             (seq -f '# note %g' 3000; echo time,x,y; seq -f '%g,2,3' 30) >b.csv
                             muster sql "SELECT count(*) AS n, sum(y) AS s FROM '*.csv'" --quiet)");
  EXPECT_EQ(run.out, "n,s\n60,180\n");
  EXPECT_THAT(Lines(run.err), ::testing::ElementsAre(HasSubstr("a.csv: passed 400 rows")));
}

TEST_F(SavedFiles, AWarningAboutALateRowComesOnceFromAnyRankAndAfterAnyPasses) {
  REQUIRE_MPI();
  Sh(R"((printf 'id\ttitle\tn\n'; seq -f $'%g\tplain\t1' 100000; printf '1\t"Giant\t1\n2\t12"\t0.5\n') >f.tsv)");
  const Finished run = Sh(Launcher(3) + "muster sql \"SELECT sum(n) AS s FROM 'f.tsv'\" --split-size 50K --quiet");
  EXPECT_EQ(run.out, "s\n100000.5\n");
  EXPECT_THAT(Lines(run.err), ::testing::ElementsAre(HasSubstr("each line could be a row; give")));
}

TEST_F(SavedFiles, EmptyTextFarIntoAFileIsTextUnlessNumbersFollow) {
  Sh(R"((echo i,s,n; seq -f '%g,"",""' 50000; echo '0,"",7') >f.csv)");
  EXPECT_EQ(Sh("muster sql \"SELECT count(s) AS texts, count(n) AS numbers, sum(n) AS total FROM 'f.csv'\"").out,
            "texts,numbers,total\n50001,1,7\n");
}

TEST_F(SavedFiles, AFileUnlikeTheManyWrappersBeforeItIsNotPassedInSilence) {
  Sh(R"(for i in $(seq 100 199); do echo '{"title":"a","people":[{"name":"P"}]}' >$i.json; done; echo '{"title":"z"}' >z.json)");
  const std::string count = "muster sql \"SELECT count(*) AS n FROM '*.json'\" ";
  EXPECT_THAT(Sh(count).err, HasSubstr("if each file is one record, give --records ."));
  EXPECT_EQ(Sh(count + "--records .").out, "n\n101\n");
}

TEST_F(SavedFiles, FriendsReadsWholeNumbersWithAPointAndWarnsOfIdsThatItDoubts) {
  EXPECT_THAT(Sh("printf '1,2.0\\n2,3.0\\n3,1.0\\n' | muster friends - --count").out,
              ::testing::AllOf(HasSubstr("nodes 3\n"), HasSubstr("triangles 1\n")));
  EXPECT_THAT(Sh("printf '1,2\\n2,3E+00\\n3,1\\n' | muster friends - --quiet").err, HasSubstr("most ids are integers"));
  dir_.Write("tags", "#rust ann\nann bob\n#rust bob\n");
  EXPECT_THAT(Sh("muster friends tags --quiet").err,
              HasSubstr("taken for a comment (2 rows in all); give --comment ''"));
  EXPECT_THAT(Sh("muster friends tags --comment '' --count").out, HasSubstr("triangles 1\n"));
  EXPECT_EQ(Sh("muster friends tags --comment '#%' --quiet").err, "");
}

}  // namespace
}  // namespace muster::testing
