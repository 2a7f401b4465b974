#pragma once

#include "ops/rows/row_log.h"

namespace muster {

enum class JoinKind : uint8_t {
  kInner,
  kLeft,  // Also each left row that has no match, once, with no right value.
  kSemi,  // Only each left row that has a match, once, with no right value.
};

using JoinEmit = FunctionRef<void(Row left, std::optional<std::string_view> right)>;

// Joins the rows that one worker holds, and empties both logs. If the budget can hold the right side, that is indexed
// and the left streams past it; otherwise both sides are sorted and merged.
void JoinLocally(Runtime runtime, Worker& worker, JoinKind kind, RowLog& left, RowLog& right, JoinEmit emit);

}  // namespace muster
