#include "job/job.h"

#include <unistd.h>

#include <filesystem>

#include <fmt/core.h>

#include "base/hash.h"
#include "base/units.h"
#include "cluster/collectives.h"
#include "exec/checkpoint.h"
#include "storage/input/input_file.h"
#include "storage/input/peek.h"

namespace muster {
namespace {

// The system would take it for a shorter one.
void RefuseIfNul(const std::string& path) {
  if (path.find('\0') != std::string::npos) throw Error("the path " + Excerpt(path) + " holds a NUL character");
}

}  // namespace

Job::Job(Runtime runtime, JobOptions options, Console& console, InputDrain* drain, Checkpoint* checkpoint)
    : runtime_(runtime), options_(std::move(options)), console_(console), drain_(drain), checkpoint_(checkpoint) {
  if (checkpoint != nullptr) same_inputs_.emplace(runtime.cluster, *checkpoint);
}

void Job::RequireUnchanged(std::string_view name, std::string_view value) {
  if (checkpoint_ != nullptr) checkpoint_->Require(name, BytesOf(HashBytes(value)));
}

void Job::RequireUnchanged(std::span<const Input> inputs) {
  if (same_inputs_ && is_first_rank()) same_inputs_->Require(inputs);
}

std::vector<Input> Job::ListInputs(const std::vector<std::string>& patterns) {
  std::ranges::for_each(patterns, RefuseIfNul);
  std::vector<Input> inputs =
      muster::ListInputs(cluster(), patterns, options_.local_inputs, [this](const std::string& line) { Warn(line); });
  std::erase_if(inputs, [&](const Input& input) {
    return checkpoint_ != nullptr && CheckpointFolder::IsOwnName(std::filesystem::path(input.path).filename());
  });
  if (same_inputs_) options_.local_inputs ? same_inputs_->RequireLocal(inputs) : RequireUnchanged(inputs);
  std::set<std::string_view> paths;
  bool warned = false;
  for (Input& input : inputs) {
    input.encoding = options_.encoding;
    if (!paths.insert(input.path).second && !std::exchange(warned, true)) {
      Warn(fmt::format("{} is among the inputs more than once, and is read each time", input.path));
    }
    ProtectInput(input.path);
  }
  for (size_t i = 0; i < inputs.size(); ++i) {
    // There may be thousands, so the ranks that see a file take turns at its fingerprint.
    const std::vector<int>& readers = inputs[i].ranks;
    if (!readers.empty() && !std::ranges::binary_search(readers, cluster().rank())) continue;
    const int turn = readers.empty() ? static_cast<int>(i % cluster().ranks()) : readers[i % readers.size()];
    // A file in a folder such as year=2024 may never need to be opened.
    const bool partitioned = inputs[i].path.find('=') < inputs[i].path.rfind('/') + 1;
    stamps_.Add(inputs[i].path, inputs[i].size, turn == cluster().rank() && !partitioned);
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
  const auto identity = path == kStandardInput ? IdentityOf(STDIN_FILENO) : IdentityOf(path);
  if (!identity && (path == kStandardInput || DescriptorNamedBy(path) == STDIN_FILENO)) ExpectStandardInput();
  if (!identity || !inputs_.insert(*identity).second) return;
  for (const std::string& output : options_.run_files.paths()) RefuseIfInput(output);
}

void Job::RefuseIfInput(const std::string& output) const {
  if (output == kStandardOutput) return;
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
  RefuseIfNul(path);
  RefuseIfInput(path);
  options_.run_files.RefuseIfAmong(path);
  if (path == kStandardOutput && isatty(STDOUT_FILENO) != 0) console_.EndProgress();
  OutputFile& output = outputs_.emplace_back(path);
  if (!output.file_path().empty()) files_.insert(output.file_path());
  if (checkpoint_ != nullptr) output.ExpectSync();
  return output;
}

OutputFolder& Job::CreateFolder(const std::string& path, const std::string& file_name, bool replaced) {
  namespace fs = std::filesystem;
  RefuseIfNul(path);
  // A run that was killed may have put it there already.
  const bool was_begun = checkpoint_ != nullptr && checkpoint_->Recall("the folder " + path, "");
  if (was_begun && fs::is_directory(path)) {
    replaced |= std::ranges::all_of(fs::recursive_directory_iterator(path), [&](const fs::directory_entry& entry) {
      return entry.is_directory() || entry.path().filename() == file_name;
    });
  }
  fs::path full = fs::weakly_canonical(fs::absolute(path));
  if (!full.has_filename()) full = full.parent_path();
  const auto holds = [&](const fs::path& other) {
    std::error_code ignored;
    return (fs::weakly_canonical(fs::absolute(other), ignored).native() + '/').starts_with((full / "").native());
  };
  if (checkpoint_ != nullptr && holds(options_.checkpoint))
    throw UsageError(path + " holds the checkpoint, and cannot be an output");
  if (fs::exists(full)) {
    if (!fs::is_directory(full)) throw UsageError(path + " is a file, but the result is a folder");
    if (holds(".")) throw UsageError(path + " holds the working folder, and cannot be replaced");
    if (std::ranges::any_of(input_paths_, holds)) throw UsageError(path + " holds an input, and cannot be an output");
    if (!replaced && !fs::is_empty(full))
      throw Error(path + " is not empty; COPY's option OVERWRITE replaces all of it");
  }
  MakeFolder(full.parent_path());
  if (checkpoint_ != nullptr && !was_begun) checkpoint_->SaveNow(main_worker());
  return folders_.emplace_back(full);
}

void Job::RemoveOnPublish(const std::string& path) {
  RefuseIfInput(path);
  outdated_.push_back(path);
}

void Job::PublishOutputs() {
  Publish(nullptr, Rollback::WithoutLinks::kDoNotKeep);
  rollback_.Commit();
}

void Job::RemoveCheckpoint() {
  namespace fs = std::filesystem;
  const PhaseScope phase(main_worker().recorder(), Phase::kWrite);
  // With nothing saved, a power cut has no more to take than it has from any job.
  if (AllSum(network(), main_worker(), {checkpoint_->has_saved() ? 1U : 0U}).front() == 0) unsynced_.clear();
  for (const std::string& path : unsynced_) {
    std::error_code not_a_folder;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path, not_a_folder))
      SyncToDisk(entry.path());
    SyncToDisk(path);
    SyncToDisk(fs::absolute(path).parent_path());
  }
  checkpoint_->Remove();
}

