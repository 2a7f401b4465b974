#include "profile/memory_trace.h"

#include <algorithm>
#include <condition_variable>
#include <fstream>

namespace muster {
namespace {

uint64_t StatusBytes(std::string_view field) {
  std::ifstream status("/proc/self/status");
  uint64_t kib = 0;
  for (std::string word; status >> word;) {
    if (word == field && status >> kib) break;
  }
  return kib * 1024;
}

}  // namespace

MemoryTrace::MemoryTrace(std::chrono::steady_clock::time_point origin)
    : thread_([this, origin](const std::stop_token& stop) {
        constexpr size_t kMostSamples = 128;
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any never;
        std::chrono::milliseconds interval(20);
        for (bool last = false; !last; never.wait_for(lock, stop, interval, [] { return false; })) {
          last = stop.stop_requested();
          samples_.push_back({std::chrono::duration<double>(std::chrono::steady_clock::now() - origin).count(),
                              StatusBytes("VmRSS:")});
          if (samples_.size() < kMostSamples) continue;
          for (size_t i = 0; i < kMostSamples / 2; ++i) {
            samples_[i] = std::ranges::max(samples_[2 * i], samples_[2 * i + 1], {}, &MemorySample::bytes);
          }
          samples_.resize(kMostSamples / 2);
          interval *= 2;
        }
      }) {}

std::vector<MemorySample> MemoryTrace::Stop() {
  thread_.request_stop();
  thread_.join();
  return std::move(samples_);
}

// Not getrusage: its maximum survives exec, so it can be the launcher's.
uint64_t PeakResidentBytes() { return StatusBytes("VmHWM:"); }

}  // namespace muster
