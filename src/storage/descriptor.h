#pragma once

#include <unistd.h>

#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace muster {

// Owns a file descriptor, or -1.
class Descriptor {
 public:
  explicit Descriptor(int fd = -1) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(other.Release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor() {
    if (valid()) close(fd_);
  }

  int get() const { return fd_; }
  bool valid() const { return fd_ >= 0; }
  int Release() { return std::exchange(fd_, -1); }

 private:
  int fd_;
};

// Waits for room even if the descriptor is non-blocking, as another process that shares it may have made it. On
// failure, errno says why.
bool WriteAll(int fd, std::string_view bytes);

// Waits until a file, or the names in a folder, are on the disk. One that is gone is no fault. Throws Error.
void SyncToDisk(const std::string& path);

// The descriptor of this process that a path such as /dev/stdout or /dev/fd/3 stands for, through any links.
std::optional<int> DescriptorNamedBy(const std::string& path);

}  // namespace muster
