#include "storage/descriptor.h"

#include <fcntl.h>
#include <poll.h>

#include <cerrno>
#include <climits>
#include <filesystem>

#include "base/error.h"
#include "base/units.h"

namespace muster {

bool WriteAll(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    if (const ssize_t count = write(fd, bytes.data(), bytes.size()); count >= 0) {
      bytes.remove_prefix(count);
    } else if (errno == EAGAIN) {
      pollfd writable{.fd = fd, .events = POLLOUT};
      poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

void SyncToDisk(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  // EINVAL is a file system's way of saying that it has no need.
  if (file.valid() ? fsync(file.get()) != 0 && errno != EINVAL : errno != ENOENT)
    throw SystemError("cannot write", path);
}

std::optional<int> DescriptorNamedBy(const std::string& path) {
  namespace fs = std::filesystem;
  constexpr int kMostLinks = 40;  // As in the kernel.
  std::error_code error;
  fs::path at = fs::absolute(path, error);
  // Only the folder is resolved at each step: the last link, in /proc, leads on to the file behind the descriptor.
  for (int links = 0; !error && links < kMostLinks; ++links) {
    const fs::path folder = fs::canonical(at.parent_path(), error);
    if (error) break;
    if (folder.filename() == "fd" &&
        (folder == fs::canonical("/proc/self/fd", error) || folder == fs::canonical("/proc/thread-self/fd", error))) {
      const std::optional<uint64_t> number = ParseCount(at.filename().native());
      return number && *number <= INT_MAX ? std::optional(static_cast<int>(*number)) : std::nullopt;
    }
    at = folder / fs::read_symlink(folder / at.filename(), error);
  }
  return std::nullopt;
}

}  // namespace muster
