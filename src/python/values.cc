#include "python/values.h"

#include <datetime.h>

#include <fmt/core.h>

#include "columns/nested.h"
#include "formats/calendar.h"
#include "formats/values/interval.h"
#include "formats/values/value_text.h"

namespace muster::python {
namespace {

py::object Adopt(PyObject* made) {
  if (made == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(made);
}

[[noreturn]] void FailInexact(Type type, const Scalar& value) {
  throw Error(fmt::format("Python's own types cannot hold the {} {}; cast it, or take it through Arrow", NameOf(type),
                          TextOf(type, value)));
}

}  // namespace

std::string TextOf(Type type, const Scalar& value) {
  Buffer text;
  AppendValue(text, type, value.view(), 0);
  return std::string(text.view());
}

ValueMaker::ValueMaker()
    : decimal_(py::module_::import("decimal").attr("Decimal")), uuid_(py::module_::import("uuid").attr("UUID")) {
  PyDateTime_IMPORT;
  if (PyDateTimeAPI == nullptr) throw py::error_already_set();
}

py::object ValueMaker::Make(Type type, const Scalar& value, TextArena& arena) const {
  if (value.is_null()) return py::none();
  if (IsNested(type)) return MakeNested(type, value.as<Text>(), arena);
  switch (type.id()) {
    case Type::kBool: return py::bool_(value.as<Int>() != 0);
    case Type::kInt: return py::int_(value.as<Int>());
    case Type::kHuge: return Adopt(PyLong_FromString(TextOf(type, value).c_str(), nullptr, 10));
    case Type::kDecimal: return decimal_(TextOf(type, value));
    case Type::kDouble: return py::float_(value.as<double>());
    case Type::kUuid: return uuid_(TextOf(type, value));
    case Type::kBlob: return py::bytes(value.as<Text>());
    case Type::kText:
    case Type::kJson: return py::str(value.as<Text>());
    default: return MakeTime(type, value);
  }
}

py::object ValueMaker::MakeTime(Type type, const Scalar& value) const {
  Int time = value.as<Int>();
  if (type == Type::kInterval) {
    const Interval interval = IntervalOf(value.as<Huge>());
    if (interval.months != 0) FailInexact(type, value);
    time = interval.time;
  } else if (type == Type::kTime || type == Type::kTimestampNs) {
    if (time % 1000 != 0 || (type == Type::kTime && time / 1000 == kDay)) FailInexact(type, value);
    time /= 1000;
  }
  const Int midnight = FloorTo(time, kDay);
  const auto seconds = static_cast<int>((time - midnight) / kSecond);
  const auto rest = static_cast<int>((time - midnight) % kSecond);
  if (type == Type::kInterval) return Adopt(PyDelta_FromDSU(static_cast<int>(midnight / kDay), seconds, rest));
  if (type == Type::kTime) return Adopt(PyTime_FromTime(seconds / 3600, seconds / 60 % 60, seconds % 60, rest));
  const auto [year, month, day] = DateOf(time);
  if (type == Type::kDate) return Adopt(PyDate_FromDate(year, month, day));
  return Adopt(PyDateTimeAPI->DateTime_FromDateAndTime(
      year, month, day, seconds / 3600, seconds / 60 % 60, seconds % 60, rest,
      type.is_narrowed() ? PyDateTime_TimeZone_UTC : Py_None, PyDateTimeAPI->DateTimeType));
}

// A dict can have neither a list for a key, nor a key twice; such a map is a list of pairs.
py::object ValueMaker::MakeNested(Type type, Text cell, TextArena& arena) const {
  py::list all;
  for (Items items(type, cell, arena); !items.done();) {
    const Type of_item = items.type();
    if (type == Type::kStruct) {
      const py::str name(items.name());
      all.append(py::make_tuple(name, Make(of_item, items.Next(), arena)));
    } else if (type == Type::kMap) {
      const py::dict entry = Make(of_item, items.Next(), arena);
      all.append(py::make_tuple(entry["key"], entry["value"]));
    } else {
      all.append(Make(of_item, items.Next(), arena));
    }
  }
  if (type == Type::kList || (type == Type::kMap && IsNested(type.item().children()[0].type))) return all;
  const py::dict keyed(all);
  return keyed.size() == all.size() ? py::object(keyed) : py::object(all);
}

}  // namespace muster::python
