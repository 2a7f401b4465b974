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
    Interp* interp = nullptr;
    Catalog* catalog = nullptr;
    std::function<void()> read_rc_files;  // Once the processors are there.
    std::function<void(const std::string&)> warn_on_ranks;
  };

  virtual ~Tailoring() = default;

  virtual std::string home() const = 0;

  // For the root. Adds the processors and their parameters to the catalog. Other ranks follow when they need them.
  virtual void StartUp(const Stages& stages) = 0;

  // After that, or in the course of it if a run starts. Only the first call does anything.
  virtual void InitialiseProcessors() = 0;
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
int SpectraMain(std::string_view command, Arguments arguments, Tailoring* tailoring = nullptr);

}  // namespace muster::spectra
