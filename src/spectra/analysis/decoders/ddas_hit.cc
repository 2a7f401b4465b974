#include "spectra/analysis/decoders/ddas_hit.h"

namespace muster::spectra {

const char* DdasHit::Parse(RingFields body) {
  if (body.size() < 24 || uint64_t{body.u32(0)} * 2 != body.size())
    return "it does not begin with its size in 16-bit words, as a DDAS hit does";
  const uint32_t identity = body.u32(8);
  const uint32_t words = identity >> 17 & 0x3FFF;
  const uint32_t header_words = identity >> 12 & 0x1F;
  const uint32_t samples = body.u32(20) >> 16 & 0x7FFF;
  const uint32_t optional_words = header_words - 4;
  if (optional_words > 14 || optional_words % 2 != 0 || words != header_words + samples / 2 ||
      (words + 2) * 4 != body.size()) {
    return "the lengths in its DDAS header do not add up; unsorted readout must go through ddasSort first";
  }

  const uint32_t cfd = body.u32(16) >> 16;
  cfd_failed = cfd >> 15 != 0;
  uint64_t tick_ns = 10;
  switch (body.u32(4) & 0xFFFF) {
    case 100: cfd_ns = 10 * ((cfd & 0x7FFF) / 32768.0); break;
    case 250:
      tick_ns = 8;
      cfd_ns = 4 * ((cfd & 0x3FFF) / 16384.0 - (cfd >> 14 & 1));
      break;
    case 500:
      cfd_failed = cfd >> 13 == 7;
      cfd_ns = 2 * ((cfd & 0x1FFF) / 8192.0 + (cfd >> 13) - 1);
      break;
    default: return "its module samples at a rate other than 100, 250 or 500 MSPS";
  }
  address = identity & 0xFFF;
  piled_up = identity >> 31 != 0;
  coarse_ns = (uint64_t{body.u32(16) & 0xFFFF} << 32 | body.u32(12)) * tick_ns;
  energy = body.u32(20) & 0xFFFF;

  // Each optional part is as long as the bit that announces it.
  trace = body.from(24);
  for (const auto& [part, bit] :
       {std::pair(&energy_sums, 4U), std::pair(&qdc_sums, 8U), std::pair(&external_clock, 2U)}) {
    *part = trace.part(0, 4 * (optional_words & bit));
    trace = trace.from(part->size());
  }
  return nullptr;
}

}  // namespace muster::spectra
