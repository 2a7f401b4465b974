#include "graph/generate.h"

#include <algorithm>
#include <numeric>
#include <string>

#include <fmt/format.h>

#include "base/random.h"

namespace muster::graph {
namespace {

constexpr uint64_t kRowsPerUser = 25;

uint64_t UsersForSize(uint64_t size) {
  const uint64_t digits = std::to_string(size / kRowsPerUser / 12).size();
  return std::max<uint64_t>(size / kRowsPerUser / (2 * digits + 2), 2);
}

}  // namespace

uint64_t Generate(const GenerateOptions& options, FunctionRef<void(std::string_view)> write) {
  const uint64_t users = options.users > 0 ? options.users : UsersForSize(options.size);
  Random random(options.seed);
  // Communities are ranges of users. Multiplying scatters them over the ids, as in real data.
  uint64_t stride = std::min<uint64_t>(users, UINT32_MAX) / 8 * 5 + 1;
  while (std::gcd(stride, users) != 1) ++stride;

  std::string text = fmt::format("# A generated social network of {} users, seed {}\n", users, options.seed);
  uint64_t rows = 0;
  const auto add = [&](uint64_t from, uint64_t to) {
    text.append(fmt::format_int(from * stride % users).c_str()).push_back(' ');
    text.append(fmt::format_int(to * stride % users).c_str()).push_back('\n');
    ++rows;
  };
  // Low numbers are the likelier.
  const auto skewed = [&](uint64_t count) {
    const double draw = random.Fraction();
    return static_cast<uint64_t>(draw * draw * static_cast<double>(count));
  };

  for (uint64_t first = 0, size = 0; first < users; first += size) {
    size = std::min(random.Between(40, 200), users - first);
    while (rows < (first + size) * kRowsPerUser) {
      const uint64_t from = first + random.Below(size);
      const uint64_t kind = random.Below(100);
      // One user in forty is followed from everywhere.
      const uint64_t to = kind < 88   ? first + skewed(size)
                          : kind < 97 ? 40 * skewed((users + 39) / 40)
                                      : random.Below(users);
      add(from, to);
      if (kind < 88 && random.Percent(12)) add(to, from);
    }
    if (text.size() < kMiB) continue;
    write(text);
    text.clear();
  }
  write(text);
  return rows;
}

}  // namespace muster::graph
