#include "formats/parquet/schema.h"

#include <set>

#include "base/text.h"
#include "formats/parquet/fault.h"

namespace muster::parquet {
namespace {

using Meaning = Logical::Kind;

Type DecimalTypeOf(const SchemaElement& element) {
  const Logical& logical = element.logical;
  RequireSound(logical.precision > 0 && logical.scale >= 0 && logical.scale <= logical.precision,
               "a DECIMAL has impossible digits");
  // The column is refused only if a value needs more.
  if (logical.scale > Type::kMostDigits)
    throw Fault{"the column " + Excerpt(element.name) + " has over 38 decimals, the limit"};
  return Type::Decimal(std::min(logical.precision, Type::kMostDigits), logical.scale);
}

Type TypeOfInteger(const SchemaElement& element, int bits) {
  const Logical& logical = element.logical;
  const bool in_nanoseconds = logical.unit == Logical::Unit::kNanosecond;
  switch (logical.kind) {
    case Meaning::kDecimal: return DecimalTypeOf(element);
    case Meaning::kDate: return Type::kDate;
    case Meaning::kTime: return in_nanoseconds ? Type::TimeInNanoseconds() : Type::kTime;
    case Meaning::kTimestamp: {
      const Type::Id id = in_nanoseconds ? Type::kTimestampNs : Type::kTimestamp;
      return logical.in_utc ? Type::InUtc(id) : id;
    }
    case Meaning::kInteger:
      return Type::Integer(bits == 32 && (logical.bits == 8 || logical.bits == 16) ? logical.bits : bits,
                           logical.is_signed);
    default: return Type::Integer(bits, true);
  }
}

Type TypeOfBytes(const SchemaElement& element) {
  const int fixed = element.physical == Physical::kFixedBytes ? element.fixed_bytes : 0;
  switch (element.logical.kind) {
    case Meaning::kString:
    case Meaning::kEnum: return Type::kText;
    case Meaning::kJson: return Type::kJson;
    case Meaning::kDecimal: return DecimalTypeOf(element);
    case Meaning::kUuid: return fixed == 16 ? Type::kUuid : Type::kBlob;
    case Meaning::kInterval: return fixed == 12 ? Type::kInterval : Type::kBlob;
    case Meaning::kFloat16: return fixed == 2 ? Type::Float() : Type::kBlob;
    default: return Type::kBlob;
  }
}

Type TypeOfLeaf(const SchemaElement& element, Physical physical) {
  RequireSound(physical != Physical::kFixedBytes || element.fixed_bytes > 0, "a column has values of no length");
  RequireSound(physical >= Physical::kBool && physical <= Physical::kFixedBytes, "a column is of no known type");
  if (element.logical.kind == Meaning::kNull) return Type::kNull;
  switch (physical) {
    case Physical::kBool: return Type::kBool;
    case Physical::kInt32: return TypeOfInteger(element, 32);
    case Physical::kInt64: return TypeOfInteger(element, 64);
    case Physical::kInt96: return Type::kTimestamp;
    case Physical::kFloat: return Type::Float();
    case Physical::kDouble: return Type::kDouble;
    default: return TypeOfBytes(element);
  }
}

// Follows LogicalTypes.md of the format, with its rules for the lists and maps of older writers.
class SchemaBuilder {
 public:
  SchemaBuilder(std::span<const SchemaElement> elements, std::vector<Leaf>& leaves)
      : rest_(elements), leaves_(leaves) {}

  Field Root() {
    Field root = Struct(Take(), 0, 0);
    RequireSound(rest_.empty(), "its schema has columns outside the table");
    return root;
  }

 private:
  const SchemaElement& Peek(size_t ahead = 0) const {
    RequireSound(ahead < rest_.size(), "its schema is cut short");
    return rest_[ahead];
  }
  const SchemaElement& Take() {
    const SchemaElement& next = Peek();
    rest_ = rest_.subspan(1);
    return next;
  }

  // Takes an element for the time of `make`.
  template <class Make>
  Field Within(Make make) {
    const SchemaElement& element = Take();
    if (std::ssize(path_) > Type::kDeepest) throw Fault{"its columns are nested over 100 deep, the limit"};
    RequireSound(ValidUtf8Bytes(element.name) == element.name.size(), "a column's name is not UTF-8");
    path_.push_back(element.name);
    Field field = make(element);
    field.name = element.name;
    path_.pop_back();
    return field;
  }

  static Field Repeating(Type::Id id, Field item, int defined_at, int repeats_at) {
    Field list{"", Type(id, {}, {{"", item.type}}), defined_at, repeats_at, item.first_leaf, item.end_leaf};
    list.children.push_back(std::move(item));
    return list;
  }

  Field Next(int defined, int repeated) {
    return Within([&](const SchemaElement& element) {
      if (element.repetition == Repetition::kRepeated)
        return Repeating(Type::kList, Value(element, defined + 1, repeated + 1), defined, repeated + 1);
      return Value(element, defined + (element.repetition == Repetition::kOptional ? 1 : 0), repeated);
    });
  }

  Field Value(const SchemaElement& element, int defined, int repeated) {
    if (element.children == 0) {
      if (!element.physical) FailDamaged("a group has no columns");
      const Type type = TypeOfLeaf(element, *element.physical);
      leaves_.push_back({*element.physical, element.fixed_bytes, element.logical, type, defined, repeated, path_});
      return {"", type, defined, 0, leaves_.size() - 1, leaves_.size()};
    }
    const bool is_map = element.logical.kind == Meaning::kMap;
    const bool repeats = element.children == 1 && Peek().repetition == Repetition::kRepeated;
    if (!repeats || (!is_map && element.logical.kind != Meaning::kList)) return Struct(element, defined, repeated);
    const bool has_entries = is_map && Peek().children == 2;
    Field item = Within([&](const SchemaElement& inner) {
      if (has_entries) return Entry(inner, defined + 1, repeated + 1);
      const bool is_item_itself = inner.children != 1 || inner.name == "array" ||
                                  inner.name == element.name + "_tuple" || Peek().repetition == Repetition::kRepeated;
      return is_item_itself ? Value(inner, defined + 1, repeated + 1) : Next(defined + 1, repeated + 1);
    });
    return Repeating(has_entries ? Type::kMap : Type::kList, std::move(item), defined, repeated + 1);
  }

