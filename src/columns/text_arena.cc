#include "columns/text_arena.h"

#include <algorithm>

#include "base/units.h"

namespace muster {
namespace {

constexpr size_t kLargestBlock = 64 * kKiB;

}  // namespace

// Blocks start small, since a table may have thousands of columns.
void TextArena::AddBlock(size_t at_least) {
  RequireRoomFor(at_least);
  const size_t capacity = std::max(at_least, std::clamp<size_t>(2 * last_.capacity(), 128, kLargestBlock));
  full_bytes_ += last_.size();
  if (!last_.empty()) full_.push_back(std::move(last_));
  last_ = {};
  last_.Reserve(capacity);
}

void TextArena::Clear() {
  full_.clear();
  full_bytes_ = 0;
  last_.Clear();
  if (last_.capacity() > 4 * kLargestBlock) last_ = {};
  if (building_.capacity() > 4 * kLargestBlock) building_ = {};
}

}  // namespace muster
