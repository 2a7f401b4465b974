// Adding event processors to a catalog, with the parameters and variables that they declare. All throw Error.
#pragma once

#include "spectra/model/catalog.h"

namespace muster::spectra {

// The first that a user adds replaces it.
void UseDefaultDecoder(Catalog& catalog);

// These go to the end of the pipeline in use.
void AddDecoder(Catalog& catalog, const std::string& name, std::optional<uint32_t> source = {});
void AddPlugin(Catalog& catalog, const std::string& path);
void MapChannels(Catalog& catalog, const std::string& decoder, const std::vector<int64_t>& address,
                 const std::vector<std::string>& names);

// In no pipeline yet.
void MakeUnpacker(Catalog& catalog, const std::string& name, double clock_mhz, const std::string& base);
void RouteUnpacker(Catalog& catalog, const std::string& name, uint32_t source, const std::string& pipeline);

}  // namespace muster::spectra
