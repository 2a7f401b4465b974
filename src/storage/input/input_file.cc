#include "storage/input/input_file.h"

#include <fcntl.h>
#include <poll.h>

#include <algorithm>
#include <cerrno>
#include <thread>

#include <fmt/core.h>

namespace muster {
namespace {

constexpr size_t kHeadBytes = 6;
constexpr int kPipePatienceMs = 50;

// Without O_NONBLOCK, opening a named pipe would wait for its writer, deaf to cancellation. With it, opening a file
// that is under a lease, as a file server takes them, only asks the holder to give way.
int OpenForReading(Worker& worker, const std::string& path) {
  while (true) {
    const int fd = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd >= 0 || errno != EWOULDBLOCK) return fd;
    worker.Poll();
    const PhaseScope phase(worker.recorder(), Phase::kWait);
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

}  // namespace

std::string DisplayName(const std::string& path) { return path == kStandardInput ? "standard input" : path; }

InputFile::InputFile(Worker& worker, const std::string& path, uint64_t size, PeekedPipe* peeked)
    : worker_(worker), name_(DisplayName(path)), size_(size), peeked_(peeked) {
  const int open_already = path == kStandardInput ? STDIN_FILENO : peeked ? peeked->descriptor.get() : -1;
  descriptor_ = Descriptor(open_already >= 0 ? dup(open_already) : OpenForReading(worker, path));
  if (!descriptor_.valid()) throw SystemError("cannot open", name_);
  // A pipe holds 64 KiB by default, which makes its two ends take turns.
  if (!seekable()) fcntl(descriptor_.get(), F_SETPIPE_SZ, 1 << 20);
  if (peeked != nullptr) {
    peeked->descriptor = Descriptor(dup(descriptor_.get()));
    head_ = peeked->bytes;
  }
}

std::string_view InputFile::Head() {
  std::string head(kHeadBytes, '\0');
  head.resize(Read(head.data(), head.size()));
  position_ = 0;
  if (head.size() > head_.size()) head_ = std::move(head);
  return std::string_view(head_).substr(0, kHeadBytes);
}

size_t InputFile::Read(char* out, size_t size) { return ReadUntil(out, size, Recorder::Clock::time_point::max()); }

std::string_view InputFile::ReadAt(uint64_t offset, uint64_t size, Buffer& out) {
  const PhaseScope phase(worker_.recorder(), Phase::kRead);
  out.Clear();
  out.Resize(std::min(size, size_ - std::min(offset, size_)));
  ReadFile(out.data(), out.size(), offset);
  return out.view();
}

size_t InputFile::ReadSome(char* out, size_t size) {
  return ReadUntil(out, size, Recorder::Clock::now() + std::chrono::milliseconds(kPipePatienceMs));
}

size_t InputFile::ReadUntil(char* out, size_t size, Recorder::Clock::time_point deadline) {
  ended_ = false;
  const PhaseScope phase(worker_.recorder(), Phase::kRead);
  size_t got = 0;
  if (seekable()) {
    got = ReadFile(out, std::min<uint64_t>(size, size_ - position_), position_);
    ended_ = got < size;
  } else {
    const size_t again = position_ < head_.size() ? head_.copy(out, size, position_) : 0;
    got = again + ReadPipe(out + again, size - again, deadline);
    if (keeping_) peeked_->bytes.append(out + again, got - again);
  }
  position_ += got;
  return got;
}

size_t InputFile::ReadFile(char* out, size_t size, uint64_t offset) {
  for (size_t got = 0; got < size;) {
    const ssize_t count = pread(descriptor_.get(), out + got, size - got, static_cast<off_t>(offset + got));
    if (count > 0) {
      got += count;
    } else if (count == 0) {
      throw InputError(name_, offset + got, fmt::format("the file ends here, but had {} bytes at the start", size_));
    } else if (errno != EINTR) {
      throw SystemError(fmt::format("cannot read byte {} of", offset + got), name_);
    }
  }
  return size;
}

size_t InputFile::ReadPipe(char* out, size_t size, Recorder::Clock::time_point deadline) {
  size_t got = 0;
  while (got < size) {
    pollfd readable{.fd = descriptor_.get(), .events = POLLIN};
    if (poll(&readable, 1, 0) <= 0) {
      worker_.Poll();
      if (Recorder::Clock::now() >= deadline) break;
      const PhaseScope phase(worker_.recorder(), Phase::kWait);
      poll(&readable, 1, kPipePatienceMs);
      continue;
    }
    const ssize_t count = read(descriptor_.get(), out + got, size - got);
    ended_ = count == 0;
    if (ended_) break;
    if (count > 0) {
      got += count;
    } else if (errno != EINTR && errno != EAGAIN) {
      throw SystemError("cannot read", name_);
    }
  }
  return got;
}

}  // namespace muster
