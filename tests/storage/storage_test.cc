#include <filesystem>

#include <gmock/gmock.h>

#include "storage/input/decompress.h"
#include "storage/input/input_list.h"
#include "storage/output/output_file.h"
#include "support/files.h"
#include "support/layouts.h"

namespace muster::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

// The contents, or the failure.
std::string Decompressed(std::string_view stored) {
  const TempDir dir;
  std::string contents;
  const Outcome outcome = TryOn({}, [&](Runtime runtime) {
    Worker& worker = runtime.cluster.worker(0);
    InputFile file(worker, dir.Write("data", stored), stored.size());
    const auto stream = Decompress(file, worker.recorder(), runtime.cluster.budget());
    std::string piece(1000, '\0');
    while (const size_t got = stream->Read(piece.data(), piece.size())) contents.append(piece, 0, got);
  });
  return outcome.failure.empty() ? contents : outcome.failure;
}

TEST(Decompress, JoinsMembersAndRefusesEveryTruncation) {
  for (const auto compress : {Gzip, Zstd}) {
    const std::string second = compress("0\n3\n");
    const std::string stored = compress("v\n1\n2") + second;
    EXPECT_EQ(Decompressed(stored), "v\n1\n20\n3\n");
    for (size_t cut = 1; cut < second.size(); ++cut) {
      EXPECT_THAT(Decompressed(stored.substr(0, stored.size() - cut)), HasSubstr("cut short")) << cut;
    }
    for (const std::string extra : {"\n", "trailing rubbish"}) {
      EXPECT_THAT(Decompressed(stored + extra), HasSubstr("head -c " + std::to_string(stored.size())));
    }
  }
}

TEST(Decompress, ReadsManyMembersAcrossRefills) {
  EXPECT_EQ(Decompressed(Repeat(Gzip("abc"), 30'000) + std::string(512, '\0')), Repeat("abc", 30'000));
}

TEST(Decompress, ChecksTheGzipChecksum) {
  std::string stored = Gzip("some text");
  stored[stored.size() - 6] ^= 1;
  EXPECT_THAT(Decompressed(stored), HasSubstr("checksum"));
}

// Each input as "NAME@RANKS", or the failure. Rank r is given patterns[r].
std::string Listed(const std::vector<std::vector<std::string>>& patterns, bool local_inputs) {
  std::string listed;
  const Outcome outcome = TryOn({.ranks = static_cast<int>(patterns.size())}, [&](Runtime runtime) {
    for (const Input& input : ListInputs(runtime.cluster, patterns[runtime.cluster.rank()], local_inputs)) {
      if (runtime.cluster.rank() != 0) continue;
      listed += std::filesystem::path(input.path).filename().string() + "@";
      for (const int rank : input.ranks) listed += std::to_string(rank);
      listed += ' ';
    }
  });
  return outcome.failure.empty() ? listed : outcome.failure;
}

TEST(ListInputs, ExpandsFoldersAndGlobsInOrder) {
  const TempDir dir;
  for (const char* name : {"d/b", "d/a", "d/sub/c", "d/.hidden", "x2", "x1", "[odd]"}) dir.Write(name, "1");
  const std::vector<std::string> patterns = {dir / "x*", dir / "d", "-", dir / "[odd]"};
  EXPECT_EQ(Listed({patterns, patterns}, false), "x1@ x2@ a@ b@ c@ -@0 [odd]@ ");
  EXPECT_THAT(Listed({{dir / "x1", dir / "absent"}}, false), HasSubstr("absent: No such file"));
  EXPECT_THAT(Listed({{dir / "y*"}}, false), HasSubstr("there are no files in"));
}

TEST(ListInputs, LocalPiecesAreKnownByNameAndMustBeAlike) {
  const TempDir dir;
  for (const char* name : {"0/a", "0/both", "1/both", "1/c", "2/both", "2/c"}) dir.Write(name, "1");
  const std::vector<std::vector<std::string>> folders = {{dir / "0"}, {dir / "1"}, {dir / "2"}};
  EXPECT_EQ(Listed(folders, true), "a@0 both@ c@12 ");
  EXPECT_THAT(Listed(folders, false), HasSubstr("use --local-inputs"));
  dir.Write("2/c", "22");
  EXPECT_THAT(Listed(folders, true), HasSubstr("c has 1 bytes on rank 1 but 2 on rank 2"));
  dir.Write("2/c", "2");
  EXPECT_THAT(Listed(folders, true), HasSubstr("c holds other bytes on rank 2 than on rank 1"));
  EXPECT_THAT(Listed({{dir / "1"}, {dir / "2"}}, false),
              HasSubstr("c holds other bytes on rank 1 than on rank 0; if each"));
}

TEST(OutputFile, AppearsWholeOrNotAtAll) {
  const TempDir dir;
  const std::string path = dir.Write("result", "old");
  RunOn({}, [&](Runtime runtime) {
    Worker& worker = runtime.cluster.worker(0);
    OutputFile(path).Write(worker, Repeat("abandoned", 100'000));
    EXPECT_THAT(NamesIn(dir.path()), ElementsAre("result"));

    std::filesystem::create_symlink(path, dir / "link");
    OutputFile file(dir / "link");
    file.Write(worker, "new");
    file.Close(worker);
    EXPECT_EQ(ReadFile(path), "old");
    file.Publish();
  });
  EXPECT_EQ(ReadFile(path), "new");
  EXPECT_THAT(NamesIn(dir.path()), ElementsAre("link", "result"));
}

}  // namespace
}  // namespace muster::testing
