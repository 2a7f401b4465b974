#pragma once

#include <utility>

#include "spectra/model/definitions.h"

namespace muster::spectra {

// Something that went wrong with some events, and the first of them.
struct Trouble {
  enum class Kind : uint8_t { kUnreadable, kPseudo };

  Kind kind = Kind::kUnreadable;
  std::string name;  // Of the processor or the pseudo.
  uint64_t events = 0;
  uint32_t input = 0;
  uint64_t offset = 0;
  std::string cause;
};

struct WorkerLoad {
  int32_t worker = 0;
  double busy_s = 0;
};

// What became of a stretch of the stream, besides counts.
struct Outcome {
  // The first event stays the first in the stream, in whichever order they are added.
  void Add(const Trouble& trouble) {
    for (Trouble& known : troubles) {
      if (known.kind != trouble.kind || known.name != trouble.name) continue;
      const uint64_t both = known.events + trouble.events;
      if (std::pair(trouble.input, trouble.offset) < std::pair(known.input, known.offset)) known = trouble;
      known.events = both;
      return;
    }
    troubles.push_back(trouble);
  }

  void Add(const Outcome& other) {
    events += other.events;
    accepted += other.accepted;
    for (const Trouble& trouble : other.troubles) Add(trouble);
    newly_set.insert(newly_set.end(), other.newly_set.begin(), other.newly_set.end());
    discovered.insert(discovered.end(), other.discovered.begin(), other.discovered.end());
    written.insert(written.end(), other.written.begin(), other.written.end());
    loads.insert(loads.end(), other.loads.begin(), other.loads.end());
    full_spectra.insert(full_spectra.end(), other.full_spectra.begin(), other.full_spectra.end());
  }

  uint64_t events = 0;
  uint64_t accepted = 0;
  std::vector<Trouble> troubles;
  std::vector<Slot> newly_set;          // For the first time in their worker, since the definitions last changed.
  std::vector<std::string> discovered;  // Channels in the data that have no parameter yet.
  std::vector<uint32_t> full_spectra;   // A channel has reached its largest count.
  std::vector<VariableValue> written;   // By the processors of the first worker.
  std::vector<WorkerLoad> loads;
  uint64_t refused_mirrors = 0;
};

}  // namespace muster::spectra
