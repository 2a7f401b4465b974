// What the package has of muster spectra: its files, and read_events.
#include "base/error.h"
#include "python/binding.h"

#ifdef MUSTER_WITH_SPECTRA

#include "formats/registry/formats.h"
#include "spectra/model/spectrum_file.h"
#include "spectra/table/event_source.h"

namespace muster::python {
namespace {

// See SavedSpectrum in _core.pyi.
py::tuple TupleOf(const spectra::SavedSpectrum& saved) {
  const spectra::SpectrumSpec& spec = saved.spec;
  std::vector<spectra::Axis> axes = spec.axes;
  if (IsSummary(spec.type)) {
    const auto columns = static_cast<uint32_t>(spec.ParametersAlong(0).size());
    axes.insert(axes.begin(), {0, static_cast<double>(columns), columns});
  }
  py::list described;
  for (size_t i = 0; i < axes.size(); ++i) {
    py::list names;
    for (const std::string& name : spec.ParametersAlong(i)) names.append(MessageOf(name));
    described.append(py::make_tuple(axes[i].low, axes[i].high, axes[i].bins, names));
  }
  static_assert(sizeof(spectra::ChannelCount) == 16);
  const py::bytes channels(reinterpret_cast<const char*>(saved.channels.data()),
                           saved.channels.size() * sizeof(spectra::ChannelCount));
  return py::make_tuple(MessageOf(spec.name), described, channels, saved.lacks_y_limits);
}

}  // namespace

void AddSpectra(py::module_& module) {
  RegisterFormat(spectra::EventTableFormat());
  module.def("read_spectra", [](const std::string& path) {
    std::optional<py::gil_scoped_release> released(std::in_place);
    const std::vector<spectra::SavedSpectrum> all = spectra::ReadWholeFile(path);
    released.reset();
    py::list tuples;
    for (const spectra::SavedSpectrum& saved : all) tuples.append(TupleOf(saved));
    return tuples;
  });
}

}  // namespace muster::python

#else

void muster::python::AddSpectra(py::module_& module) {
  module.def("read_spectra", [](const std::string& /*path*/) {
    throw Error("this copy was built without muster spectra; build with -DMUSTER_WITH_SPECTRA=ON");
  });
}

#endif
