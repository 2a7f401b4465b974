// The formats that tables are read from and written in.
#pragma once

#include <span>

#include "formats/table/table_format.h"

namespace muster {

std::span<const TableFormat> AllFormats();

// These give null if there is none.
const TableFormat* FormatNamed(std::string_view name);
// By its extension, before any for compression.
const TableFormat* FormatOfPath(std::string_view path);
const TableFormat* FormatThatBegins(std::string_view head);

// "gzip", "zstd", "bzip2" or "xz" by the extension, or nothing.
std::string_view CompressionOfPath(std::string_view path);

// For a format that a product brings. Before any job.
void RegisterFormat(TableFormat format);

}  // namespace muster
