#pragma once

#include <memory>
#include <string>

#include "base/buffer.h"
#include "profile/recorder.h"

namespace muster {

// Where a rank keeps the blocks that its budget cannot. Every block is checked when it is read back, so a store that
// loses or damages one ends the job. Its users drop every block that they put, on failure too. Thread-safe.
class SpillStore {
 public:
  struct Ticket {
    uint64_t address = 0;
    uint64_t size = 0;
    uint64_t checksum = 0;
  };

  SpillStore(const SpillStore&) = delete;
  SpillStore& operator=(const SpillStore&) = delete;
  virtual ~SpillStore() = default;

  // `block` must not be empty.
  Ticket Put(Recorder& recorder, std::string_view block);

  // Replaces the contents of `block`.
  void Get(Recorder& recorder, const Ticket& ticket, Buffer& block);

  // Frees a block's space. Never throws.
  virtual void Drop(const Ticket& ticket) = 0;

  // The place, as --spill names it.
  const std::string& location() const { return location_; }

  // Whether spilled blocks still take up this host's memory.
  virtual bool IsInMemory() const { return false; }

 protected:
  explicit SpillStore(std::string location) : location_(std::move(location)) {}

  [[noreturn]] void FailDamaged() const;

  // Returns the block's address.
  virtual uint64_t Write(std::string_view block) = 0;
  virtual void Read(const Ticket& ticket, char* out) = 0;

 private:
  std::string location_;
};

// A store in one file of `folder`. The file has no name, so it goes away however the process ends. It is made on
// first use.
std::unique_ptr<SpillStore> MakeDirectoryStore(const std::string& folder);

inline constexpr std::string_view kMemcachedScheme = "memcached://";

// A store on the servers of "memcached://HOST:PORT,HOST:PORT,...", under keys that no other run has. Throws unless
// they all answer.
std::unique_ptr<SpillStore> MakeMemcachedStore(const std::string& location);

// The store that the value of --spill names. Empty means $SLURM_TMPDIR, $TMPDIR or /var/tmp, the first that is set.
std::unique_ptr<SpillStore> OpenSpillStore(const std::string& location);

}  // namespace muster
