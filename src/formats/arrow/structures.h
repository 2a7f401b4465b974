// Owning and making the structures of Arrow's C interfaces.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include <muster/arrow.h>

#include "columns/type.h"

namespace muster::arrow {

using Fields = std::vector<Type::Child>;

// An ArrowSchema, ArrowArray or ArrowArrayStream that is released with this.
template <class T>
struct Owned : T {
  Owned() : T{} {}
  Owned(Owned&& other) noexcept : T(other) { other.release = nullptr; }
  Owned& operator=(Owned&&) = delete;
  ~Owned() {
    if (this->release != nullptr) this->release(this);
  }
};

// Gives `out` its children, and has it keep them and `held` until it is released. Returns where `held` then lies.
template <class T, class Held>
Held& Keep(T& out, std::vector<Owned<T>> children, Held held) {
  struct Kept {
    std::vector<Owned<T>> children;
    Held held;
    std::vector<T*> addresses;
  };
  auto kept = std::make_unique<Kept>(Kept{std::move(children), std::move(held)});
  for (Owned<T>& child : kept->children) kept->addresses.push_back(&child);
  out = {};
  out.n_children = std::ssize(kept->addresses);
  out.children = kept->addresses.data();
  out.release = [](T* self) {
    delete static_cast<Kept*>(self->private_data);
    self->release = nullptr;
  };
  out.private_data = kept.get();
  return kept.release()->held;
}

struct MonthsDaysNanos {
  int32_t months = 0;
  int32_t days = 0;
  int64_t nanoseconds = 0;
};

// Keys of a field's metadata. Arrow has no integer of 128 bits, so a decimal is marked as standing for one. JSON is
// marked too, rather than made the extension arrow.json, of which Polars warns.
inline constexpr std::string_view kExtensionKey = "ARROW:extension:name";
inline constexpr std::string_view kHugeKey = "muster:hugeint";
inline constexpr std::string_view kJsonKey = "muster:json";

// Only Arrow's interval has months, but pandas and Polars know only its duration.
enum class Intervals : bool { kAsDurations, kWithMonths };

// A table's schema is that of a struct.
void ExportSchema(std::span<const Type::Child> columns, Intervals intervals, ArrowSchema& out);

}  // namespace muster::arrow
