#include "columns/nested.h"

#include <algorithm>

#include "columns/packed_value.h"
#include "columns/row_codec.h"

namespace muster {
namespace {

constexpr char kNullItemTag = '\xFF';

const char* PastItem(Type type, const char* item) {
  const auto tag = static_cast<uint8_t>(*item++);
  if (static_cast<char>(tag) == kNullItemTag) return item;
  if (type == Type::kStruct) {
    for (const Type::Child& field : type.children()) item = PastItem(field.type, item);
    return item + 1;
  }
  if (IsNested(type)) {
    for (const Type of_items = type.item(); *item != 0;) item = PastItem(of_items, item);
    return item + 1;
  }
  switch (CellOf(type)) {
    case Cell::kText: return item + std::strlen(item) + 1;
    case Cell::kDouble: return item + sizeof(double);
    default: return item + (tag < packing::kValueTag ? 0x7F - tag : tag - packing::kValueTag);
  }
}

}  // namespace

void AppendNullItem(Buffer& cell) { cell.Put(kNullItemTag); }
void BeginNestedItem(Buffer& cell) { cell.Put(packing::kValueTag); }

void AppendItem(Buffer& cell, Type type, const Scalar& item) {
  if (item.is_null()) return AppendNullItem(cell);
  const Cell kind = CellOf(type);
  const auto is_special = [](char c) { return static_cast<uint8_t>(c) <= packing::kEscape; };
  if (IsNested(type) || (kind == Cell::kText && std::ranges::none_of(item.as<Text>(), is_special))) {
    BeginNestedItem(cell);
    cell.Append(item.as<Text>());
    return EndNestedItem(cell);
  }
  char* to = cell.Extend(kind == Cell::kText ? 2 * item.as<Text>().size() + 2 : 1 + sizeof(Huge));
  switch (kind) {
    case Cell::kInt: to = packing::PackInt(to, item.as<Int>(), 0); break;
    case Cell::kHuge: to = packing::PackHuge(to, item.as<Huge>(), 0); break;
    case Cell::kDouble: to = packing::PackWord(to, packing::kValueTag, OrderedBits(item.as<double>()), 8, 0); break;
    case Cell::kText: to = packing::PackAnyText(to, item.as<Text>(), 0);
  }
  cell.Resize(to - cell.data());
}

void Items::Skip() {
  rest_.remove_prefix(PastItem(type(), rest_.data()) - rest_.data());
  place_ += repeats_ ? 0 : 1;
}

Scalar Items::Next() {
  const Type of_item = type();
  const char* const body = rest_.data() + 1;
  const auto tag = static_cast<uint8_t>(rest_.front());
  Skip();
  if (static_cast<char>(tag) == kNullItemTag) return {};
  const Cell kind = CellOf(of_item);
  if (kind == Cell::kDouble) return Scalar::Of(FromOrderedBits(BigEndian(Load<uint64_t>(body))));
  if (kind == Cell::kText) {
    Text text(body, rest_.data() - 1);
    if (!IsNested(of_item)) packing::UnpackText(body, 0, arena_, text);
    return Scalar::Of(text);
  }
  Huge number = 0;
  packing::UnpackHuge(body, tag, 0, number);
  return kind == Cell::kHuge ? Scalar::Of(number) : Scalar::Of(static_cast<Int>(number));
}

Int Items::Count() {
  Int count = 0;
  for (; !done(); Skip()) ++count;
  return count;
}

Scalar Items::At(Int place) {
  if (place < 0) place += Items(*this).Count() + 1;
  for (; place > 1 && !done(); --place) Skip();
  return place == 1 && !done() ? Next() : Scalar();
}

}  // namespace muster
