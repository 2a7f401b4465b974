#pragma once

#include "columns/scalar.h"
#include "columns/text_arena.h"
#include "python/binding.h"

namespace muster::python {

// Makes Python's objects of SQL's values.
class ValueMaker {
 public:
  ValueMaker();

  // Throws Error where Python's type could not hold it exactly.
  py::object Make(Type type, const Scalar& value, TextArena& arena) const;

 private:
  py::object MakeTime(Type type, const Scalar& value) const;
  py::object MakeNested(Type type, Text cell, TextArena& arena) const;

  py::object decimal_;
  py::object uuid_;
};

std::string TextOf(Type type, const Scalar& value);

}  // namespace muster::python
