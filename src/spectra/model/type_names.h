// SpecTcl's codes for the types of spectra, cells and gates. Parsing an unknown one throws Error.
#pragma once

#include <string_view>

#include "spectra/model/definitions.h"

namespace muster::spectra {

std::string_view NameOf(SpectrumType type);
std::string_view NameOf(CellType type);
std::string_view NameOf(GateType type);

SpectrumType ParseSpectrumType(std::string_view name);
CellType ParseCellType(std::string_view name);
GateType ParseGateType(std::string_view name);

}  // namespace muster::spectra
