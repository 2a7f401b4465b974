#include "profile/remark.h"

#include <algorithm>
#include <tuple>

#include <fmt/core.h>

#include "base/units.h"

namespace muster {

std::string Remark::Text() const {
  return fmt::format("{}: {}{}; {}", input_name, what,
                     count > 1 ? fmt::format(" ({} in all)", FormatCountOf(count, unit)) : "", advice);
}

void AddRemark(std::vector<Remark>& remarks, const Remark& more) {
  const auto same = std::ranges::find_if(remarks, [&](const Remark& known) {
    return known.scan == more.scan && known.level == more.level && known.advice == more.advice;
  });
  if (same == remarks.end()) return remarks.push_back(more);
  const uint64_t count = same->count + more.count;
  if (std::tie(more.input, more.offset) < std::tie(same->input, same->offset)) *same = more;
  same->count = count;
}

void RemarkOnSkips(std::vector<InputTally> tallies, std::vector<Remark>& remarks) {
  const auto key = [](const InputTally& tally) { return std::pair(tally.scan, tally.input); };
  std::ranges::sort(tallies, {}, key);
  for (auto next = tallies.begin(); next != tallies.end();) {
    InputTally sum = *next++;
    for (; next != tallies.end() && key(*next) == key(sum); ++next) {
      sum.kept += next->kept;
      sum.skipped += next->skipped;
      if (next->skipped > 0) sum.input_name = next->input_name;
    }
    if (sum.skipped <= sum.kept) continue;
    AddRemark(remarks, {.what = fmt::format("most of this file was skipped, {} of {}", FormatCount(sum.skipped),
                                            FormatCountOf(sum.skipped + sum.kept, "record")),
                        .advice = "it may be misread, and without --on-error skip the first fault is shown",
                        .input_name = sum.input_name,
                        .input = sum.input,
                        .scan = sum.scan});
  }
}

void DropRepeats(std::vector<Remark>& remarks) {
  const auto key = [](const Remark& remark) { return std::tie(remark.input_name, remark.offset, remark.advice); };
  std::ranges::sort(remarks, [&](const Remark& a, const Remark& b) {
    return std::pair(key(a), b.count) < std::pair(key(b), a.count);
  });
  remarks.erase(std::ranges::unique(remarks, {}, key).begin(), remarks.end());
}

}  // namespace muster
