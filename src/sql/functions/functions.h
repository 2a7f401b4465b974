// The scalar functions and operators, under DuckDB's names.
#pragma once

#include <map>

#include "formats/values/casts.h"

namespace muster::sql {

inline const Type kTextList = Type::ListOf(Type::kText);

struct Overload {
  std::vector<Type> parameters;
  Type result;
  Kernel kernel;
};

// All are strict: a null argument gives null.
class Functions {
 public:
  static const Functions& All();

  // `names` are separated by commas. Where a call fits several overloads equally, the first counts.
  void Add(std::string_view names, const std::vector<Type>& parameters, Type result, const Kernel& kernel);

  template <class Function>
  void Define(std::string_view names, const std::vector<Type>& parameters, Type result, Function function) {
    Add(names, parameters, result, Lift(std::move(function)));
  }

  std::map<std::string, std::vector<Overload>, std::less<>> by_name;
};

void AddNumberFunctions(Functions& functions);
void AddTextFunctions(Functions& functions);
void AddPatternFunctions(Functions& functions);
void AddTimeFunctions(Functions& functions);
void AddJsonFunctions(Functions& all);
void AddDigestFunctions(Functions& functions);

// `name` is one of = <> < <= > >=. NaN equals itself, and is above every other number.
Kernel ComparisonKernel(std::string_view name, Type type);

// IS NOT DISTINCT FROM, which takes nulls.
Kernel SamenessKernel(Type type);

// Whether the argument is among `constants`, of which none is null.
Kernel MembershipKernel(Column constants);

}  // namespace muster::sql
