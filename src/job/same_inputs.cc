#include "job/same_inputs.h"

#include <ctime>
#include <filesystem>

#include <fmt/core.h>

#include "base/encoded.h"
#include "base/units.h"
#include "cluster/collectives.h"
#include "exec/checkpoint.h"
#include "storage/input/input_file.h"
#include "storage/input/input_stamps.h"

namespace muster {
namespace {

uint64_t NanosecondsOn(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return static_cast<uint64_t>(now.tv_sec) * 1'000'000'000 + now.tv_nsec;
}

void RefuseIfPipe(const Input& input) {
  if (input.size != kEndOfInput && input.path != kStandardInput) return;
  throw UsageError(fmt::format("--checkpoint needs inputs that can be read again, which {} cannot; save it to a file",
                               DisplayName(input.path)));
}

}  // namespace

// Files are stamped by the coarse clock.
SameInputs::SameInputs(Cluster& cluster, Checkpoint& checkpoint)
    : cluster_(cluster), checkpoint_(checkpoint), started_(NanosecondsOn(CLOCK_REALTIME_COARSE)) {}

SameInputs::Seen SameInputs::Look(const Input& input) const {
  RefuseIfPipe(input);
  const uint64_t time = ModificationTimeOf(input.path).value_or(0);
  const bool is_own = checkpoint_.next_step() > 0 && time >= started_ && time <= NanosecondsOn(CLOCK_REALTIME);
  return {input.path, input.size, {time}, is_own ? FingerprintOf(input.path, input.size) : std::nullopt};
}

void SameInputs::Require(std::span<const Input> inputs) {
  std::vector<Seen> now;
  for (const Input& input : inputs) now.push_back(Look(input));
  Compare(inputs, now);
}

void SameInputs::RequireLocal(std::span<const Input> inputs) {
  std::vector<std::pair<uint64_t, uint64_t>> times;
  std::vector<Seen> now;
  for (const Input& input : inputs) {
    if (input.ranks.empty() || std::ranges::binary_search(input.ranks, cluster_.rank()))
      times.emplace_back(now.size(), Look(input).times[0]);
    now.push_back({std::filesystem::path(input.path).filename(), input.size});
  }
  Decide(cluster_.network(), cluster_.worker(0), Encoded(times), [&](const std::vector<std::string_view>& all) {
    for (const std::string_view theirs : all) {
      for (const auto& [input, time] : decoded<decltype(times)>(theirs)) now[input].times.push_back(time);
    }
    Compare(inputs, now);
    return Buffer();
  });
}

void SameInputs::Compare(std::span<const Input> inputs, const std::vector<Seen>& now) {
  const std::optional<std::string> saved = checkpoint_.Recall("a list of inputs", Encoded(now));
  if (!saved) return;
  const auto then = decoded<std::vector<Seen>>(*saved);
  for (size_t i = 0; i < std::max(then.size(), now.size()); ++i) {
    if (i >= then.size() || i >= now.size() || then[i].name != now[i].name) {
      const bool is_gone = i < then.size() && std::ranges::count(now, then[i].name, &Seen::name) == 0;
      checkpoint_.Refuse(is_gone || i >= now.size() ? fmt::format("the input {} is gone", then[i].name)
                                                    : fmt::format("{} was not among the inputs there", now[i].name));
    }
    if (then[i].size != now[i].size) {
      checkpoint_.Refuse(fmt::format("the size of {} was {}, and is {}", now[i].name,
                                     FormatCountOf(then[i].size, "byte"), FormatCount(now[i].size)));
    }
    const bool is_same = then[i].fingerprint
                             ? then[i].fingerprint == FingerprintOf(inputs[i].path, inputs[i].size)
                             : std::ranges::find_first_of(now[i].times, then[i].times) != now[i].times.end();
    if (!is_same) checkpoint_.Refuse(fmt::format("the modification time of {} has changed", now[i].name));
  }
}

}  // namespace muster
