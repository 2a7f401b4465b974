#include "report/findings.h"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "base/units.h"
#include "profile/timeline.h"

namespace muster {
namespace {

// A loss of less time than this is not worth a reader's.
constexpr double kWorthSaying = 0.2;

// For keys: fewer rows, or less skew, say nothing.
constexpr double kFewRows = 5000;
constexpr double kSkewWorthSaying = 1.35;

class Diagnosis {
 public:
  explicit Diagnosis(const Profile& profile)
      : profile_(profile), workers_(static_cast<double>(profile.workers.size())) {}

  std::vector<Finding> Run() {
    for (const KeyLoads& loads : profile_.observations.keys) FindHotKey(loads);
    if (!one_owner_is_loaded_) FindUnevenKeys();
    const bool crowded = FindCrowdedCpus();
    FindUnusedCpus();
    FindSpilling();
    // After these, idle or uneven workers are no news.
    if (FindStream() || workers_ < 2 || FindTooShort()) return findings_;
    if (!crowded && profile_.observations.longest_stream.name.empty()) FindSlowHost();
    FindSerialStretch(FindIdleWorkers());
    return findings_;
  }

 private:
  bool Add(Finding finding) {
    findings_.push_back(std::move(finding));
    return true;
  }

  void FindHotKey(const KeyLoads& loads) {
    if (loads.heaviest.empty() || loads.rows < kFewRows || workers_ < 2) return;
    const double share = std::min(loads.heaviest[0].rows / loads.rows, 1.0);
    // Where a key's rows are spread it costs no balance, but one that drowns many others is seldom meant.
    if (loads.spread ? share < 0.5 || loads.distinct < 10 : share * workers_ < kSkewWorthSaying) return;
    const std::string& name = loads.heaviest[0].name;
    const std::string key = name.empty() ? fmt::format("{} has no key to divide its rows by", loads.operation)
                                         : fmt::format("key {} has about {} of the rows of {}", name,
                                                       FormatPercent(share), loads.operation);
    if (loads.spread) {
      Add({"hot_key", "hot key", key + "; they were spread over the workers",
           "if it stands for a missing value, filter it out before the join"});
    } else {
      one_owner_is_loaded_ =
          Add({"hot_key", "hot key",
               fmt::format("{}, so one worker had at least {:.1f} times its fair share", key, share * workers_),
               name.empty() ? "give it a key, as PARTITION BY does a window, or aggregate first"
                            : "divide by a finer key, or aggregate first; muster plan compares keys"});
    }
  }

  // No one key is to blame, but there are too few to even out.
  void FindUnevenKeys() {
    const auto total = static_cast<double>(profile_.Total(&Counters::grouped_rows));
    const auto rows_of = [](const WorkerProfile& worker) { return static_cast<double>(worker.counters.grouped_rows); };
    const auto most = std::ranges::max_element(profile_.workers, {}, rows_of);
    if (total < kFewRows || rows_of(*most) * workers_ < total * kSkewWorthSaying || profile_.wall_s < kWorthSaying)
      return;
    const auto idle = std::ranges::count(profile_.workers, 0.0, rows_of);
    one_owner_is_loaded_ =
        Add({"uneven_keys", idle > 0 ? "idle workers" : "uneven keys",
             fmt::format("the keys gave {} {} of the grouped rows, and {} of {} none",
                         NameOfWorker(profile_, most - profile_.workers.begin()), FormatPercent(rows_of(*most) / total),
                         idle, FormatCountOf(profile_.workers.size(), "worker")),
             "divide by a key with more values; muster plan compares keys"});
  }

  bool FindCrowdedCpus() {
    const std::optional<size_t> crowded = profile_.CrowdedRank();
    if (!crowded) return false;
    const RankProfile& rank = profile_.ranks[*crowded];
    const size_t threads = profile_.ThreadsOfRanks()[*crowded];
    const bool bound = rank.cpus == 1 && threads > 1;
    if (!bound && profile_.wall_s < kWorthSaying) return true;
    return Add({bound ? "bound_threads" : "oversubscribed",
                bound ? "threads bound to one core" : "more workers than cores",
                fmt::format("{} had {} on {:.3g} {}, and got {} of CPU time in {}",
                            profile_.ranks.size() > 1 ? fmt::format("rank {}", *crowded) : "the process",
                            FormatCountOf(threads, "thread"), rank.cpu_share, rank.cpu_share == 1 ? "CPU" : "CPUs",
                            FormatDuration(rank.cpu_s), FormatDuration(profile_.wall_s)),
                bound ? fmt::format("mpirun --bind-to none, or srun --cpus-per-task {}", threads)
                      : "fewer ranks or --threads, or more CPUs"});
  }

