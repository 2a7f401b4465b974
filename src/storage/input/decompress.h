#pragma once

#include <memory>

#include "base/budget.h"
#include "storage/input/input_file.h"

namespace muster {

// The contents of a gzip, zstd, bzip2 or xz file, of any number of members; null for any other. `file` must be
// unread and outlive the result. Damaged or truncated data throws. So does a long window, unless the budget holds
// one like it for each of `streams_at_once`.
std::unique_ptr<ByteStream> Decompress(InputFile& file, Recorder& recorder, MemoryBudget& budget,
                                       uint64_t streams_at_once = 1);

// How many streams the budget holds at once, if they are like the file at `path`. At least one.
uint64_t StreamsThatFit(const std::string& path, const MemoryBudget& budget);

}  // namespace muster
