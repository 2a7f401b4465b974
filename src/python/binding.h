// The parts of muster._core. python/muster/_core.pyi declares what they add; the package's own files are the public
// face.
#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

namespace muster::python {

namespace py = pybind11;

inline constexpr const char* kStreamCapsule = "arrow_array_stream";

void AddTable(py::module_& module);
void AddJobs(py::module_& module);
void AddSpectra(py::module_& module);

// Messages quote paths and bytes of files, which need not be UTF-8.
inline py::str MessageOf(std::string_view text) {
  return py::reinterpret_steal<py::str>(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "backslashreplace"));
}

}  // namespace muster::python
