#pragma once

#include "formats/parquet/metadata.h"

namespace muster::parquet {

// `stored` must give exactly as many bytes as `plain` has, or it throws Fault.
void Uncompress(Codec codec, std::string_view stored, std::span<char> plain);

void AppendCompressed(Buffer& out, Codec codec, std::string_view plain);

uint32_t ChecksumOf(std::string_view stored);

}  // namespace muster::parquet
