// Each function appends one piece of compressed data that stands by itself, and that depends only on the bytes given.
#pragma once

#include "base/buffer.h"

namespace muster {

void AppendGzipMember(Buffer& out, std::string_view bytes);

// A gzip member that states its own length, as in the BGZF of the SAM format. An empty one marks the end of a file.
inline constexpr size_t kLongestBgzfBlock = 65'280;
void AppendBgzfBlock(Buffer& out, std::string_view bytes);

// With its size and a checksum.
void AppendZstdFrame(Buffer& out, std::string_view bytes);

}  // namespace muster
