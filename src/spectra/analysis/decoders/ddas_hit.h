// One hit of an XIA Pixie-16, as NSCLDAQ's DDAS sorter writes it.
#pragma once

#include "formats/ring/ring_item.h"

namespace muster::spectra {

struct DdasHit {
  // Returns why `body` is no hit, or null.
  const char* Parse(RingFields body);

  uint32_t address = 0;  // 256 crate + 16 slot + channel
  uint32_t energy = 0;
  uint64_t coarse_ns = 0;
  double cfd_ns = 0;  // To add to that.
  bool cfd_failed = false;
  bool piled_up = false;
  RingFields energy_sums;     // Four words or none.
  RingFields qdc_sums;        // Eight words or none.
  RingFields external_clock;  // The low and the high word, or none.
  RingFields trace;           // Words of two samples, the earlier in the low half.
};

}  // namespace muster::spectra
