#include "ops/join_index.h"

namespace muster {

bool JoinIndex::TryAdd(std::string_view block) {
  if (const size_t needed = values_.size() + block.size(); needed > values_.capacity()) {
    const size_t capacity = needed / 4 * 5 + 4;
    if (capacity > UINT32_MAX / 2 || !reservation_.TryResize(capacity)) return false;
    values_.Reserve(capacity);
  }
  entries_.Clear();
  for (const Row row : Rows(block)) {
    values_.Put(kNoRow);
    values_.Put(static_cast<uint32_t>(row.value().size()));
    AppendRow(entries_, row.key(), BytesOf(static_cast<Link>(values_.size())));
    values_.Append(row.value());
  }
  return table_.Add(entries_.view()).empty();
}

void JoinIndex::FoldAll(std::span<const Fold> folds) const {
  for (const Fold fold : folds) {
    const auto link = Load<Link>(fold.value);
    Store(values_.data() + link - kEntryHeaderBytes, Load<Link>(fold.state));
    Store(fold.state, link);
  }
}

void JoinIndex::FindAll(std::string_view block, Array<Link>& links) const {
  links.Clear();
  table_.FindAll(block, [&](std::span<const char* const> values) {
    for (const char* value : values) links.Push(value == nullptr ? kNoRow : Load<Link>(value));
  });
}

}  // namespace muster
