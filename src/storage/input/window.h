#pragma once

#include <string>

#include "base/budget.h"
#include "cluster/cluster.h"
#include "storage/input/byte_stream.h"

namespace muster {

// The part of an input that a reader can see. It slides forward in chunks that fit the processor's cache, and grows
// only when one record needs it to. All offsets count from the start of the input. Buffer::kPadding bytes past end()
// may be read, and hold anything.
class Window {
 public:
  enum class Slid : uint8_t { kMore, kEnded, kFull };

  // No record is ever longer, whatever the budget.
  static constexpr size_t kLargestLimit = size_t{1} << 30;
  static constexpr size_t kDefaultChunkBytes = size_t{128} << 10;

  Window(Cluster& cluster, Worker& worker, size_t chunk_bytes = kDefaultChunkBytes);

  // Starts afresh on `stream`, whose next byte is at `offset`.
  void Attach(ByteStream& stream, std::string name, uint64_t offset);

  // Starts afresh on an input that ends with `bytes`, which are at `offset`.
  void Adopt(Buffer bytes, std::string name, uint64_t offset);

  // Forgets the bytes before `keep_from`, and reads on: a chunk, or as much again as is kept. Pointers into the window
  // are invalid afterwards. kFull means that limit() bytes, or `least_limit` if that is more, are kept already.
  Slid Slide(uint64_t keep_from, size_t least_limit = 0);

  // At the start of an input: where its text begins. UTF-16 is refused.
  uint64_t SkipByteOrderMark();

  uint64_t begin() const { return begin_; }
  uint64_t end() const { return begin_ + (bytes_.size() - front_); }
  bool reaches_end_of_input() const { return stream_ == nullptr; }
  const char* At(uint64_t offset) const { return bytes_.data() + front_ + (offset - begin_); }
  std::string_view From(uint64_t offset) const { return {At(offset), static_cast<size_t>(end() - offset)}; }

  // The longest record that the budget allows.
  size_t limit() const { return limit_; }
  const std::string& name() const { return name_; }

  // Fails if `text`, which is at `offset`, has a NUL.
  void RefuseBinary(uint64_t offset, std::string_view text) const;

  [[noreturn]] void Fail(uint64_t offset, std::string_view cause) const;

  // Refuses the record at `offset`, which is `size` bytes long and would need a limit() of `needed`.
  [[noreturn]] void FailTooLarge(uint64_t offset, uint64_t size, uint64_t needed) const;

 private:
  Worker& worker_;
  Reservation reservation_;
  const uint64_t budget_per_limit_;
  const size_t chunk_bytes_;
  const size_t limit_;
  ByteStream* stream_ = nullptr;
  std::string name_;
  Buffer bytes_;
  size_t front_ = 0;  // Where begin() is in bytes_.
  uint64_t begin_ = 0;
};

}  // namespace muster
