// The peer of muster spectra: what one would write by hand for the run and the definitions of `muster gen events`.
// It prints each spectrum's name, and the sums of its counts and of those times their channel numbers.
#include <array>
#include <boost/histogram/axis/regular.hpp>
#include <boost/histogram/histogram.hpp>
#include <boost/histogram/indexed.hpp>
#include <boost/histogram/make_histogram.hpp>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <vector>

namespace {

namespace bh = boost::histogram;

// Static axes and plain counters are Boost.Histogram's fastest form.
template <class... Bins>
auto MakeHistogram(Bins... bins) {
  return bh::make_histogram_with(std::vector<uint32_t>(), bh::axis::regular<>(bins, 0, 4096)...);
}

template <class T>
T At(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

bool InContour(float x, float y) {
  constexpr std::array<std::array<float, 2>, 8> kCorners = {
      {{300, 2800}, {1000, 1700}, {2000, 1080}, {3700, 670}, {3700, 420}, {2000, 700}, {1000, 1130}, {300, 1950}}};
  bool inside = false;
  for (size_t i = 0; i < kCorners.size(); ++i) {
    const auto [x1, y1] = kCorners[i];
    const auto [x2, y2] = kCorners[(i + 1) % kCorners.size()];
    if ((y1 <= y) != (y2 <= y) && x1 + (x2 - x1) / (y2 - y1) * (y - y1) <= x) inside = !inside;
  }
  return inside;
}

void Print(const char* name, const auto& histogram) {
  unsigned long long counts = 0;
  unsigned long long moment = 0;
  for (const auto& cell : bh::indexed(histogram)) {
    counts += *cell;
    for (const int channel : cell.indices()) moment += uint64_t{*cell} * channel;
  }
  std::printf("%s %llu %llu\n", name, counts, moment);
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  std::FILE* const file = argc == 2 ? std::fopen(argv[1], "rb") : nullptr;
  if (file == nullptr) return 1;
  std::vector raw(10, MakeHistogram(4096));
  auto pid = MakeHistogram(512, 512);
  auto gamma = MakeHistogram(512, 512);

  std::vector<char> buffer(256 << 10);
  size_t held = 0;
  while (const size_t got = std::fread(buffer.data() + held, 1, buffer.size() - held, file)) {
    const char* item = buffer.data();
    for (held += got; held >= 8 && At<uint32_t>(item) <= held; held -= At<uint32_t>(item), item += At<uint32_t>(item)) {
      if (At<uint32_t>(item + 4) != 30) continue;
      const char* const body = item + 8 + std::max(At<uint32_t>(item + 8), 4U);
      const size_t count = std::min<size_t>(At<uint16_t>(body) - 1, raw.size());
      std::array<double, 10> values{};
      for (size_t i = 0; i < count; ++i) raw[i](values[i] = At<uint16_t>(body + 2 + 2 * i));
      if (count >= 2) pid(values[0], values[1]);
      if (count >= 4 && InContour(static_cast<float>(values[0]), static_cast<float>(values[1])))
        gamma(values[2], values[3]);
    }
    std::memmove(buffer.data(), item, held);
  }

  Print("gamma-gamma", gamma);
  Print("pid", pid);
  for (char i = 0; i < 10; ++i) Print((std::string("raw.0") + static_cast<char>('0' + i)).c_str(), raw[i]);
}
