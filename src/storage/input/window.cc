#include "storage/input/window.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "base/units.h"

namespace muster {
namespace {

// A record's bytes, its index and the values copied from it must all fit in the half of the budget that cannot spill.
constexpr uint64_t kRecordsPerWorkerBudget = 8;
constexpr uint64_t kSmallestLimitOfRank = 2 * kMiB;  // Shared among its threads.
constexpr uint64_t kSmallestLimit = 2 * Window::kDefaultChunkBytes;
constexpr size_t kCacheLine = 64;

}  // namespace

Window::Window(Cluster& cluster, Worker& worker, size_t chunk_bytes)
    : worker_(worker),
      reservation_(cluster.budget()),
      budget_per_limit_(kRecordsPerWorkerBudget * cluster.threads()),
      chunk_bytes_(chunk_bytes),
      limit_(std::clamp<uint64_t>(cluster.sizing().worker_bytes / kRecordsPerWorkerBudget,
                                  std::max(kSmallestLimitOfRank / cluster.threads(), kSmallestLimit), kLargestLimit)) {}

void Window::Attach(ByteStream& stream, std::string name, uint64_t offset) {
  if (bytes_.capacity() > kSmallestLimit) bytes_ = {};
  bytes_.Clear();
  Adopt(std::move(bytes_), std::move(name), offset);
  stream_ = &stream;
}

void Window::Adopt(Buffer bytes, std::string name, uint64_t offset) {
  bytes_ = std::move(bytes);
  reservation_.Resize(bytes_.capacity());
  stream_ = nullptr;
  name_ = std::move(name);
  front_ = 0;
  begin_ = offset;
}

Window::Slid Window::Slide(uint64_t keep_from, size_t least_limit) {
  MUSTER_CHECK(keep_from >= begin_ && keep_from <= end());
  if (stream_ == nullptr) return Slid::kEnded;
  const size_t kept = end() - keep_from;
  const size_t limit = std::max(limit_, least_limit);
  if (kept >= limit) return Slid::kFull;
  worker_.Poll();

  const size_t wanted = std::min(std::max(chunk_bytes_, kept), limit - kept);
  const size_t old_front = front_ + (keep_from - begin_);
  if (const size_t needed = kCacheLine + kept + wanted; needed > bytes_.capacity()) {
    bytes_.Reserve(needed + chunk_bytes_ / 4);
    reservation_.Resize(bytes_.capacity());
  }
  // The kernel copies fastest when an address and its file offset are aligned alike.
  front_ = (keep_from - reinterpret_cast<uintptr_t>(bytes_.data())) % kCacheLine;
  if (front_ != old_front) std::memmove(bytes_.data() + front_, bytes_.data() + old_front, kept);
  begin_ = keep_from;
  bytes_.Resize(front_ + kept);

  const size_t got = stream_->Read(bytes_.Extend(wanted), wanted);
  bytes_.Resize(front_ + kept + got);
  if (got < wanted) stream_ = nullptr;
  return got > 0 ? Slid::kMore : Slid::kEnded;
}

uint64_t Window::SkipByteOrderMark() {
  if (end() < kByteOrderMark.size()) Slide(0);
  const std::string_view head = From(0);
  if (head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF")) {
    Fail(0, "the text is UTF-16; convert it with iconv -f UTF-16 -t UTF-8 or, if it is data, give --encoding UTF-16");
  }
  return head.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
}

void Window::RefuseBinary(uint64_t offset, std::string_view text) const {
  if (const size_t nul = text.find('\0'); nul != std::string_view::npos) {
    Fail(offset + nul, "this is not a text file; if it is UTF-16, give --encoding UTF-16LE or UTF-16BE");
  }
}

void Window::Fail(uint64_t offset, std::string_view cause) const { throw InputError(name_, offset, cause); }

void Window::FailTooLarge(uint64_t offset, uint64_t size, uint64_t needed) const {
  if (needed >= kLargestLimit) {
    Fail(offset, fmt::format("the record here needs over {}, the limit for one record", FormatSize(kLargestLimit)));
  }
  Fail(offset, fmt::format("the record here is {}, more than the budget allows; use --memory {}", FormatSize(size),
                           FormatSizeOption((needed + 1) * budget_per_limit_)));
}

}  // namespace muster
