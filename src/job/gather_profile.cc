#include "job/gather_profile.h"

#include <cmath>
#include <fstream>

#include <muster/detail/codec.h>

#include "base/text.h"
#include "cluster/clock.h"
#include "cluster/collectives.h"
#include "job/summary.h"

namespace muster {
namespace {

// A profile of this rank alone, by its own clock.
Profile OwnPart(const Job& job, MemoryTrace* memory) {
  Cluster& cluster = job.cluster();
  // Rank 0 holds all spans in the end.
  const size_t most_spans = std::clamp<size_t>(16'384 / cluster.workers(), 32, Recorder::kMaxSpans);
  Profile part;
  for (int thread = 0; thread < cluster.threads(); ++thread) {
    Recorder& recorder = cluster.worker(thread).recorder();
    recorder.Switch(Phase::kWait);
    recorder.Coarsen(most_spans);
    WorkerProfile worker{cluster.rank(), thread, cluster.machine().host, recorder.counters()};
    for (size_t phase = 0; phase < kPhaseCount; ++phase)
      worker.spans[phase] = recorder.spans(static_cast<Phase>(phase));
    part.workers.push_back(std::move(worker));
    part.observations.Merge(recorder.observations());
  }
  part.wall_s = cluster.elapsed_s();
  part.ranks = {{.cpus = cluster.machine().cpus.size(),
                 .unused_cpus = cluster.share().unused_cpus,
                 .cpu_share = cluster.share().cpus,
                 .cpu_s = cluster.cpu_s(),
                 .budget_bytes = cluster.share().memory,
                 .peak_memory_bytes = PeakResidentBytes(),
                 .outputs = job.files(),
                 .received_messages = cluster.network().received_messages()}};
  if (memory != nullptr) {
    part.ranks[0].sent_bytes = cluster.network().SentBytes();
    part.ranks[0].memory = memory->Stop();
  }
  // What a host held before is none of the job's.
  if (std::vector<MemorySample>& samples = part.ranks[0].memory; job.options().is_hosted) {
    const uint64_t before = samples.front().bytes;
    for (MemorySample& sample : samples) sample.bytes -= std::min(sample.bytes, before);
    part.ranks[0].peak_memory_bytes = std::ranges::max(samples, {}, &MemorySample::bytes).bytes;
  }
  return part;
}

// Moves a worker's spans to the job's clock. Before and after them it was waiting for the other ranks.
void Align(WorkerProfile& worker, double offset_s, double wall_s) {
  const int64_t offset = std::llround(offset_s * 1e9);
  const int64_t wall = std::llround(wall_s * 1e9);
  int64_t end = offset;
  for (std::vector<Span>& track : worker.spans) {
    for (Span& span : track) {
      span = {span.begin + offset, span.end + offset, span.inside};
      end = std::max(end, span.end);
    }
  }
  std::vector<Span>& waits = worker.spans[static_cast<size_t>(Phase::kWait)];
  if (offset > 0) waits.insert(waits.begin(), {0, offset, offset});
  if (wall > end) waits.push_back({end, wall, wall - end});
  for (size_t phase = 0; phase < kPhaseCount; ++phase) {
    for (const Span& span : worker.spans[phase]) worker.phase_s[phase] += SecondsOf(span.inside);
  }
}

}  // namespace

std::string OwnCommand() {
  std::ifstream file("/proc/self/cmdline");
  std::vector<std::string> words;
  for (std::string word; std::getline(file, word, '\0');)
    words.push_back(words.empty() ? word.substr(word.rfind('/') + 1) : word);
  // Profiles are passed around.
  for (size_t i = 1; i < words.size(); ++i) {
    if (words[i].starts_with("--token=")) words[i] = "--token=SECRET";
    if (words[i - 1] == "--token") words[i] = "SECRET";
  }
  return CommandText(words);
}

Profile GatherProfile(Job& job, MemoryTrace* memory) {
  Profile mine = OwnPart(job, memory);
  mine.ranks[0].clock_offset_s = ClockOffset(job.cluster());
  mine.ranks[0].threads_source = job.cluster().share().threads_source;
  detail::Bytes packed;
  detail::encode(packed, mine);

  Profile whole{.command = job.options().is_hosted ? job.options().command : OwnCommand(),
                .inputs = job.input_paths(),
                .spill_location = job.runtime().spill.location(),
                .spill_in_memory = job.runtime().spill.IsInMemory()};
  double earliest = 0;
  Decide(job.network(), job.main_worker(), packed.view(), [&](const std::vector<std::string_view>& all) {
    for (const std::string_view bytes : all) {
      auto part = detail::decoded<Profile>(bytes);
      earliest = std::min(earliest, part.ranks[0].clock_offset_s);
      whole.wall_s = std::max(whole.wall_s, part.wall_s + part.ranks[0].clock_offset_s);
      whole.observations.Merge(part.observations);
      whole.ranks.push_back(std::move(part.ranks[0]));
      std::ranges::move(part.workers, std::back_inserter(whole.workers));
    }
    return Buffer();
  });
  RemarkOnSkips(std::move(whole.observations.tallies), whole.observations.remarks);
  DropRepeats(whole.observations.remarks);
  for (const Remark& remark : whole.observations.remarks) Tell(job, remark);
  whole.notes = job.notes();
  whole.warnings.assign(job.warnings().begin(), job.warnings().end());
  whole.steps = job.steps();
  constexpr size_t kKeysShown = 5;
  for (KeyLoads& loads : whole.observations.keys) {
    loads.heaviest.resize(std::min(loads.heaviest.size(), kKeysShown));
    for (KeyLoads::Key& key : loads.heaviest) key.rows = std::round(key.rows);
  }
  whole.wall_s -= earliest;
  for (RankProfile& rank : whole.ranks) {
    rank.clock_offset_s -= earliest;
    for (MemorySample& sample : rank.memory) sample.time_s += rank.clock_offset_s;
  }
  for (WorkerProfile& worker : whole.workers) Align(worker, whole.ranks[worker.rank].clock_offset_s, whole.wall_s);
  return whole;
}

}  // namespace muster
