#include "storage/spill/spill_store.h"

#include <unistd.h>

#include <cstdlib>

#include <fmt/core.h>

#include "base/hash.h"

namespace muster {

SpillStore::Ticket SpillStore::Put(Recorder& recorder, std::string_view block) {
  const PhaseScope phase(recorder, Phase::kSpill);
  recorder.counters().spilled_bytes += block.size();
  return {.address = Write(block), .size = block.size(), .checksum = HashBytes(block)};
}

void SpillStore::Get(Recorder& recorder, const Ticket& ticket, Buffer& block) {
  const PhaseScope phase(recorder, Phase::kSpill);
  block.Clear();
  Read(ticket, block.Extend(ticket.size));
  if (HashBytes(block.view()) != ticket.checksum) FailDamaged();
}

void SpillStore::FailDamaged() const { throw Error(fmt::format("a block spilled to {} came back damaged", location_)); }

std::unique_ptr<SpillStore> OpenSpillStore(const std::string& location) {
  if (location.starts_with(kMemcachedScheme)) return MakeMemcachedStore(location);
  if (location.find("://") != std::string::npos) {
    throw UsageError(fmt::format("--spill takes a folder or memcached://HOST:PORT, not {}", Excerpt(location)));
  }
  if (!location.empty()) {
    // Better to learn it now than hours into the job. A default that is never needed may be anything.
    if (access((location + "/.").c_str(), W_OK) != 0) throw SystemError("cannot spill to", location);
    return MakeDirectoryStore(location);
  }
  for (const char* name : {"SLURM_TMPDIR", "TMPDIR"}) {
    if (const char* folder = std::getenv(name); folder != nullptr && *folder != '\0') return MakeDirectoryStore(folder);
  }
  return MakeDirectoryStore("/var/tmp");
}

}  // namespace muster
