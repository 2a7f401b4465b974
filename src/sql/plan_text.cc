#include "sql/plan_text.h"

#include <fmt/core.h>

#include "base/units.h"

namespace muster::sql {
namespace {

std::string Indented(const std::string& text, size_t depth) {
  constexpr size_t kDeepestIndent = 100;
  return std::string(2 * std::min(depth, kDeepestIndent), ' ') + text + '\n';
}

}  // namespace

std::string TextOf(const std::vector<ExplainedStep>& steps) {
  std::string text;
  for (const ExplainedStep& step : steps) text += Indented(step.text, step.depth);
  return text;
}

std::string TextOf(const std::vector<StepProfile>& steps) {
  std::string text = fmt::format("{:>13} {:>8} {:>10}  step\n", "rows", "seconds", "spilled");
  for (const auto& [line, depth, rows, busy_s, spilled_bytes] : steps) {
    text += fmt::format("{:>13} {:8.3f} {:>10}  {}", FormatCount(rows), busy_s,
                        spilled_bytes > 0 ? FormatSize(spilled_bytes) : "-", Indented(line, depth));
  }
  return text;
}

}  // namespace muster::sql
