#pragma once

#include "job/job.h"
#include "spectra/rest/access.h"

namespace muster::spectra {

struct Options {
  static constexpr uint64_t kNoPort = UINT64_MAX;

  std::vector<std::string> scripts;
  std::vector<std::string> sources;
  std::vector<std::string> decoders;
  std::vector<std::string> plugins;
  std::string out;
  uint64_t ring_format = 0;
  bool follow = false;
  bool batch = false;
  bool no_rc = false;
  uint64_t http_port = kNoPort;
  uint64_t mirror_port = kNoPort;
  std::string displayer;
  AccessOptions access;
};

// Collective. All of `muster spectra`.
void RunSpectra(Job& job, const Options& options);

}  // namespace muster::spectra
