#include "job/job.h"

#include <unistd.h>

#include <fmt/core.h>

#include "base/units.h"
#include "cluster/collectives.h"
#include "exec/peek.h"

namespace muster {

std::vector<Input> Job::ListInputs(const std::vector<std::string>& patterns) {
  std::vector<Input> inputs = muster::ListInputs(cluster(), patterns, options_.local_inputs);
  std::set<std::string_view> paths;
  bool warned = false;
  for (Input& input : inputs) {
    input.encoding = options_.encoding;
    if (!paths.insert(input.path).second && !std::exchange(warned, true)) {
      Warn(fmt::format("{} is among the inputs more than once, and is read each time", input.path));
    }
    ProtectInput(input.path);
  }
  const auto is_shared = [](const Input& input) { return input.ranks.size() != 1; };
  if (const auto shared = std::ranges::count_if(inputs, is_shared);
      options_.local_inputs && shared > 0 && cluster().ranks() > 1) {
    Note(fmt::format("of {}, {} that several ranks see counted once", FormatCountOf(inputs.size(), "input"), shared));
  }
  return inputs;
}

void Job::ProtectInput(const std::string& path) {
  input_paths_.insert(path);
  const auto identity = IdentityOf(path);
  if (!identity || !inputs_.insert(*identity).second) return;
  for (const std::string& output : options_.run_files.paths()) RefuseIfInput(output);
}

void Job::RefuseIfInput(const std::string& output) const {
  if (const auto identity = IdentityOf(output); identity && inputs_.contains(*identity)) {
    throw UsageError(fmt::format("{} is both an input and an output", output));
  }
}

std::string Job::ReadSmallInput(const std::string& path, size_t most_mib, std::string_view what) {
  Input input = is_first_rank() ? FindInput(path) : Input{path};
  ProtectInput(path);
  Window window(cluster(), main_worker());
  if (!Peek(cluster(), input, most_mib * kMiB, window)) {
    throw Error(fmt::format("{} is longer than {} MiB, the limit for {}", window.name(), most_mib, what));
  }
  return std::string(window.From(window.SkipByteOrderMark()));
}

OutputFile& Job::CreateOutput(const std::string& path) {
  RefuseIfInput(path);
  options_.run_files.RefuseIfAmong(path);
  if (path == kStandardOutput && isatty(STDOUT_FILENO) != 0) console_.EndProgress();
  OutputFile& output = outputs_.emplace_back(path);
  if (!output.file_path().empty()) files_.insert(output.file_path());
  return output;
}

void Job::PublishOutputs(const OutputFile* except) {
  for (OutputFile& output : outputs_) {
    if (&output != except) output.Close(main_worker());
  }
  Barrier(network(), main_worker());
  for (OutputFile& output : outputs_) {
    if (&output != except) output.Publish();
  }
  outputs_.remove_if([&](const OutputFile& output) { return &output != except; });
  for (const std::string& path : std::exchange(outdated_, {})) unlink(path.c_str());
}

}  // namespace muster
