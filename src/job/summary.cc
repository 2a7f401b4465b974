#include "job/summary.h"

#include <fmt/core.h>

#include "base/units.h"
#include "cluster/collectives.h"
#include "report/findings.h"

namespace muster {
namespace {

std::string TooManyThreads(Cluster& cluster) {
  const size_t cpus = cluster.machine().cpus.size();
  if (static_cast<size_t>(cluster.threads()) <= cpus) return "";
  return fmt::format(
      "{0} threads share {1}{2}; if a launcher bound the process, use mpirun --bind-to none or srun --cpus-per-task "
      "{0}",
      cluster.threads(), FormatCountOf(cpus, "CPU"),
      cluster.ranks() > 1 ? fmt::format(" on rank {}", cluster.rank()) : "");
}

std::string TooMuchMemory(Cluster& cluster) {
  const Share& share = cluster.share();
  if (share.memory_limit == 0 || share.memory <= share.memory_limit) return "";
  return fmt::format(
      "--memory is {}, but the cgroup or Slurm allows {} only {}; the job may be killed before it spills",
      FormatSize(share.memory), cluster.network().NameOf(cluster.rank()), FormatSize(share.memory_limit));
}

}  // namespace

std::vector<std::string> StartWarnings(Cluster& cluster) {
  // Ranks are mostly started alike, so the first says it for all.
  const auto first_said = [](const std::vector<std::string_view>& all) {
    for (const std::string_view warning : all) {
      if (!warning.empty()) return Buffer(warning);
    }
    return Buffer();
  };
  std::vector<std::string> warnings;
  for (const std::string& mine : {TooManyThreads(cluster), TooMuchMemory(cluster)}) {
    std::string first = Decide(cluster.network(), cluster.worker(0), mine, first_said);
    if (!first.empty()) warnings.push_back(std::move(first));
  }
  return warnings;
}

void Tell(Job& job, const Remark& remark) {
  remark.level == Remark::Level::kWarning ? job.Warn(remark.Text()) : job.Note(remark.Text());
}

std::string Summary(const Job& job, const Profile& profile) {
  const uint64_t skipped = profile.Total(&Counters::skipped);
  const std::string skips = FormatCountOf(skipped, "record") + " with a bad value skipped";
  // No record is dropped uncounted, not even quietly.
  if (job.options().quiet || job.options().is_hosted) return skipped > 0 ? "warning: " + skips : "";

  std::string text = "done in " + FormatDuration(profile.wall_s);
  if (const uint64_t bytes = profile.Total(&Counters::bytes); bytes > 0) {
    text +=
        fmt::format(": {}, {} at {}/s", FormatCountOf(profile.Total(&Counters::records), "record"), FormatSize(bytes),
                    FormatSize(static_cast<uint64_t>(static_cast<double>(bytes) / profile.wall_s)));
  }
  if (skipped > 0) text += "\n  " + skips;
  for (const std::string& note : job.notes()) text += "\n  " + note;

  text += fmt::format("\n  makespan {}, total work {}, skew {:.2f}; {} shuffled, {} spilled",
                      FormatDuration(profile.makespan_s()), FormatDuration(profile.total_work_s()), profile.skew(),
                      FormatSize(profile.Total(&Counters::shuffled_bytes)),
                      FormatSize(profile.Total(&Counters::spilled_bytes)));
  const Cluster& cluster = job.cluster();
  const Share& share = cluster.share();
  text += fmt::format("\n  {} on {} (from {}); peak memory {} of {} a rank (from {})",
                      FormatCountOf(cluster.workers(), "worker"), FormatCountOf(cluster.ranks(), "rank"),
                      share.threads_source, FormatSize(profile.peak_memory_bytes()), FormatSize(share.memory),
                      share.memory_source);
  for (const Finding& finding : FindingsOf(profile)) {
    text += fmt::format("\n  {}: {}\n    try: {}", finding.title, finding.evidence, finding.advice);
  }
  return text;
}

}  // namespace muster