void Job::PublishProvisionally(const OutputFile* except) { Publish(except, Rollback::WithoutLinks::kMoveAside); }

void Job::Publish(const OutputFile* except, Rollback::WithoutLinks without_links) {
  Buffer warnings;
  for (const std::string& line : stamps_.Check()) warnings.PutText(line);
  for (OutputFile& output : outputs_) {
    if (&output != except) output.Close(main_worker());
  }
  for (OutputFolder& folder : folders_) folder.Close(main_worker());
  Decide(network(), main_worker(), warnings.view(), [&](const std::vector<std::string_view>& all) {
    for (const std::string_view of_rank : all) {
      for (ByteReader in(of_rank); !in.done();) Warn(std::string(in.GetText()));
    }
    return Buffer();
  });
  const auto note = [this](const std::string& path) {
    if (!same_inputs_) return;
    same_inputs_->NoteOutput(path);
    unsynced_.insert(path);
  };
  for (OutputFile& output : outputs_) {
    if (&output == except) continue;
    if (!output.file_path().empty()) rollback_.Keep(output.file_path(), without_links);
    const std::string path = output.file_path();
    output.Publish();
    if (!path.empty()) note(path);
  }
  outputs_.remove_if([&](const OutputFile& output) { return &output != except; });
  for (; !folders_.empty(); folders_.pop_front()) {
    rollback_.Keep(folders_.front().path(), Rollback::WithoutLinks::kMoveAside);
    folders_.front().Publish();
    note(folders_.front().path());
  }
  for (const std::string& path : std::exchange(outdated_, {})) {
    rollback_.Keep(path, without_links);
    unlink(path.c_str());
  }
  Barrier(network(), main_worker());  // A rename that fails on one rank undoes those of the others.
}

}  // namespace muster
