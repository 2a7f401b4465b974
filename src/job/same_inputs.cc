#include "job/same_inputs.h"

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

// The parts of one output, which other ranks write, have one name here.
std::filesystem::path NameOfOutput(const std::string& path) {
  std::error_code ignored;
  const std::filesystem::path full = std::filesystem::weakly_canonical(std::filesystem::absolute(path), ignored);
  return full.filename().native().starts_with("part-") ? full.parent_path() / "part-" : full;
}

void RefuseIfPipe(const Input& input) {
  if (input.size != kEndOfInput && input.path != kStandardInput) return;
  throw UsageError(fmt::format("--checkpoint needs inputs that can be read again, which {} cannot; save it to a file",
                               DisplayName(input.path)));
}

}  // namespace

void SameInputs::NoteOutput(const std::string& path) { outputs_.insert(NameOfOutput(path)); }

SameInputs::Seen SameInputs::Look(const Input& input) const {
  RefuseIfPipe(input);
  Seen seen{input.path, input.size, {ModificationTimeOf(input.path).value_or(0)}};
  if (outputs_.empty()) return seen;
  for (std::filesystem::path name = NameOfOutput(input.path); name.has_relative_path(); name = name.parent_path())
    seen.is_output |= outputs_.contains(name);
  return seen;
}

void SameInputs::Require(std::span<const Input> inputs) {
  std::vector<Seen> now;
  for (const Input& input : inputs) now.push_back(Look(input));
  Compare(now);
}

void SameInputs::RequireLocal(std::span<const Input> inputs) {
  std::vector<std::pair<uint64_t, uint64_t>> times;
  std::vector<Seen> now;
  for (const Input& input : inputs) {
    if (input.ranks.empty() || std::ranges::binary_search(input.ranks, cluster_.rank()))
      times.emplace_back(now.size(), Look(input).times[0]);
    now.push_back({std::filesystem::path(input.path).filename(), input.size, {}, Look(input).is_output});
  }
  Decide(cluster_.network(), cluster_.worker(0), Encoded(times), [&](const std::vector<std::string_view>& all) {
    for (const std::string_view theirs : all) {
      for (const auto& [input, time] : decoded<decltype(times)>(theirs)) now[input].times.push_back(time);
    }
    Compare(now);
    return Buffer();
  });
}

void SameInputs::Compare(const std::vector<Seen>& now) {
  const std::optional<std::string> saved = checkpoint_.Recall("a list of inputs", Encoded(now));
  if (!saved) return;
  const auto then = decoded<std::vector<Seen>>(*saved);
  for (size_t i = 0; i < std::max(then.size(), now.size()); ++i) {
    const bool is_output = i < now.size() && now[i].is_output;
    if (is_output && (i >= then.size() || then[i].name != now[i].name || then[i].size != now[i].size))
      checkpoint_.Refuse(fmt::format("it reads back {}, which needs as many ranks as before", now[i].name));
    if (is_output) continue;
    if (i >= then.size() || i >= now.size() || then[i].name != now[i].name) {
      const bool is_gone = i < then.size() && std::ranges::count(now, then[i].name, &Seen::name) == 0;
      checkpoint_.Refuse(is_gone || i >= now.size() ? fmt::format("the input {} is gone", then[i].name)
                                                    : fmt::format("{} was not among the inputs there", now[i].name));
    }
    if (then[i].size != now[i].size) {
      checkpoint_.Refuse(fmt::format("the size of {} was {}, and is {}", now[i].name,
                                     FormatCountOf(then[i].size, "byte"), FormatCount(now[i].size)));
    }
    if (std::ranges::find_first_of(now[i].times, then[i].times) == now[i].times.end())
      checkpoint_.Refuse(fmt::format("the modification time of {} has changed", now[i].name));
  }
}

}  // namespace muster
