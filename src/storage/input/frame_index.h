// Compressed files that can be read from the middle: BGZF, and zstd in frames that state their sizes.
#pragma once

#include <optional>
#include <vector>

#include "storage/input/input_file.h"

namespace muster {

struct FrameIndex {
  std::vector<InputPart> parts;
  uint64_t size = 0;  // Decompressed.
};

// Reads the headers of all frames, and groups those into parts of at least `part_bytes`. Nothing for a file of another
// kind, one of a single part, one with a frame longer than `longest_frame`, or one that is damaged.
std::optional<FrameIndex> IndexFrames(InputFile& file, uint64_t part_bytes, uint64_t longest_frame);

// BGZF ends with an empty block, since a file that is cut between two others is still sound gzip.
bool LacksEndOfBgzf(InputFile& file);

}  // namespace muster
