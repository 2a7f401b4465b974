#pragma once

#include <optional>

#include "storage/checkpoint/block_file.h"

namespace muster {

// The rows that one sink of one step was given, by any number of workers and runs.
struct SavedRows {
  uint64_t step = 0;
  uint64_t sink = 0;
  std::vector<SavedFile> files;
};

// One checkpoint. A job is a sequence of steps, the same on any layout; this says how far it has got.
struct Manifest {
  using Settings = std::vector<std::pair<std::string, std::string>>;

  // What a manifest's file holds. Every format begins with the same line, and ends with a checksum.
  std::string Serialise(std::string_view build) const;

  // Nothing if the bytes are damaged. Throws Error if they are of another format or build.
  static std::optional<Manifest> Parse(std::string_view bytes, std::string_view build);

  std::vector<const SavedFile*> Files() const;

  Settings settings;               // The options that bear on the result.
  std::vector<SavedFile> history;  // What the job has found and done, in order.
  uint64_t finished_steps = 0;
  std::optional<std::string> cut;  // How far the next step is, if it has begun.
  std::vector<SavedRows> rows;     // Those that are still needed.
};

}  // namespace muster
