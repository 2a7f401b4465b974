#include "job/summary.h"

#include <fmt/core.h>

#include "base/units.h"
#include "cluster/collectives.h"

namespace muster {

std::vector<std::string> StartWarnings(Cluster& cluster) {
  std::string mine;
  if (const size_t cpus = cluster.machine().cpus.size(); static_cast<size_t>(cluster.threads()) > cpus) {
    mine = fmt::format("{} threads share {}", cluster.threads(), FormatCountOf(cpus, "CPU"));
    if (cluster.ranks() > 1) mine += fmt::format(" on rank {}", cluster.rank());
    mine += fmt::format("; if a launcher bound the process, use mpirun --bind-to none or srun --cpus-per-task {}",
                        cluster.threads());
  }
  // Ranks are mostly started alike, so the first says it for all.
  std::string first = Decide(cluster.network(), cluster.worker(0), mine, [](const std::vector<std::string_view>& all) {
    for (const std::string_view warning : all) {
      if (!warning.empty()) return Buffer(warning);
    }
    return Buffer();
  });
  if (first.empty()) return {};
  return {std::move(first)};
}

Profile GatherProfile(Cluster& cluster, bool with_spans) {
  Profile profile{.wall_s = cluster.elapsed_s()};
  const uint64_t peak_memory_bytes = PeakResidentBytes();
  Buffer mine;
  for (int thread = 0; thread < cluster.threads(); ++thread) {
    Recorder& recorder = cluster.worker(thread).recorder();
    recorder.Switch(Phase::kWait);
    WorkerProfile worker = WorkerProfile::From(recorder, with_spans);
    worker.rank = cluster.rank();
    worker.thread = thread;
    worker.host = cluster.machine().host;
    worker.peak_memory_bytes = peak_memory_bytes;
    worker.AppendTo(mine);
  }
  Decide(cluster.network(), cluster.worker(0), mine.view(), [&](const std::vector<std::string_view>& ranks) {
    for (const std::string_view bytes : ranks) {
      for (ByteReader in(bytes); !in.done();) profile.workers.push_back(WorkerProfile::ReadFrom(in));
    }
    return Buffer();
  });
  return profile;
}

std::string Summary(const Job& job, const Profile& profile) {
  const uint64_t skipped = profile.Total(&Counters::skipped);
  const std::string skips = FormatCountOf(skipped, "record") + " with a bad value skipped";
  // No record is dropped uncounted, not even quietly.
  if (job.options().quiet) return skipped > 0 ? "warning: " + skips : "";

  std::string text = "done in " + FormatDuration(profile.wall_s);
  if (const uint64_t bytes = profile.Total(&Counters::bytes); bytes > 0) {
    text +=
        fmt::format(": {}, {} at {}/s", FormatCountOf(profile.Total(&Counters::records), "record"), FormatSize(bytes),
                    FormatSize(static_cast<uint64_t>(static_cast<double>(bytes) / profile.wall_s)));
  }
  if (skipped > 0) text += "\n  " + skips;
  for (const std::string& note : job.notes()) text += "\n  " + note;

  const Cluster& cluster = job.cluster();
  const Share& share = cluster.share();
  text += fmt::format("\n  {} on {} (from {}); peak memory {} of {} a rank (from {})",
                      FormatCountOf(cluster.workers(), "worker"), FormatCountOf(cluster.ranks(), "rank"),
                      share.threads_source, FormatSize(profile.peak_memory_bytes()), FormatSize(share.memory),
                      share.memory_source);
  if (const uint64_t spilled = profile.Total(&Counters::spilled_bytes); spilled > 0) {
    const SpillStore& store = job.runtime().spill;
    text += fmt::format("\n  {} spilled to {}", FormatSize(spilled), store.location());
    if (store.IsInMemory()) text += "\n  warning: that is a tmpfs, so spilling saves no memory; give --spill a disk";
  }
  return text;
}

}  // namespace muster
