// What reaches the disk before a rename, as seen by standing in for the C library's calls.
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <functional>

#include <gmock/gmock.h>

#include "base/units.h"
#include "storage/output/output_file.h"
#include "support/files.h"
#include "support/layouts.h"

namespace muster::testing {
namespace {

// Returns the errno to fail with, or 0.
std::function<int(int fd)> on_fsync;
uint64_t bytes_sent_early = 0;

}  // namespace
}  // namespace muster::testing

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" int fsync(int fd) {
  if (!muster::testing::on_fsync) return static_cast<int>(syscall(SYS_fsync, fd));
  errno = muster::testing::on_fsync(fd);
  return errno == 0 ? 0 : -1;
}

extern "C" int sync_file_range(int /*fd*/, off64_t /*offset*/, off64_t count, unsigned int /*flags*/) {
  if (muster::testing::on_fsync) muster::testing::bytes_sent_early += count;
  return 0;
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

namespace muster::testing {
namespace {

class Syncing : public ::testing::Test {
 protected:
  Syncing() {
    bytes_sent_early = 0;
    on_fsync = [this](int fd) {
      struct stat status{};
      fstat(fd, &status);
      synced_.emplace_back(status.st_size, ReadFile(path_));
      return errno_of_sync_;
    };
  }
  ~Syncing() override { on_fsync = nullptr; }

  // Returns the failure.
  std::string Write(const std::string& path, size_t mib, bool so_far = false) {
    return TryOn({},
                 [&](Runtime runtime) {
                   Worker& worker = runtime.cluster.worker(0);
                   OutputFile file(path);
                   for (size_t i = 0; i < mib; ++i) file.Write(worker, std::string(kMiB, 'x'));
                   file.Write(worker, "end");
                   if (so_far) return file.PublishSoFar(worker);
                   file.Close(worker);
                   file.Publish();
                 })
        .failure;
  }

  const TempDir dir_;
  const std::string path_ = dir_.Write("result", "old");
  std::vector<std::pair<uint64_t, std::string>> synced_;  // The new file's size, and what the path held then.
  int errno_of_sync_ = 0;
};

TEST_F(Syncing, AFileIsWholeOnTheDiskBeforeItReplacesAnother) {
  EXPECT_EQ(Write(dir_ / "new", 9), "");
  EXPECT_EQ(synced_.size() + bytes_sent_early, 0U);
  EXPECT_EQ(Write(path_, 9), "");
  EXPECT_THAT(synced_, ::testing::ElementsAre(std::pair(9 * kMiB + 3, "old")));
  EXPECT_GE(bytes_sent_early, 8 * kMiB);
}

TEST_F(Syncing, SoIsTheFirstStepOfOneThatGrows) {
  EXPECT_EQ(Write(path_, 0, true), "");
  EXPECT_THAT(synced_, ::testing::ElementsAre(std::pair(3U, "old")));
}

TEST_F(Syncing, ADiskErrorKeepsTheOldFileButALackOfSupportIsNone) {
  errno_of_sync_ = EIO;
  EXPECT_THAT(Write(path_, 0), ::testing::HasSubstr("Input/output error"));
  EXPECT_EQ(ReadFile(path_), "old");
  errno_of_sync_ = EINVAL;
  EXPECT_EQ(Write(path_, 0), "");
  EXPECT_EQ(ReadFile(path_), "end");
}

}  // namespace
}  // namespace muster::testing
