// Tables as lines of text, perhaps compressed.
#pragma once

#include "formats/table/table_sink.h"

namespace muster {

// Every sink of text takes this option, which only CSV heeds. No script can spell it.
inline constexpr const char* kSpreadsheetSafe = "--spreadsheet-safe";

std::unique_ptr<TableSink> MakeCsvSink();
std::unique_ptr<TableSink> MakeNdjsonSink();

// Cells for a terminal, each ended by a tab, for the caller to align.
std::unique_ptr<TableSink> MakeCellSink();

}  // namespace muster
