// Reads any bytes as a spectrum file of each format. They may be refused, but nothing else may go wrong.
#include <sstream>

#include "spectra/model/catalog.h"
#include "spectra/model/spectrum_file.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace muster::spectra;
  for (const bool json : {false, true}) {
    std::istringstream in({data, size});
    Catalog catalog(1 << 20);
    try {
      for (SavedSpectrum& saved : json ? ReadJson(in) : std::vector{ReadAscii(in)}) {
        saved.spec.snapshot = true;
        const Histogram empty{catalog.spectra.Create(saved.spec).axes};
        WriteAscii(saved.spec, empty, 0, [](std::string_view) {});
        WriteJson(saved.spec, empty, [](std::string_view) {});
      }
    } catch (const muster::Error&) {
      continue;
    }
  }
  return 0;
}
