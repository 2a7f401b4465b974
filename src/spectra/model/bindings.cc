#include "spectra/model/bindings.h"

#include <fmt/core.h>

#include "base/units.h"
#include "spectra/model/histogram.h"

namespace muster::spectra {

void Bindings::Bind(const Spectrum& spectrum) {
  if (all_.contains(spectrum.name)) return;
  Binding binding{.bytes = (CellCount(spectrum.axes) * CellBytes(spectrum.cell_type) + 3) / 4 * 4};
  for (auto taken = slots_.begin(); taken != slots_.end() && *taken == binding.slot; ++taken) ++binding.slot;
  for (auto taken = taken_.begin(); taken != taken_.end() && taken->first < binding.offset + binding.bytes; ++taken) {
    binding.offset = taken->second;
  }
  if (binding.slot == kSlots) throw Error("10,000 spectra are bound already, which is the limit");
  if (binding.offset + binding.bytes > area_bytes) {
    throw Error(fmt::format("display memory ({}) has no room for {}; set DisplayMegabytes in SpecTclInit.tcl",
                            FormatSize(area_bytes), Excerpt(spectrum.name)));
  }
  slots_.insert(binding.slot);
  taken_[binding.offset] = binding.offset + binding.bytes;
  all_[spectrum.name] = binding;
  announce_({Change::Kind::kBinding, Change::Action::kAdd, spectrum.name, binding.slot});
}

void Bindings::Unbind(const std::string& spectrum) {
  const auto entry = all_.extract(spectrum);
  if (entry.empty()) return;
  slots_.erase(entry.mapped().slot);
  taken_.erase(entry.mapped().offset);
  announce_({Change::Kind::kBinding, Change::Action::kDelete, entry.key(), entry.mapped().slot});
}

}  // namespace muster::spectra
