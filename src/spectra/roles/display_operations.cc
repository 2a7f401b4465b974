#include "base/encoded.h"
#include "spectra/roles/operations.h"

namespace muster::spectra {

void BindSpectra(Root& root, const std::vector<std::string>& spectra) {
  std::string first_fault;
  for (const std::string& name : spectra) {
    const Spectrum& spectrum = root.catalog().spectra.Get(name);
    try {
      root.catalog().bindings.Bind(spectrum);
    } catch (const Error& full) {
      if (first_fault.empty()) first_fault = full.what();
    }
  }
  if (!first_fault.empty()) throw Error(first_fault);
}

void BindIfRoom(Root& root, const Spectrum& spectrum) {
  try {
    root.catalog().bindings.Bind(spectrum);
  } catch (const Error& full) {
    root.Warn(full.what());
  }
}

std::string DisplayKey(Root& root) {
  const Request request{.kind = Request::Kind::kOpenDisplay, .number = root.catalog().bindings.area_bytes};
  return std::string(root.sink().Call(root.worker(), request).view());
}

int OpenMirror(Root& root, const std::string& address, int port) {
  DisplayKey(root);
  return root.sink()
      .Call(root.worker(), {.kind = Request::Kind::kOpenMirror, .number = static_cast<uint64_t>(port), .path = address})
      .Pop<int>();
}

std::vector<Mirror> MirrorsOf(Root& root) {
  return decoded<std::vector<Mirror>>(root.sink().Call(root.worker(), {Request::Kind::kMirrors}).view());
}

}  // namespace muster::spectra
