#include "base/buffer.h"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <new>

#if MUSTER_ADDRESS_SANITIZER
#include <sanitizer/common_interface_defs.h>
#endif

namespace muster {
namespace {

constexpr size_t kMappedFrom = kSanitized ? SIZE_MAX : size_t{256} << 10;  // The sanitizers cannot follow mremap.
constexpr size_t kHugePage = size_t{2} << 20;

std::atomic<bool> huge_pages_allowed = false;

char* Map(char* old_data, size_t old_bytes, size_t bytes) {
  void* data = old_data == nullptr ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                                   : mremap(old_data, old_bytes, bytes, MREMAP_MAYMOVE);
  if (data == MAP_FAILED) throw std::bad_alloc();
  if (bytes % kHugePage == 0) madvise(data, bytes, MADV_HUGEPAGE);
  return static_cast<char*>(data);
}

}  // namespace

Buffer::~Buffer() {
  if (capacity_ >= kMappedFrom) {
    munmap(data_, capacity_ + kPadding);
  } else if (capacity_ > 0) {
    std::free(data_);
  }
}

void Buffer::MoveEndOfUsableBytes([[maybe_unused]] size_t from, [[maybe_unused]] size_t to) const {
#if MUSTER_ADDRESS_SANITIZER
  if (capacity_ == 0) return;
  const char* const padded = data_ + kPadding;
  __sanitizer_annotate_contiguous_container(data_, padded + capacity_, padded + from, padded + to);
#endif
}

void Buffer::AllowHugePages(bool allowed) { huge_pages_allowed = allowed; }

void Buffer::Reserve(size_t capacity) {
  if (capacity <= capacity_) return;
  if (capacity >= kHugePage / 2 && huge_pages_allowed) {
    capacity = (capacity + kPadding + kHugePage - 1) / kHugePage * kHugePage - kPadding;
  }
  char* const owned = capacity_ > 0 ? data_ : nullptr;
  if (capacity < kMappedFrom) {
    void* data = std::realloc(owned, capacity + kPadding);
    if (data == nullptr) throw std::bad_alloc();
    data_ = static_cast<char*>(data);
  } else if (capacity_ >= kMappedFrom) {
    data_ = Map(data_, capacity_ + kPadding, capacity + kPadding);
  } else {
    char* data = Map(nullptr, 0, capacity + kPadding);
    CopyBytes(data, data_, size_);
    std::free(owned);
    data_ = data;
  }
  capacity_ = capacity;
  MoveEndOfUsableBytes(capacity_, size_);
}

size_t Buffer::Forget(size_t bytes) {
  bytes = capacity_ >= kMappedFrom ? bytes / kHugePage * kHugePage : 0;
  return bytes > 0 && madvise(data_, bytes, MADV_DONTNEED) == 0 ? bytes : 0;
}

void Buffer::Grow(size_t at_least) { Reserve(std::max({at_least, capacity_ + capacity_ / 2, size_t{64}})); }

}  // namespace muster
