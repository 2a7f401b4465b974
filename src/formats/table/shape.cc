#include "formats/table/shape.h"

#include "base/error.h"

namespace muster {

bool Shape::Narrow(Readings fitting) {
  const bool was_blank = readings.blank();
  const Reading before = reading();
  readings.Narrow(fitting);
  if (fitting.blank()) return false;
  has_amounts |= fitting.Has(Reading::kAmount);
  has_iso_times |= fitting.Has(Reading::kTimestamp);
  has_local_times |= fitting.Has(Reading::kLocalTime);
  if (fitting.Has(Reading::kDouble) || fitting.Has(Reading::kCommaDouble) || fitting.Has(Reading::kGroupedDouble)) {
    numbers = numbers.value_or(fitting);
    numbers->Narrow(fitting);
  }
  return reading() >= Reading::kText && (reading() != before || was_blank);
}

std::string Shape::Path() const {
  if (parent == nullptr) return "json";
  if (parent->items == this) return parent->Path() + "[]";
  return parent->parent == nullptr ? name : parent->Path() + "." + name;
}

std::vector<std::string> Shape::SeenMembers() const {
  std::vector<std::string> names;
  for (const Shape* member : members) {
    if (member->seen()) names.push_back(member->name);
  }
  return names;
}

std::vector<const Shape*> Shape::Descendants() const {
  std::vector<const Shape*> children(members.begin(), members.end());
  if (items != nullptr) children.push_back(items);
  std::vector<const Shape*> all;
  for (const Shape* child : children) {
    if (!child->seen()) continue;
    all.push_back(child);
    std::ranges::copy(child->Descendants(), std::back_inserter(all));
  }
  return all;
}

Shape& Shapes::Add(Shape& parent, std::string name) {
  return shapes_.emplace_back(Shape{.id = shapes_.size(), .name = std::move(name), .parent = &parent});
}

Shape& Shapes::Member(Shape& object, const std::string& key) {
  const bool exact = IsExact(key);
  Shape*& member = members_[{object.id, exact ? key : LowerCase(key)}];
  if (member != nullptr) return *member;
  for (Shape* other : object.members) {
    if (!exact || learning_) break;
    if (EqualsIgnoringCase(other->name, key)) return *(member = other);
  }
  member = object.members.emplace_back(&Add(object, key));
  return *member;
}

Shape& Shapes::ItemsOf(Shape& array) {
  if (array.items == nullptr) array.items = &Add(array, "");
  return *array.items;
}

void Shapes::Declare(Shape& parent, const std::string& name, Type type) {
  Shape& shape = *parent.members.emplace_back(&Add(parent, name));
  shape.declared = type;
  shape.readings = Readings::Only(Reading::kText);
  if (type != Type::kStruct) return;
  for (const Type::Child& field : type.children()) Declare(shape, field.name, field.type);
}

void Shapes::Learn(FunctionRef<void()> sample) {
  learning_ = true;
  // Keys that turn out to differ only in case have been mixed up until then.
  for (size_t exact_before = SIZE_MAX; exact_before != exact_keys_.size();) {
    exact_before = exact_keys_.size();
    shapes_.assign(1, {});
    members_.clear();
    sample();
  }
  learning_ = false;
}

}  // namespace muster
