#include "report/profile_file.h"

#include <cmath>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "profile/timeline.h"
#include "report/findings.h"

namespace muster {
namespace {

using Json = nlohmann::ordered_json;
using ParsedJson = nlohmann::json;  // The ordered kind takes quadratic time over an object's keys.

// Users keep profiles. Add fields freely; removing one or changing its meaning needs a new number and a migration.
constexpr int kFormat = 1;

// Each names the members that are stored as they are, for both writing and reading.
void ForEachField(Profile& profile, auto visit) {
  visit("command", profile.command);
  visit("inputs", profile.inputs);
  visit("wall_s", profile.wall_s);
  visit("startup_s", profile.startup_s);
  visit("notes", profile.notes);
  visit("warnings", profile.warnings);
  visit("spill_location", profile.spill_location);
  visit("spill_in_memory", profile.spill_in_memory);
  visit("keys", profile.observations.keys);
  visit("longest_stream", profile.observations.longest_stream);
  visit("workers", profile.workers);
  visit("ranks", profile.ranks);
  visit("steps", profile.steps);
}

void ForEachField(StepProfile& step, auto visit) {
  visit("text", step.text);
  visit("depth", step.depth);
  visit("rows", step.rows);
  visit("busy_s", step.busy_s);
  visit("spilled_bytes", step.spilled_bytes);
}

void ForEachField(WorkerProfile& worker, auto visit) {
  visit("rank", worker.rank);
  visit("thread", worker.thread);
  visit("host", worker.host);
  visit("records", worker.counters.records);
  visit("skipped_records", worker.counters.skipped);
  visit("bytes", worker.counters.bytes);
  visit("splits", worker.counters.splits);
  visit("reread_splits", worker.counters.reread_splits);
  visit("shuffled_bytes", worker.counters.shuffled_bytes);
  visit("spilled_bytes", worker.counters.spilled_bytes);
  visit("grouped_rows", worker.counters.grouped_rows);
  visit("scanning_s", worker.counters.scanning_s);
  visit("phase_changes", worker.counters.phase_changes);
}

void ForEachField(RankProfile& rank, auto visit) {
  visit("cpus", rank.cpus);
  visit("unused_cpus", rank.unused_cpus);
  visit("cpu_share", rank.cpu_share);
  visit("cpu_s", rank.cpu_s);
  visit("budget_bytes", rank.budget_bytes);
  visit("peak_memory_bytes", rank.peak_memory_bytes);
  visit("clock_offset_s", rank.clock_offset_s);
  visit("outputs", rank.outputs);
  visit("received_messages", rank.received_messages);
  visit("threads_source", rank.threads_source);
  visit("sent_bytes", rank.sent_bytes);
  visit("memory", rank.memory);
}

void ForEachField(MemorySample& sample, auto visit) {
  visit("time_s", sample.time_s);
  visit("bytes", sample.bytes);
}

void ForEachField(KeyLoads& loads, auto visit) {
  visit("operation", loads.operation);
  visit("spread", loads.spread);
  visit("rows", loads.rows);
  visit("distinct", loads.distinct);
  visit("heaviest", loads.heaviest);
}

void ForEachField(KeyLoads::Key& key, auto visit) {
  visit("name", key.name);
  visit("rows", key.rows);
}

void ForEachField(Stream& stream, auto visit) {
  visit("name", stream.name);
  visit("compressed", stream.compressed);
  visit("seconds", stream.seconds);
}

template <class T>
constexpr bool kIsScalar = std::is_arithmetic_v<T> || std::is_same_v<T, std::string>;

template <class T>
Json Stored(const T& value) {
  if constexpr (kIsScalar<T>) {
    return value;
  } else if constexpr (std::ranges::range<T>) {
    Json items = Json::array();
    for (const auto& item : value) items.push_back(Stored(item));
    return items;
  } else {
    Json object;
    ForEachField(const_cast<T&>(value), [&](const char* name, const auto& member) { object[name] = Stored(member); });
    return object;
  }
}

double Rounded(int64_t nanoseconds) { return std::round(static_cast<double>(nanoseconds) / 1e3) / 1e6; }

Json PhaseJson(const std::vector<WorkerProfile>& workers, size_t phase) {
  Json seconds = Json::array();
  Json spans = Json::array();
  for (const WorkerProfile& worker : workers) {
    seconds.push_back(worker.phase_s[phase]);
    Json& track = spans.emplace_back(Json::array());
    for (const Span& span : worker.spans[phase]) {
      track.push_back({Rounded(span.begin), Rounded(span.end), Rounded(span.inside)});
    }
  }
  return {{"name", PhaseName(static_cast<Phase>(phase))}, {"seconds", std::move(seconds)}, {"spans", std::move(spans)}};
}

struct Damaged {
  std::string cause;
};

void Require(bool holds, std::string_view field, std::string_view fault) {
  if (!holds) throw Damaged{fmt::format("{} {}", field, fault)};
}

// A member that is absent keeps its default, as it must for fields that are added later.
template <class T>
void Restore(const ParsedJson& json, std::string_view field, T& value) {
  if constexpr (std::is_same_v<T, bool> || std::is_same_v<T, std::string>) {
    Require(std::is_same_v<T, bool> ? json.is_boolean() : json.is_string(), field, "has the wrong type");
    value = json.get<T>();
  } else if constexpr (kIsScalar<T>) {
    const bool is_time = field.ends_with("_s") || field == "seconds" || field == "spans";
    const double most = is_time || std::is_same_v<T, int> ? 1e9 : 1e18;
    Require(json.is_number() && json.get<double>() >= 0 && json.get<double>() <= most, field,
            "is not a number in its range");
    value = json.get<T>();
  } else if constexpr (std::ranges::range<T>) {
    Require(json.is_array(), field, "is not a list");
    for (const ParsedJson& item : json) Restore(item, field, value.emplace_back());
  } else {
    Require(json.is_object(), field, "is not an object");
    ForEachField(value, [&](const char* name, auto& member) {
      if (const auto found = json.find(name); found != json.end()) Restore(*found, name, member);
    });
  }
}

template <class T>
T Required(const ParsedJson& object, const char* field) {
  Require(object.contains(field), field, "is missing");
  T value{};
  Restore(object[field], field, value);
  return value;
}

void RestorePhase(const ParsedJson& json, std::vector<WorkerProfile>& workers) {
  // A phase from a later version is work all the same.
  auto phase = static_cast<size_t>(Phase::kCompute);
  const auto name = Required<std::string>(json, "name");
  for (size_t known = 0; known < kPhaseCount; ++known)
    phase = PhaseName(static_cast<Phase>(known)) == name ? known : phase;
  const auto seconds = Required<std::vector<double>>(json, "seconds");
  const auto spans = Required<std::vector<std::vector<std::vector<double>>>>(json, "spans");
  Require(seconds.size() == workers.size() && spans.size() == workers.size(), "a phase", "does not list every worker");
  for (size_t i = 0; i < workers.size(); ++i) {
    workers[i].phase_s[phase] += seconds[i];
    for (const std::vector<double>& span : spans[i]) {
      Require(span.size() == 3 && span[0] <= span[1], "a span", "is not [begin, end, inside]");
      workers[i].spans[phase].push_back(
          {std::llround(span[0] * 1e9), std::llround(span[1] * 1e9), std::llround(span[2] * 1e9)});
    }
  }
}

Profile Restored(const ParsedJson& json) {
  for (const char* field : {"wall_s", "workers", "phases"}) Require(json.contains(field), field, "is missing");
  Profile profile;
  Restore(json, "it", profile);
  Require(!profile.workers.empty(), "workers", "is empty");
  size_t ranks = 0;
  for (const WorkerProfile& worker : profile.workers) {
    Require(static_cast<size_t>(worker.rank) < profile.workers.size(), "a worker's rank", "is out of range");
    ranks = std::max<size_t>(ranks, worker.rank + 1);
  }
  profile.ranks.resize(ranks);
  for (const RankProfile& rank : profile.ranks)
    Require(rank.sent_bytes.size() <= ranks, "sent_bytes", "lists too many ranks");
  Require(json["phases"].is_array() && !json["phases"].empty(), "phases", "is not a list of phases");
  for (const ParsedJson& phase : json["phases"]) RestorePhase(phase, profile.workers);
  return profile;
}

std::string Dump(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

}  // namespace

std::string ProfileJson(const Profile& profile) {
  Json json = {{"format", kFormat},
               {"makespan_s", profile.makespan_s()},
               {"total_work_s", profile.total_work_s()},
               {"serial_s", SerialTime(profile).total_s},
               {"skew", profile.skew()},
               {"load_balance", profile.load_balance()},
               {"communication_efficiency", profile.communication_efficiency()},
               {"parallel_efficiency", profile.parallel_efficiency()},
               {"records", profile.Total(&Counters::records)},
               {"skipped_records", profile.Total(&Counters::skipped)},
               {"bytes", profile.Total(&Counters::bytes)},
               {"shuffled_bytes", profile.Total(&Counters::shuffled_bytes)},
               {"spilled_bytes", profile.Total(&Counters::spilled_bytes)},
               {"peak_memory_bytes", profile.peak_memory_bytes()},
               {"findings", Json::array()}};
  for (const auto& [kind, title, evidence, advice] : FindingsOf(profile)) {
    json["findings"].push_back({{"kind", kind}, {"evidence", evidence}, {"advice", advice}});
  }
  json.update(Stored(profile));
  for (size_t i = 0; i < profile.workers.size(); ++i) {
    json["workers"][i].update({{"busy_s", profile.workers[i].busy_s()}, {"wait_s", profile.workers[i].wait_s()}});
  }
  for (size_t phase = 0; phase < kPhaseCount; ++phase) json["phases"].push_back(PhaseJson(profile.workers, phase));
  return Dump(json) + '\n';
}

Profile ParseProfile(std::string_view text, const std::string& name) {
  try {
    const ParsedJson json = ParsedJson::parse(text);
    const auto format = Required<int>(json, "format");
    Require(format > 0 && json["format"] == format, "format", "is not a version");
    if (format > kFormat) {
      throw Error(fmt::format("{} is a profile of format {}, but this muster reads only format {}; use a newer one",
                              name, format, kFormat));
    }
    return Restored(json);
  } catch (const Json::parse_error& error) {
    throw InputError(name, error.byte - 1, "this is not a profile, or it is damaged: the JSON is broken or cut short");
  } catch (const Json::out_of_range&) {
    throw Error(name + " is not a profile, or it is damaged: a number is too large");
  } catch (const Damaged& damaged) {
    throw Error(fmt::format("{} is not a profile, or it is damaged: {}", name, damaged.cause));
  }
}

std::string TraceJson(const Profile& profile) {
  std::string events;
  const auto add = [&](const Json& event) { events += (events.empty() ? "" : ",\n") + Dump(event); };
  for (const WorkerProfile& worker : profile.workers) {
    const auto label = [&](const char* what, const std::string& text) {
      add({{"ph", "M"}, {"name", what}, {"pid", worker.rank}, {"tid", worker.thread}, {"args", {{"name", text}}}});
    };
    if (worker.thread == 0) label("process_name", fmt::format("rank {} on {}", worker.rank, worker.host));
    label("thread_name", fmt::format("thread {}", worker.thread));
    // The slices of a track may not overlap, as spans do. Laid end to end they keep their lengths, and nearly their
    // places.
    std::vector<std::tuple<int64_t, int64_t, Phase>> slices;
    for (size_t phase = 0; phase < kPhaseCount; ++phase) {
      for (const Span& span : worker.spans[phase])
        slices.emplace_back(span.begin + span.end, span.inside, static_cast<Phase>(phase));
    }
    std::ranges::sort(slices);
    uint64_t elapsed = 0;
    for (const auto& [middle, inside, phase] : slices) {
      const uint64_t begin = std::exchange(elapsed, elapsed + inside) / 1000;
      if (elapsed / 1000 == begin) continue;
      add({{"ph", "X"},
           {"name", PhaseName(phase)},
           {"pid", worker.rank},
           {"tid", worker.thread},
           {"ts", begin},
           {"dur", elapsed / 1000 - begin}});
    }
  }
  for (size_t rank = 0; rank < profile.ranks.size(); ++rank) {
    for (const auto [time_s, bytes] : profile.ranks[rank].memory) {
      add({{"ph", "C"},
           {"name", "resident memory"},
           {"pid", rank},
           {"ts", std::llround(time_s * 1e6)},
           {"args", {{"bytes", bytes}}}});
    }
  }
  return fmt::format("{{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n{}\n]}}\n", events);
}

}  // namespace muster
