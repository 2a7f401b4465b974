#include "columns/type.h"

#include <array>
#include <mutex>
#include <set>

#include <fmt/ranges.h>

#include "base/text.h"

namespace muster {

struct Type::Details {
  std::strong_ordering operator<=>(const Details&) const = default;

  std::vector<int> parameters;
  std::vector<Child> children;
};

Type::Type(Id id, std::vector<int> parameters, std::vector<Child> children) : id_(id) {
  if (parameters.empty() && children.empty()) return;
  static std::mutex mutex;
  static std::set<Details> interned;
  const std::scoped_lock lock(mutex);
  details_ = &*interned.insert({std::move(parameters), std::move(children)}).first;
}

Type Type::Integer(int bits, bool is_signed) {
  if (bits == 64 && is_signed) return kInt;
  return {bits == 64 ? kHuge : kInt, {bits, is_signed ? 1 : 0}, {}};
}

Type Type::Float() {
  static const Type type(kDouble, {32}, {});
  return type;
}

Type Type::Decimal(int precision, int scale) { return {kDecimal, {precision, scale}, {}}; }
Type Type::InUtc(Id timestamp) { return {timestamp, {1}, {}}; }
Type Type::TimeInNanoseconds() { return {kTime, {9}, {}}; }
Type Type::ListOf(Type item) { return {kList, {}, {{"", item}}}; }
Type Type::StructOf(std::vector<Child> fields) { return {kStruct, {}, std::move(fields)}; }
Type Type::MapOf(Type key, Type value) { return {kMap, {}, {{"", StructOf({{"key", key}, {"value", value}})}}}; }

Type Type::item() const { return details_->children.front().type; }

std::span<const int> Type::parameters() const {
  return details_ == nullptr ? std::span<const int>() : details_->parameters;
}

std::span<const Type::Child> Type::children() const {
  return details_ == nullptr ? std::span<const Child>() : details_->children;
}

// Not by address, which differs between ranks.
std::strong_ordering Type::operator<=>(const Type& other) const {
  if (id_ != other.id_ || details_ == other.details_) return id_ <=> other.id_;
  if (details_ == nullptr || other.details_ == nullptr) return (details_ != nullptr) <=> (other.details_ != nullptr);
  return *details_ <=> *other.details_;
}

namespace {

std::string NameOfField(const Type::Child& field) {
  const auto is_plain = [](char c) { return IsLetter(c) || IsDigit(c) || c == '_'; };
  std::string name = field.name;
  if (name.empty() || IsDigit(name[0]) || !std::ranges::all_of(name, is_plain)) {
    for (size_t at = 0; (at = name.find('"', at)) != std::string::npos; at += 2) name.insert(at, 1, '"');
    name = '"' + name + '"';
  }
  return name + " " + NameOf(field.type);
}

std::string NameOfNarrowed(Type type) {
  if (type == Type::kDouble) return "FLOAT";
  if (type == Type::kTime) return "TIME_NS";
  if (IsTime(type)) return NameOf(type.plain()) + " WITH TIME ZONE";
  const int bits = type.parameters()[0];
  const std::string name = bits == 8 ? "TINYINT" : bits == 16 ? "SMALLINT" : bits == 32 ? "INTEGER" : "BIGINT";
  return type.parameters()[1] == 0 ? "U" + name : name;
}

// Fields are matched by name.
std::optional<Type> CommonStruct(Type a, Type b) {
  std::vector<Type::Child> fields(a.children().begin(), a.children().end());
  for (const Type::Child& field : b.children()) {
    const std::optional<size_t> place = FindField(a, field.name);
    const std::optional<Type> common = place ? CommonType(fields[*place].type, field.type) : field.type;
    if (!common) return std::nullopt;
    (place ? fields[*place] : fields.emplace_back(field)).type = *common;
  }
  return Type::StructOf(std::move(fields));
}

}  // namespace

std::string NameOf(Type type) {
  if (type.is_narrowed()) return NameOfNarrowed(type);
  if (type == Type::kDecimal) return fmt::format("DECIMAL({})", fmt::join(type.parameters(), ","));
  if (type == Type::kList) return NameOf(type.item()) + "[]";
  if (type == Type::kMap) {
    return fmt::format("MAP({}, {})", NameOf(type.item().children()[0].type), NameOf(type.item().children()[1].type));
  }
  if (type == Type::kStruct) {
    std::vector<std::string> fields;
    std::ranges::transform(type.children(), std::back_inserter(fields), NameOfField);
    return fmt::format("STRUCT({})", fmt::join(fields, ", "));
  }
  constexpr std::array kNames = {"NULL",     "BOOLEAN", "BIGINT",    "HUGEINT",      "",
                                 "DOUBLE",   "DATE",    "TIMESTAMP", "TIMESTAMP_NS", "TIME",
                                 "INTERVAL", "UUID",    "BLOB",      "VARCHAR",      "JSON"};
  return type == Type::kUnsigned ? "UBIGINT" : kNames[static_cast<size_t>(type.id())];
}

std::optional<size_t> FindField(Type type, std::string_view name) {
  const std::span<const Type::Child> fields = type.children();
  auto found = std::ranges::find(fields, name, &Type::Child::name);
  if (found == fields.end()) {
    found =
        std::ranges::find_if(fields, [&](const Type::Child& field) { return EqualsIgnoringCase(field.name, name); });
  }
  return found == fields.end() ? std::nullopt : std::optional<size_t>(found - fields.begin());
}

Type AsDecimal(Type type) {
  if (type == Type::kDecimal) return type;
  if (!type.is_narrowed()) return Type::Decimal(type == Type::kHuge ? Type::kMostDigits : 19, 0);
  return Type::Decimal(type.parameters()[0] * 3 / 10 + 1, 0);
}

std::optional<Type> CommonType(Type a, Type b) {
  if (a == b || b == Type::kNull) return a;
  if (a == Type::kNull) return b;
  if (a.id() == b.id() && IsNested(a)) {
    if (a == Type::kStruct) return CommonStruct(a, b);
    const std::optional<Type> item = CommonType(a.item(), b.item());
    return item ? std::optional(Type(a.id(), {}, {{"", *item}})) : std::nullopt;
  }
  if (a.id() > b.id()) std::swap(a, b);
  if (b == Type::kDecimal) {
    a = AsDecimal(a);
    const int scale = std::max(a.scale(), b.scale());
    const int whole_digits = std::max(a.precision() - a.scale(), b.precision() - b.scale());
    return Type::Decimal(std::min(whole_digits + scale, Type::kMostDigits), scale);
  }
  if (b <= Type::kDouble || (IsTime(a) && IsTime(b))) return b.plain();
  if (a == Type::kTime && b == Type::kTime) return Type::TimeInNanoseconds();
  return a == Type::kText && b == Type::kJson ? std::optional<Type>(a) : std::nullopt;
}

}  // namespace muster
