#include "profile/profile.h"

#include <algorithm>
#include <fstream>
#include <numeric>

namespace muster {

WorkerProfile WorkerProfile::From(const Recorder& recorder, bool keep_spans) {
  WorkerProfile worker;
  worker.counters = recorder.counters();
  for (size_t phase = 0; phase < kPhaseCount; ++phase) {
    const std::vector<Span>& spans = recorder.spans(static_cast<Phase>(phase));
    for (const Span& span : spans) worker.phase_s[phase] += static_cast<double>(span.inside) * 1e-9;
    if (keep_spans) worker.spans[phase] = spans;
  }
  return worker;
}

void WorkerProfile::AppendTo(Buffer& out) const {
  out.Put(rank);
  out.Put(thread);
  out.PutText(host);
  out.Put(peak_memory_bytes);
  out.Put(counters);
  out.Put(phase_s);
  for (const std::vector<Span>& track : spans) {
    out.Put<uint64_t>(track.size());
    for (const Span& span : track) out.Put(span);
  }
}

WorkerProfile WorkerProfile::ReadFrom(ByteReader& in) {
  WorkerProfile worker;
  worker.rank = in.Get<int>();
  worker.thread = in.Get<int>();
  worker.host = in.GetText();
  worker.peak_memory_bytes = in.Get<uint64_t>();
  worker.counters = in.Get<Counters>();
  worker.phase_s = in.Get<decltype(phase_s)>();
  for (std::vector<Span>& track : worker.spans) {
    track.resize(in.Get<uint64_t>());
    for (Span& span : track) span = in.Get<Span>();
  }
  return worker;
}

double WorkerProfile::busy_s() const {
  static_assert(static_cast<int>(Phase::kWait) == 0);
  return std::accumulate(phase_s.begin() + 1, phase_s.end(), 0.0);
}

double Profile::makespan_s() const {
  double largest = 0;
  for (const WorkerProfile& worker : workers) largest = std::max(largest, worker.busy_s());
  return largest;
}

double Profile::total_work_s() const {
  double total = 0;
  for (const WorkerProfile& worker : workers) total += worker.busy_s();
  return total;
}

double Profile::skew() const {
  const double total = total_work_s();
  return total > 0 ? makespan_s() * static_cast<double>(workers.size()) / total : 1;
}

uint64_t Profile::peak_memory_bytes() const {
  uint64_t largest = 0;
  for (const WorkerProfile& worker : workers) largest = std::max(largest, worker.peak_memory_bytes);
  return largest;
}

uint64_t Profile::Total(uint64_t Counters::* counter) const {
  uint64_t total = 0;
  for (const WorkerProfile& worker : workers) total += worker.counters.*counter;
  return total;
}

uint64_t PeakResidentBytes() {
  // Not getrusage: its maximum survives exec, so it can be the launcher's.
  std::ifstream status("/proc/self/status");
  uint64_t kib = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:" && status >> kib) break;
  }
  return kib * 1024;
}

}  // namespace muster
