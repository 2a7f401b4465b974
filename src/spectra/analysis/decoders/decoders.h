// The event processors that are built in. docs/spectra/processors.md says what each reads and sets.
#pragma once

#include "spectra/analysis/event_table.h"
#include "spectra/analysis/slot_names.h"

namespace muster::spectra {

inline constexpr std::string_view kDefaultDecoder = "skeleton";
inline constexpr std::string_view kParameterDecoder = "parameters";

// Its event() must be given an EventTable. It holds on to `names`, and to the slots that it finds there. An unknown
// `decoder` throws Error.
std::unique_ptr<events::Processor> MakeDecoder(std::string_view decoder, events::Setup& setup, SlotNames& names,
                                               const std::vector<ChannelMap>& maps);

// The number that a ChannelMap has for a module: a slot, an id, or for DDAS a crate and a slot. Throws Error unless the
// decoder has such a module, with that many channels.
uint32_t ModuleNumber(std::string_view decoder, const std::vector<int64_t>& address, size_t channels);

}  // namespace muster::spectra
