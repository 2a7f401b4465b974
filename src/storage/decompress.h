#pragma once

#include <memory>

#include "storage/input_file.h"

namespace muster {

// The contents of a gzip or zstd file, of any number of members; null for a file that is neither. `file` must be
// unread and outlive the result. Damaged or truncated data throws, and so does a zstd window beyond what
// `memory_bytes` allows.
std::unique_ptr<ByteStream> Decompress(InputFile& file, Recorder& recorder, uint64_t memory_bytes);

}  // namespace muster
