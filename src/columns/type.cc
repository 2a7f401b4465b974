#include "columns/type.h"

#include <array>
#include <mutex>
#include <set>

#include <fmt/ranges.h>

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

Type Type::ListOf(Type item) { return {kList, {}, {{"", item}}}; }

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

std::string NameOf(Type type) {
  constexpr std::array<std::string_view, 12> kNames = {"NULL",    "BOOLEAN", "BIGINT",    "HUGEINT",
                                                       "DOUBLE",  "DATE",    "TIMESTAMP", "INTERVAL",
                                                       "VARCHAR", "JSON",    "LIST",      "UBIGINT"};
  if (type == Type::kList && !type.children().empty()) return NameOf(type.children().front().type) + "[]";
  const std::string_view name = kNames[static_cast<size_t>(type.id())];
  return type.parameters().empty() ? std::string(name) : fmt::format("{}({})", name, fmt::join(type.parameters(), ","));
}

}  // namespace muster