  Field Entry(const SchemaElement& element, int defined, int repeated) {
    Field entry = Struct(element, defined, repeated);
    entry.type = Type::MapOf(entry.children[0].type, entry.children[1].type).item();
    return entry;
  }

  Field Struct(const SchemaElement& element, int defined, int repeated) {
    Field field{.defined_at = defined, .first_leaf = leaves_.size()};
    std::vector<Type::Child> children;
    std::set<std::string> names;
    for (int i = 0; i < element.children; ++i) {
      Field& child = field.children.emplace_back(Next(defined, repeated));
      const std::string given = child.name;
      for (size_t copy = 1; !names.insert(child.name).second; copy += names.size())
        child.name = given + "_" + std::to_string(copy);
      children.push_back({child.name, child.type});
    }
    field.type = Type::StructOf(std::move(children));
    field.end_leaf = leaves_.size();
    return field;
  }

  std::span<const SchemaElement> rest_;
  std::vector<Leaf>& leaves_;
  std::vector<std::string> path_;
};

SchemaElement LeafElementOf(Type type) {
  const auto of = [](Physical physical, Logical logical = {}, int fixed_bytes = 0) {
    return SchemaElement{.physical = physical, .fixed_bytes = fixed_bytes, .logical = logical};
  };
  const auto timed = [&](Meaning kind, bool in_nanoseconds, bool in_utc) {
    return of(Physical::kInt64, {.kind = kind,
                                 .unit = in_nanoseconds ? Logical::Unit::kNanosecond : Logical::Unit::kMicrosecond,
                                 .in_utc = in_utc});
  };
  if (IsWhole(type) && type.is_narrowed()) {
    const int bits = type.parameters()[0];
    return of(bits == 64 ? Physical::kInt64 : Physical::kInt32,
              {.kind = Meaning::kInteger, .bits = bits, .is_signed = type.parameters()[1] != 0});
  }
  switch (type.id()) {
    case Type::kNull: return of(Physical::kInt32, {Meaning::kNull});
    case Type::kBool: return of(Physical::kBool);
    case Type::kHuge:
    case Type::kDecimal: {
      const Logical decimal{Meaning::kDecimal, AsDecimal(type).precision(), type.scale()};
      if (decimal.precision > Type::kMostDigitsOfInt) return of(Physical::kFixedBytes, decimal, 16);
      return of(decimal.precision <= 9 ? Physical::kInt32 : Physical::kInt64, decimal);
    }
    case Type::kDouble: return of(type.is_narrowed() ? Physical::kFloat : Physical::kDouble);
    case Type::kDate: return of(Physical::kInt32, {Meaning::kDate});
    case Type::kTimestamp:
    case Type::kTimestampNs: return timed(Meaning::kTimestamp, type == Type::kTimestampNs, type.is_narrowed());
    case Type::kTime: return timed(Meaning::kTime, type.is_narrowed(), false);
    case Type::kInterval: return of(Physical::kFixedBytes, {Meaning::kInterval}, 12);
    case Type::kUuid: return of(Physical::kFixedBytes, {Meaning::kUuid}, 16);
    case Type::kBlob: return of(Physical::kBytes);
    case Type::kText: return of(Physical::kBytes, {Meaning::kString});
    case Type::kJson: return of(Physical::kBytes, {Meaning::kJson});
    default: return of(Physical::kInt64);
  }
}

void AddElements(std::vector<SchemaElement>& elements, const std::string& name, Type type, Repetition repetition) {
  SchemaElement element =
      IsNested(type) ? SchemaElement{.children = static_cast<int32_t>(type.children().size())} : LeafElementOf(type);
  if (type == Type::kList || type == Type::kMap)
    element.logical.kind = type == Type::kList ? Meaning::kList : Meaning::kMap;
  element.name = name;
  element.repetition = repetition;
  elements.push_back(std::move(element));
  if (type == Type::kList) {
    elements.push_back({"list", Repetition::kRepeated, 1});
    AddElements(elements, "element", type.item(), Repetition::kOptional);
  } else if (type == Type::kMap) {
    elements.push_back({"key_value", Repetition::kRepeated, 2});
    const Type key = type.item().children()[0].type;
    AddElements(elements, "key", key == Type::kNull ? Type::kText : key, Repetition::kRequired);
    AddElements(elements, "value", type.item().children()[1].type, Repetition::kOptional);
  } else {
    for (const Type::Child& field : type.children())
      AddElements(elements, field.name, field.type, Repetition::kOptional);
  }
}

}  // namespace

size_t Leaf::width() const {
  return physical == Physical::kFixedBytes ? fixed_bytes
                                           : std::array<size_t, 7>{0, 4, 8, 12, 4, 8, 0}[static_cast<size_t>(physical)];
}

Schema::Schema(std::span<const SchemaElement> elements) { root = SchemaBuilder(elements, leaves).Root(); }

std::vector<SchemaElement> ElementsOf(Type row) {
  std::vector<SchemaElement> elements;
  AddElements(elements, "schema", row, Repetition::kRequired);
  return elements;
}

}  // namespace muster::parquet
