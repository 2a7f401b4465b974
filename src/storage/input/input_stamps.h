// Whether input files still hold what they did.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "storage/file_identity.h"

namespace muster {

// A hash of the start, middle and end of a file's first `size` bytes. Nothing, and errno, if it cannot be opened.
std::optional<uint64_t> FingerprintOf(const std::string& path, uint64_t size);

// In nanoseconds since 1970. Nothing unless the path leads to a plain file.
std::optional<uint64_t> ModificationTimeOf(const std::string& path);

// Splits are read at different times, so a file that is rewritten meanwhile would give a mix of both versions.
class InputStamps {
 public:
  // Call it before reading. `size` is what listing found, or kEndOfInput. A pipe is ignored, and "-" is the file behind
  // standard input. Without a fingerprint, which costs three reads, a file that grows is taken to have been appended
  // to.
  void Add(const std::string& path, uint64_t size, bool with_fingerprint = true);

  // Call it after reading; it forgets all. Throws if a file has changed, and returns a warning for each that only grew.
  std::vector<std::string> Check();

 private:
  struct Stamp {
    FileIdentity identity;
    uint64_t size = 0;
    uint64_t modified_ns = 0;

    bool operator==(const Stamp&) const = default;
  };
  struct Stamped {
    std::string path;  // Absolute.
    size_t name_size;  // Of the end of the path, which the user gave.
    Stamp stamp;
    std::optional<uint64_t> fingerprint;
  };

  static std::optional<Stamp> StampOf(const std::string& path);

  std::deque<Stamped> files_;
};

}  // namespace muster
