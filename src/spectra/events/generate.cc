#include "spectra/events/generate.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/buffer.h"
#include "base/random.h"
#include "formats/ring/ring_item.h"

namespace muster::spectra {
namespace {

constexpr uint32_t kParameters = 10;
constexpr uint32_t kEventBytes = 8 + BodyHeader::kBytes + 2 * (1 + kParameters);
constexpr uint32_t kEventsPerSecond = 20'000;
constexpr uint32_t kBegan = 1'700'000'000;
constexpr uint32_t kMilliseconds = 1000;  // The divisor of elapsed times.

// All in integers, so that a seed gives the same bytes on every processor.
class RunWriter {
 public:
  RunWriter(uint64_t seed, FunctionRef<void(std::string_view)> write) : random_(seed), write_(write) {}

  void Write(uint64_t events) {
    Item(RingType::kRingFormat, {12});
    StateChange(RingType::kBeginRun);
    while (events_ < events) {
      Event();
      if (events_ % (2 * kEventsPerSecond) == 0 || events_ == events) Counts();
      if (out_.size() < 1 << 16) continue;
      write_(out_.view());
      out_.Clear();
    }
    StateChange(RingType::kEndRun);
    write_(out_.view());
  }

 private:
  uint32_t elapsed() const { return static_cast<uint32_t>(events_ * kMilliseconds / kEventsPerSecond); }
  uint32_t now() const { return kBegan + elapsed() / kMilliseconds; }

  void Item(RingType type, std::initializer_list<uint32_t> fields, std::string_view text = {}) {
    out_.Put(std::array{static_cast<uint32_t>(12 + 4 * fields.size() + text.size()), static_cast<uint32_t>(type), 4U});
    for (const uint32_t field : fields) out_.Put(field);
    out_.Append(text);
  }

  void StateChange(RingType type) {
    std::string title = "Invented data: a telescope and a gamma-ray array";
    title.resize(81);
    Item(type, {1, elapsed(), now(), kMilliseconds, 0}, title);
  }

  // The scalers count accepted triggers, and those with the ones lost to dead time.
  void Counts() {
    const auto accepted = static_cast<uint32_t>(events_ - std::exchange(counted_, events_));
    Item(RingType::kScalers, {std::exchange(counted_at_, elapsed()), elapsed(), now(), kMilliseconds, 2, 1, 0, accepted,
                              accepted + accepted / 16});
    Item(RingType::kEventCount,
         {elapsed(), kMilliseconds, now(), 0, static_cast<uint32_t>(events_), static_cast<uint32_t>(events_ >> 32)});
  }

  // Nearly normal: the sum of four uniform draws.
  int64_t Around(int64_t centre, int64_t sigma) {
    const uint64_t bits = random_.Next();
    int64_t sum = 0;
    for (int shift = 0; shift < 64; shift += 16) sum += static_cast<int64_t>(bits >> shift & 0xFFFF);
    return centre + (sum - 131'070) * sigma / 37'837;
  }

  // A line of the particle's own, a line of the room's, or a Compton continuum.
  int64_t GammaRay(size_t particle, int64_t gain) {
    constexpr std::array<int64_t, 3> kLines = {662, 1173, 1779};
    const int64_t line = random_.Percent(70) ? kLines[particle] : random_.Percent(60) ? 511 : 1461;
    const auto scattered = static_cast<int64_t>(std::min(random_.Below(line), random_.Below(2 * line)));
    return Around((random_.Percent(35) ? line : scattered * 4 / 5) * gain / 50, 6 + line / 150);
  }

  void Event() {
    const size_t particle = std::min(random_.Below(3), random_.Below(3));
    const auto energy = static_cast<int64_t>(300 + random_.Below(1700) + random_.Below(1700));
    out_.Put(std::array<uint32_t, 3>{kEventBytes, static_cast<uint32_t>(RingType::kPhysicsEvent), BodyHeader::kBytes});
    out_.Put(BodyHeader{timestamp_ += 1 + random_.Below(10'000)});
    const auto put = [&](int64_t value) { out_.Put(static_cast<uint16_t>(std::clamp<int64_t>(value, 0, 4095))); };
    put(1 + kParameters);
    put(energy);
    // Energy loss falls as the energy rises, in a band for each kind of particle.
    put(Around(static_cast<int64_t>(1 + particle) * 1'200'000 / (energy + 700), 22));
    for (int64_t detector = 0; detector < kParameters - 2; ++detector) put(GammaRay(particle, 96 + detector));
    ++events_;
  }

  Random random_;
  FunctionRef<void(std::string_view)> write_;
  Buffer out_;
  uint64_t events_ = 0;
  uint64_t timestamp_ = 0;
  uint64_t counted_ = 0;
  uint32_t counted_at_ = 0;
};

}  // namespace

uint64_t Generate(const GenerateOptions& options, FunctionRef<void(std::string_view)> write) {
  const uint64_t events = std::max<uint64_t>(options.size / kEventBytes, 1);
  RunWriter(options.seed, write).Write(events);
  return events;
}

uint64_t GeneratePaced(const GenerateOptions& options, uint64_t events_per_second, Worker& worker, OutputFile& file) {
  const Recorder::Clock::time_point start = Recorder::Clock::now();
  const uint64_t step = std::max<uint64_t>(events_per_second / 20, 1) * kEventBytes;
  uint64_t written = 0;
  return Generate(options, [&](std::string_view bytes) {
    while (!bytes.empty()) {
      const std::chrono::duration<double> due(static_cast<double>(written) / kEventBytes /
                                              static_cast<double>(events_per_second));
      std::this_thread::sleep_until(start + due);
      worker.Poll();
      const std::string_view part = bytes.substr(0, step);
      file.Write(worker, part);
      file.PublishSoFar(worker);
      written += part.size();
      bytes.remove_prefix(part.size());
    }
  });
}

std::string GeneratedDefinitions() {
  std::string text =
      "# event.raw.00 is a particle's energy, .01 its energy loss, and .02 to .09 are gamma-ray detectors.\n";
  for (uint32_t i = 0; i < kParameters; ++i)
    text += fmt::format("spectrum raw.{0:02} 1 event.raw.{0:02} {{{{0 4096 4096}}}}\n", i);
  return text + R"(spectrum pid 2 {event.raw.00 event.raw.01} {{0 4096 512} {0 4096 512}}
spectrum gamma-gamma 2 {event.raw.02 event.raw.03} {{0 4096 512} {0 4096 512}}

# The middle band of pid.
gate middle c {event.raw.00 event.raw.01 {{300 2800} {1000 1700} {2000 1080} {3700 670} {3700 420} {2000 700} {1000 1130} {300 1950}}}
applygate middle gamma-gamma
)";
}

}  // namespace muster::spectra