  void FindUnusedCpus() {
    const auto rank = std::ranges::find_if(profile_.ranks,
                                           [](const RankProfile& one) { return one.cpus == 1 && one.unused_cpus > 0; });
    if (rank == profile_.ranks.end() || profile_.wall_s < kWorthSaying || !findings_.empty()) return;
    Add({"bound_threads", "threads bound to one core",
         fmt::format("rank {} was bound to one core, while {} of its host had no rank", rank - profile_.ranks.begin(),
                     FormatCountOf(rank->unused_cpus, "CPU")),
         "mpirun --bind-to none, or more ranks"});
  }

  void FindSpilling() {
    const uint64_t spilled = profile_.Total(&Counters::spilled_bytes);
    if (spilled == 0) return;
    double seconds = 0;
    for (const WorkerProfile& worker : profile_.workers) seconds += worker.seconds_in(Phase::kSpill);
    Add({"spilling", "spilling",
         fmt::format("{} spilled to {}, which took {} of the busy time", FormatSize(spilled), profile_.spill_location,
                     FormatPercent(seconds / profile_.total_work_s())),
         profile_.spill_in_memory ? "a disk for --spill: that is a tmpfs, so spilling saves no memory"
         : profile_.spill_location.starts_with("memcached://")
             ? "more --memory or more hosts, or servers on a faster network"
             : "more --memory or more hosts, or a faster disk for --spill"});
  }

  bool FindStream() {
    const Stream& stream = profile_.observations.longest_stream;
    const double efficiency = profile_.parallel_efficiency();
    if (stream.seconds < std::max(kWorthSaying, 0.4 * profile_.wall_s) || efficiency > 0.8) return false;
    return Add({"unsplittable_input", "input that cannot be split",
                fmt::format("{} is {}, so one worker read it for {}; the workers were busy {} of the time", stream.name,
                            stream.compressed ? "compressed" : "a pipe", FormatDuration(stream.seconds),
                            FormatPercent(efficiency)),
                stream.compressed ? "decompress it once, or keep it as several compressed files"
                                  : "read a file, or speed up what writes to the pipe"});
  }

  bool FindTooShort() {
    if (profile_.ranks.size() < 2 || profile_.startup_s < kWorthSaying / 2 ||
        profile_.total_work_s() > profile_.startup_s + profile_.wall_s || profile_.wall_s > 2 * profile_.startup_s) {
      return false;
    }
    return Add(
        {"too_short", "too short for its ranks",
         fmt::format("starting {} took {}, and all their work only {}", FormatCountOf(profile_.ranks.size(), "rank"),
                     FormatDuration(profile_.startup_s), FormatDuration(profile_.total_work_s())),
         "run it on threads, without a launcher"});
  }

  // Compares how fast hosts get through their input or, on one host, how fast its ranks do.
  void FindSlowHost() {
    struct Pace {
      double rate() const { return bytes / seconds; }

      std::string name;
      double bytes = 0;
      double seconds = 0;
    };
    const bool one_host = std::ranges::count(profile_.workers, profile_.workers[0].host, &WorkerProfile::host) ==
                          std::ssize(profile_.workers);
    std::map<std::string, Pace> by_name;
    for (const WorkerProfile& worker : profile_.workers) {
      if (worker.counters.bytes == 0 || worker.counters.scanning_s == 0) continue;
      const std::string name = one_host ? fmt::format("rank {} on {}", worker.rank, worker.host) : worker.host;
      Pace& pace = by_name.try_emplace(name, Pace{name}).first->second;
      pace.bytes += static_cast<double>(worker.counters.bytes);
      pace.seconds += worker.counters.scanning_s;
    }
    std::vector<Pace> paces;
    paces.reserve(by_name.size());
    for (const auto& [name, pace] : by_name) paces.push_back(pace);
    if (paces.size() < 2) return;
    std::ranges::sort(paces, {}, &Pace::rate);
    const double usual = paces[paces.size() / 2].rate();
    if (paces[0].rate() > usual / 2 || paces[0].seconds < 2 * kWorthSaying) return;
    Add({"slow_host", "slow host",
         fmt::format("a worker of {} got through {}/s, against {}/s elsewhere", paces[0].name,
                     FormatSize(static_cast<uint64_t>(paces[0].rate())), FormatSize(static_cast<uint64_t>(usual))),
         "look there for another job, throttling or a slow disk; or leave it out"});
  }

