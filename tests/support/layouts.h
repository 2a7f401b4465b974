// Runs a test's body as a job on in-process ranks.
#pragma once

#include <array>
#include <functional>
#include <ostream>
#include <span>

#include "base/units.h"
#include "ops/rows/rows.h"
#include "support/effort.h"

namespace muster::testing {

struct Layout {
  int ranks = 1;
  int threads = 1;
  uint64_t memory = 256 * kMiB;
  size_t frame_bytes = Network::kDefaultFrameBytes;
  uint64_t hash_mask = ~uint64_t{0};
  const char* spill = "";
};

std::ostream& operator<<(std::ostream& out, const Layout& layout);

// 1, 2, 3, 5 and 8 workers, as threads and as ranks.
inline constexpr std::array<Layout, 5> kAwkwardLayouts = {{{1, 1}, {1, 2}, {3, 1}, {5, 1}, {4, 2}}};

// Those, and layouts with tiny budgets and so tiny blocks, tiny messages, and hashes that collide.
inline constexpr std::array<Layout, 9> kHarshLayouts = {{
    {1, 1},
    {1, 2},
    {5, 1},
    {4, 2},
    {1, 1, 16 * kKiB},
    {1, 3, 64 * kKiB},
    {3, 2, 64 * kKiB, 64},
    {2, 2, 64 * kKiB, 4096, 0},
    {3, 1, 256 * kKiB, 4096, 0x8000000000000007},
}};

// All or, under the sanitizers, the last few, which are the hardest.
inline std::span<const Layout> LayoutsOf(std::span<const Layout> all) { return all.last(Seeds(all.size())); }

struct Outcome {
  std::string failure;             // Empty if there was none.
  std::vector<Counters> counters;  // Of each worker.

  uint64_t Total(uint64_t Counters::* counter) const;
};

// Calls `body` on every rank. All must agree on the failure, and give the budget back whole.
Outcome TryOn(const Layout& layout, const std::function<void(Runtime)>& body);

// TryOn, for a job that must succeed.
Outcome RunOn(const Layout& layout, const std::function<void(Runtime)>& body);

}  // namespace muster::testing
