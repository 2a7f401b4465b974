#include "sql/functions/functions.h"

#include <cmath>
#include <memory>

#include <absl/strings/str_split.h>

namespace muster::sql {
namespace {

template <class T>
bool IsEqual(T a, T b) {
  if constexpr (std::is_same_v<T, double>) return a == b || (std::isnan(a) && std::isnan(b));
  return a == b;
}

}  // namespace

const Functions& Functions::All() {
  static const Functions all = [] {
    Functions functions;
    AddNumberFunctions(functions);
    AddTextFunctions(functions);
    AddPatternFunctions(functions);
    AddTimeFunctions(functions);
    AddJsonFunctions(functions);
    AddDigestFunctions(functions);
    return functions;
  }();
  return all;
}

void Functions::Add(std::string_view names, const std::vector<Type>& parameters, Type result, const Kernel& kernel) {
  for (const auto name : absl::StrSplit(absl::string_view(names.data(), names.size()), ',')) {
    by_name[std::string(name)].push_back({parameters, result, kernel});
  }
}

Kernel ComparisonKernel(std::string_view name, Type type) {
  return WithCell(type, [name]<class T>(T /*cell*/) {
    const bool negated = name == "<>" || name == "<=" || name == ">=";
    if (name == "=" || name == "<>") return Lift([negated](T a, T b) { return IsEqual(a, b) != negated; });
    if (name == "<" || name == ">=") return Lift([negated](T a, T b) { return IsLess(a, b) != negated; });
    return Lift([negated](T a, T b) { return IsLess(b, a) != negated; });
  });
}

Kernel SamenessKernel(Type type) {
  return WithCell(type, []<class T>(T /*cell*/) -> Kernel {
    return [](const Call& call) {
      const Vector a = call.args[0];
      const Vector b = call.args[1];
      for (size_t row = 0; row < call.rows; ++row) {
        static_cast<Int*>(call.cells)[row] = call.present[row] != 0 && a.present[row] == b.present[row] &&
                                             (a.present[row] == 0 || IsEqual(a.as<T>()[row], b.as<T>()[row]));
      }
    };
  });
}

Kernel MembershipKernel(Column constants) {
  const auto sorted = std::make_shared<Column>(std::move(constants));
  return WithCell(sorted->type(), [&]<class T>(T /*cell*/) {
    const std::span<T> cells(sorted->cells<T>(), sorted->size());
    std::ranges::sort(cells, IsLess<T>);
    return Lift([sorted, cells](T value) { return std::binary_search(cells.begin(), cells.end(), value, IsLess<T>); });
  });
}

}  // namespace muster::sql
