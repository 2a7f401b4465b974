#pragma once

#include "job/job.h"
#include "spectra/rest/access.h"

namespace muster::spectra {

class Catalog;
class Interp;

// A program with its own event processors linked in, whose code takes part in starting up.
class Tailoring {
 public:
  struct Stages {
    Interp* interp = nullptr;  // Null on all ranks but the first, as is `catalog`.
    Catalog* catalog = nullptr;
    std::function<void()> read_rc_files;  // Once the processors are there.
  };

  virtual ~Tailoring() = default;

  virtual std::string home() const = 0;

  // On every rank. Sets LinkedProcessors, and adds those and their parameters to the catalog.
  virtual void StartUp(const Stages& stages) = 0;
};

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
  Tailoring* tailoring = nullptr;
};

// Collective.
void RunSpectra(Job& job, const Options& options);

// All of `muster spectra`, or of a tailored program. Returns the exit code, or throws a usage error.
int SpectraMain(std::string_view command, std::span<char* const> arguments, Tailoring* tailoring = nullptr);

}  // namespace muster::spectra
