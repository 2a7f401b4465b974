#pragma once

#include "job/job.h"

namespace muster::spectra {

struct Options {
  std::vector<std::string> scripts;
  std::vector<std::string> sources;
  std::vector<std::string> decoders;
  std::vector<std::string> plugins;
  std::string out;
  uint64_t ring_format = 0;
  bool follow = false;
  bool batch = false;
  bool no_rc = false;
};

// Collective. All of `muster spectra`.
void RunSpectra(Job& job, const Options& options);

}  // namespace muster::spectra
