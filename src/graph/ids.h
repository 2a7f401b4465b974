// Users' ids. A graph is worked on with the narrowest of three types that holds all of them, and the code that depends
// on the type is instantiated for each.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/array.h"

#define MUSTER_FOR_EACH_ID_TYPE(X) X(uint32_t) X(uint64_t) X(std::string_view)

namespace muster::graph {

template <class Id>
concept TextId = std::is_same_v<Id, std::string_view>;

// Added to signed ids, it makes unsigned ones in the same order.
inline constexpr uint64_t kSignBias = uint64_t{1} << 63;

struct Integer {
  uint64_t bits = 0;
  bool negative = false;
};

// An integer of 64 bits, written as it would be printed: "007", "+7" and "-0" are text.
inline std::optional<Integer> ParseInteger(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative) text.remove_prefix(1);
  if (text.empty() || (text.front() == '0' && (negative || text.size() > 1))) return std::nullopt;
  uint64_t value = 0;
  for (const char c : text) {
    const auto digit = static_cast<uint8_t>(c - '0');
    if (digit > 9 || __builtin_mul_overflow(value, 10, &value) || __builtin_add_overflow(value, digit, &value)) {
      return std::nullopt;
    }
  }
  if (negative && value > kSignBias) return std::nullopt;
  return Integer{negative ? 0 - value : value, negative};
}

// The key that sorts as the id does. Text has no NUL, so one can end it.
template <class Id>
void PutIdKey(Buffer& key, Id id) {
  if constexpr (TextId<Id>) {
    key.Append(id);
    key.Put('\0');
  } else {
    key.Put(BigEndian(id));
  }
}

template <class Id>
Id TakeIdKey(std::string_view& key) {
  if constexpr (TextId<Id>) {
    const Id id = key.substr(0, key.find('\0'));
    key.remove_prefix(id.size() + 1);
    return id;
  } else {
    const Id id = BigEndian(Load<Id>(key.data()));
    key.remove_prefix(sizeof id);
    return id;
  }
}

// Lists travel as the numbers themselves, or as keys of text.
template <class Id>
void EncodeIds(std::span<const Id> ids, Buffer& out) {
  if constexpr (TextId<Id>) {
    for (const Id id : ids) PutIdKey(out, id);
  } else {
    out.Append({reinterpret_cast<const char*>(ids.data()), ids.size_bytes()});
  }
}

// What an id takes up in an IdArray.
template <class Id>
size_t BytesOfId(Id id) {
  if constexpr (TextId<Id>) return sizeof id + id.size();
  return sizeof id;
}

// Ids side by side in memory, followed by padding. It owns their text.
template <class Id>
class IdArray {
 public:
  size_t size() const { return ids_.size(); }
  bool empty() const { return ids_.empty(); }
  size_t bytes() const { return ids_.bytes().size() + text_bytes_; }
  Id operator[](size_t i) const { return ids_[i]; }
  std::span<const Id> view() const { return {ids_.data(), ids_.size()}; }
  std::span<Id> span() { return {ids_.data(), ids_.size()}; }

  void Push(Id id) {
    if constexpr (TextId<Id>) {
      constexpr size_t kChunkBytes = 16384;
      if (text_.empty() || text_.back().size() + id.size() > text_.back().capacity()) {
        text_.emplace_back().Reserve(std::max(kChunkBytes, id.size()));
      }
      text_.back().Append(id);
      text_bytes_ += id.size();
      id = text_.back().view().substr(text_.back().size() - id.size());
    }
    ids_.Push(id);
  }

  void AppendEncoded(std::string_view encoded) {
    if constexpr (TextId<Id>) {
      while (!encoded.empty()) Push(TakeIdKey<Id>(encoded));
    } else {
      const size_t before = size();
      ids_.Resize(before + encoded.size() / sizeof(Id));
      CopyBytes(reinterpret_cast<char*>(ids_.data() + before), encoded.data(), encoded.size());
    }
  }

  void Truncate(size_t size) { ids_.Resize(size); }
  void Clear() {
    ids_.Clear();
    if constexpr (TextId<Id>) {
      text_.resize(std::min<size_t>(text_.size(), 1));
      if (!text_.empty()) text_.front().Clear();
      text_bytes_ = 0;
    }
  }

 private:
  Array<Id> ids_;
  std::vector<Buffer> text_;
  size_t text_bytes_ = 0;
};

// Sort ascending. SortIdPairs takes (second, first) pairs end to end, and orders them by first, then second.
void SortIds(std::span<uint32_t> ids);
void SortIds(std::span<uint64_t> ids);
void SortIds(std::span<std::string_view> ids);
void SortIdPairs(std::span<uint32_t> ids);
void SortIdPairs(std::span<uint64_t> ids);
void SortIdPairs(std::span<std::string_view> ids);

}  // namespace muster::graph
