#pragma once

#include <string>

#include "cluster/deal.h"
#include "cluster/worker.h"
#include "storage/descriptor.h"
#include "storage/input/byte_stream.h"

namespace muster {

inline constexpr std::string_view kStandardInput = "-";

// A pipe that has been looked into: it is held open, with the bytes that were taken from it.
struct PeekedPipe {
  Descriptor descriptor;
  std::string bytes;
  Recorder::Clock::time_point opened = Recorder::Clock::now();
};

// The stored bytes of a file, a pipe or standard input, for one worker.
//
// Files are read with pread, not mapped. Mapping saves JSON about an eighth of its time from the page cache, but it is
// slower on network file systems, a file that shrinks gives SIGBUS, and bytes could change under a reader's index.
class InputFile final : public ByteStream {
 public:
  // `size` is what listing found, or kEndOfInput for a pipe. Bytes that are appended later are not read.
  // What `peeked` holds is read first.
  InputFile(Worker& worker, const std::string& path, uint64_t size, PeekedPipe* peeked = nullptr);

  // Adds all that is taken from a pipe to `peeked`.
  void KeepWhatIsRead() { keeping_ = true; }

  size_t Read(char* out, size_t size) override;

  // For a live source: like Read, but returns what there is once a pipe has been slow for a moment, even nothing.
  size_t ReadSome(char* out, size_t size);

  // Whether the last read met the end. A file that is read as a pipe may still grow.
  bool ended() const { return ended_; }

  // The first few bytes, which Read still returns. Call it before Read.
  std::string_view Head();

  // For a file that is seekable: replaces `out` by up to `size` bytes from `offset`, without moving.
  std::string_view ReadAt(uint64_t offset, uint64_t size, Buffer& out);

  uint64_t size() const { return size_; }
  bool seekable() const { return size_ != kEndOfInput; }
  void Seek(uint64_t offset) { position_ = offset; }
  uint64_t position() const { return position_; }
  const std::string& name() const { return name_; }
  Recorder::Clock::time_point opened() const { return peeked_ != nullptr ? peeked_->opened : opened_; }

 private:
  size_t ReadUntil(char* out, size_t size, Recorder::Clock::time_point deadline);
  size_t ReadFile(char* out, size_t size, uint64_t offset);
  size_t ReadPipe(char* out, size_t size, Recorder::Clock::time_point deadline);

  Worker& worker_;
  const Recorder::Clock::time_point opened_ = Recorder::Clock::now();
  const std::string name_;
  const uint64_t size_;
  Descriptor descriptor_;
  uint64_t position_ = 0;
  std::string head_;
  PeekedPipe* const peeked_;
  bool keeping_ = false;
  bool ended_ = false;
};

// How messages name an input.
std::string DisplayName(const std::string& path);

}  // namespace muster