  bool FindIdleWorkers() {
    const double makespan = profile_.makespan_s();
    const double fair_records = static_cast<double>(profile_.Total(&Counters::records)) / workers_;
    const auto idle = std::ranges::count_if(profile_.workers, [&](const WorkerProfile& worker) {
      return worker.busy_s() < makespan / 4 && static_cast<double>(worker.counters.records) < fair_records / 10;
    });
    if (static_cast<double>(idle) * 10 < workers_ || makespan < kWorthSaying) return false;
    return Add({"idle_workers", "idle workers",
                fmt::format("{} of {} got next to none of the input, which made {}", idle,
                            FormatCountOf(profile_.workers.size(), "worker"),
                            FormatCountOf(profile_.Total(&Counters::splits), "split")),
                "a smaller --split-size or fewer workers; under --local-inputs, pieces of like size on each host"});
  }

  void FindSerialStretch(bool others_idle) {
    const SerialTime serial(profile_);
    const double seconds = serial.end_s - serial.begin_s;
    if (seconds < std::max(kWorthSaying, profile_.wall_s / 4) || (others_idle && seconds > 0.8 * profile_.wall_s))
      return;
    const bool writes = profile_.workers[serial.worker].seconds_in(Phase::kWrite) > seconds / 10;
    const char* const advice = one_owner_is_loaded_ ? "even out the keys first"
                               : writes
                                   ? "ask for less output or, on several ranks, write parts with --out DIR/"
                                   : "more workers will not shorten it; --report shows what comes before and after";
    const bool tail = serial.end_s > 0.9 * profile_.wall_s;
    Add({"serial_tail", tail ? "serial tail" : "serial stretch",
         fmt::format("{} worked alone for {} from {} on, {} of the run, mostly in the phase {}",
                     NameOfWorker(profile_, serial.worker), FormatDuration(seconds), FormatDuration(serial.begin_s),
                     FormatPercent(seconds / profile_.wall_s), PhaseName(serial.phase)),
         advice});
  }

  const Profile& profile_;
  const double workers_;
  std::vector<Finding> findings_;
  bool one_owner_is_loaded_ = false;
};

}  // namespace

std::vector<Finding> FindingsOf(const Profile& profile) { return Diagnosis(profile).Run(); }

std::string AccountOfWaiting(const Profile& profile) {
  const double efficiency = profile.parallel_efficiency();
  if (efficiency >= 0.8) return "";
  const Stream& stream = profile.observations.longest_stream;
  const double uneven = profile.communication_efficiency() - efficiency;
  const double idle = 1 - profile.communication_efficiency();
  const bool alone = profile.workers.size() == 1;
  const std::string slowest = NameOfWorker(profile, profile.slowest_worker());
  std::string text =
      fmt::format("The {} busy for {} of the run.", alone ? "worker was" : "workers were", FormatPercent(efficiency));
  if (uneven >= 0.005) {
    text += fmt::format(" Uneven work took {}: {} was busy for {}, and the mean was {}.", FormatPercent(uneven),
                        slowest, FormatSeconds(profile.makespan_s()),
                        FormatSeconds(profile.total_work_s() / static_cast<double>(profile.workers.size())));
  }
  if (idle >= 0.005) {
    const std::string cause = stream.seconds > 0.4 * profile.wall_s ? "for " + stream.name
                              : alone                               ? "for input, or for room to write"
                                      : "for input, for messages, or for its turn in a step that one worker does";
    text += fmt::format(" For {}, {}{} waited {}.", FormatPercent(idle), alone ? "it" : "even ", alone ? "" : slowest,
                        cause);
  }
  if (profile.wall_s * (1 - efficiency) < kWorthSaying)
    text += fmt::format(" That lost only {}, too little to be worth changing.",
                        FormatSeconds(profile.wall_s * (1 - efficiency)));
  return text;
}

std::string FormatSeconds(double seconds) {
  constexpr double kSecondsOfDay = 86'400;
  return seconds < 10                  ? fmt::format("{:.3f} s", seconds)
         : seconds < 4 * kSecondsOfDay ? FormatDuration(seconds)
                                       : fmt::format("{:.1f} days", seconds / kSecondsOfDay);
}

std::string NameOfWorker(const Profile& profile, size_t worker) {
  const WorkerProfile& named = profile.workers[worker];
  if (profile.ranks.size() == 1) return fmt::format("worker {}", worker);
  if (profile.ranks.size() == profile.workers.size()) return fmt::format("rank {}", named.rank);
  return fmt::format("rank {}, thread {}", named.rank, named.thread);
}

}  // namespace muster
