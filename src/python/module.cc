#include "base/error.h"
#include "cluster/transport/launcher.h"
#include "python/binding.h"

// NOLINTNEXTLINE
PYBIND11_MODULE(_core, module) {
  namespace py = pybind11;
  module.attr("version") = MUSTER_VERSION;
  py::register_local_exception_translator(
      [](std::exception_ptr thrown) {  // NOLINT(performance-unnecessary-value-param)
        try {
          std::rethrow_exception(std::move(thrown));
        } catch (const muster::Error& error) {
          PyErr_SetObject(py::module_::import("muster").attr("Error").ptr(),
                          muster::python::MessageOf(error.what()).ptr());
        }
      });
  module.def("is_launched", &muster::IsLaunched);
  module.def("abort_ranks", &muster::AbortMpi);
  module.def("place", [] {
    const auto [rank, ranks] = muster::FindPlace();
    return std::pair(rank, ranks);
  });
  muster::python::AddTable(module);
  muster::python::AddJobs(module);
  muster::python::AddSpectra(module);
}
