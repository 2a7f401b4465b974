#include "exec/checkpoint.h"

#include <filesystem>
#include <random>

#include <fmt/core.h>

#include "base/encoded.h"
#include "base/units.h"
#include "cluster/collectives.h"
#include "exec/kept_rows.h"

namespace muster {
namespace {

constexpr size_t kSmallestSavedBlock = 4 * kKiB;

Committer::Clock::duration DurationOf(double seconds) {
  return std::chrono::duration_cast<Committer::Clock::duration>(std::chrono::duration<double>(seconds));
}

}  // namespace

Checkpoint::Checkpoint(Runtime runtime, Options options)
    : runtime_(runtime),
      options_(std::move(options)),
      path_(std::filesystem::absolute(options_.folder)),
      committer_(runtime.cluster.network(), {path_, options_.folder, DurationOf(options_.every_s), options_.warn}) {
  Network& network = runtime.cluster.network();
  if (network.rank() == 0 && !folder_.emplace(path_, options_.folder).is_locked())
    options_.warn(options_.folder + " cannot be locked on its file system, so see to it that no other job uses it");
  run_ = Load<uint64_t>(Share(BytesOf(uint64_t{std::random_device()()} + 1)).data());
  if (!std::filesystem::exists(std::filesystem::path(path_) / CheckpointFolder::kLockName))
    throw HostError(options_.folder +
                    " is not the folder that rank 0 sees; --checkpoint needs one that all ranks share");

  const std::string build = BuildId::OfThisProcess().hash;
  const std::optional<std::pair<uint64_t, Manifest>> newest = FindNewestWhole(build);
  if (newest) saved_ = newest->second;
  if (!folder_) return;
  history_.emplace(path_, CheckpointFolder::NameOfHistory(run_), 64 * kKiB);
  committer_.Open(*folder_, build, run_, newest);
}

std::string Checkpoint::Share(std::string_view of_first_rank) {
  return Broadcast(runtime_.cluster.network(), runtime_.cluster.worker(0), of_first_rank);
}

std::optional<std::pair<uint64_t, Manifest>> Checkpoint::FindNewestWhole(const std::string& build) {
  const auto numbers =
      decoded<std::vector<uint64_t>>(Share(Encoded(folder_ ? folder_->ListManifests() : std::vector<uint64_t>())));
  for (const uint64_t number : numbers) {
    std::optional<Manifest> manifest = Manifest::Parse(Share(folder_ ? OfferManifest(number, build) : ""), build);
    const std::string damage =
        manifest ? FindDamage(*manifest) : CheckpointFolder::NameOfManifest(number) + " fails its checksum";
    if (manifest && damage.empty()) return std::pair(number, std::move(*manifest));
    if (!folder_) continue;
    options_.warn(fmt::format("a checkpoint in {} is damaged, since {}; the job {}", options_.folder, damage,
                              number == numbers.back() ? "starts from its beginning" : "falls back to the one before"));
  }
  return std::nullopt;
}

std::string Checkpoint::OfferManifest(uint64_t number, const std::string& build) const {
  std::string bytes = folder_.value().ReadManifest(number);
  std::optional<Manifest> manifest;
  try {
    manifest = Manifest::Parse(bytes, build);
  } catch (const Error& error) {
    Refuse(error.what());
  }
  if (manifest) CheckSettings(manifest->settings);
  return bytes;
}

void Checkpoint::CheckSettings(const Manifest::Settings& saved) const {
  const auto value_in = [](const Manifest::Settings& settings, const std::string& name) {
    const auto found = std::ranges::find(settings, name, &Manifest::Settings::value_type::first);
    return found == settings.end() ? std::nullopt : std::optional(found->second);
  };
  const auto show = [](const std::optional<std::string>& value) {
    return !value ? "not given" : value->empty() || *value == "true" ? "given" : Excerpt(*value);
  };
  for (const Manifest::Settings* settings : {&saved, &options_.settings}) {
    for (const auto& [name, unused] : *settings) {
      const std::optional<std::string> then = value_in(saved, name);
      const std::optional<std::string> now = value_in(options_.settings, name);
      if (then == now) continue;
      Refuse(show(then) == show(now) ? name + " differs"
                                     : fmt::format("{} was {}, and is {}", name, show(then), show(now)));
    }
  }
}

// All workers read all of it, since nothing can be taken back once the job has begun to use it.
std::string Checkpoint::FindDamage(const Manifest& manifest) {
  std::vector<SavedFile> files;
  for (const SavedFile* file : manifest.Files()) files.push_back(*file);
  Cluster& cluster = runtime_.cluster;
  PerWorker<std::string> faults(cluster.threads());
  Graph graph(runtime_);
  graph.Add<Produce>([&](Worker& worker) {
    try {
      Read(files, worker.id(), cluster.workers(), worker, [](std::string_view) {});
    } catch (const HostError&) {
      throw;  // The checkpoint may be sound.
    } catch (const Error& error) {
      faults[worker] = error.what();
    }
  });
  graph.Run();
  std::string mine;
  for (int thread = 0; thread < cluster.threads(); ++thread) mine = std::max(mine, faults.at(thread));
  return std::ranges::max(AllGather(cluster.network(), cluster.worker(0), mine));
}

void Checkpoint::Remove() {
  Barrier(runtime_.cluster.network(), runtime_.cluster.worker(0));
  history_.reset();
  if (folder_) folder_->Sweep();
}

bool Checkpoint::Try(FunctionRef<void()> write) {
  if (committer_.given_up()) return false;
  try {
    write();
    return true;
  } catch (const Error& error) {
    committer_.GiveUp(error.what());
    return false;
  }
}

BlockFileWriter Checkpoint::MakeFile(uint64_t step, uint64_t sink, int worker) const {
  return {path_, CheckpointFolder::NameOfRows(run_, step, sink, worker),
          std::max(runtime_.cluster.sizing().block_bytes, kSmallestSavedBlock)};
}

std::string Checkpoint::NameOfOutput(uint64_t step) const { return CheckpointFolder::NameOfOutput(run_, step); }

std::vector<SavedFile> Checkpoint::SavedFilesOf(uint64_t step, uint64_t sink) const {
  const auto key = [](const SavedRows& rows) { return std::pair(rows.step, rows.sink); };
  const auto found = std::ranges::lower_bound(saved_.rows, std::pair(step, sink), {}, key);
  return found != saved_.rows.end() && key(*found) == std::pair(step, sink) ? found->files : std::vector<SavedFile>();
}

// The files are taken end to end, and a share is the stretches that begin in its part of that length.
void Checkpoint::Read(std::span<const SavedFile> files, int part, int parts, Worker& worker,
                      FunctionRef<void(std::string_view block)> visit) const {
  uint64_t total = 0;
  for (const SavedFile& file : files) total += file.size;
  const uint64_t share = total / parts + 1;
  uint64_t before = 0;
  Buffer block;
  for (const SavedFile& file : files) {
    const auto first_mark_of = [&](uint64_t one) {
      const auto mark = std::ranges::find_if(file.marks, [&](uint64_t at) { return before + at >= one * share; });
      return mark == file.marks.end() ? file.size : *mark;
    };
    const uint64_t begin = first_mark_of(part);
    const uint64_t end = first_mark_of(part + 1);
    before += file.size;
    if (begin == end) continue;
    BlockFileReader reader(path_, file, begin, end);
    const auto next = [&] {
      const PhaseScope phase(worker.recorder(), Phase::kSpill);
      return reader.Next(block);
    };
    for (; next(); worker.Poll()) visit(block.view());
  }
}

std::optional<std::pair<std::string, std::string>> Checkpoint::TakeRecord() {
  while (folder_ && unread_.done()) {
    if (old_history_ && old_history_->Next(records_)) {
      unread_ = ByteReader(records_.view());
    } else if (next_old_history_ < saved_.history.size()) {
      const SavedFile& file = saved_.history[next_old_history_++];
      old_history_.emplace(path_, file, 0, file.size);
    } else {
      old_history_.reset();
      records_ = {};
      break;
    }
  }
  if (unread_.done()) return std::nullopt;
  return std::pair<std::string, std::string>{unread_.GetText(), unread_.GetText()};
}

void Checkpoint::AddRecord(std::string_view name, std::string_view value) {
  if (!history_) return;
  Buffer record;
  record.PutText(name);
  record.PutText(value);
  Try([&] { history_->Add(record.view()); });
}

std::optional<std::string> Checkpoint::Recall(std::string_view name, std::string_view value) {
  std::optional<std::pair<std::string, std::string>> record = TakeRecord();
  if (!record) {
    AddRecord(name, value);
    return std::nullopt;
  }
  if (record->first != name) Refuse(fmt::format("the job has come to {} where it came to {}", name, record->first));
  return std::move(record->second);
}

void Checkpoint::Require(std::string_view name, std::string_view value) {
  if (const std::optional<std::string> saved = Recall(name, value); saved && saved != value)
    Refuse(fmt::format("{} has changed", name));
}

void Checkpoint::Refuse(std::string_view difference) const {
  throw Error(
      fmt::format("the checkpoint in {} is not this job's: {}; give --checkpoint another folder, or empty this "
                  "one to start again",
                  options_.folder, difference));
}

std::shared_ptr<LeasedRows> Checkpoint::Lease(uint64_t step, uint64_t sink) {
  auto lease = std::make_shared<LeasedRows>();
  if (!folder_) return lease;
  leased_[{step, sink}].lease = lease;
  for (const SavedFile& file : SavedFilesOf(step, sink)) AddFile(step, sink, file);
  return lease;
}

void Checkpoint::AddFile(uint64_t step, uint64_t sink, const SavedFile& file) {
  leased_.at({step, sink}).files[file.name] = file;
}

void Checkpoint::DropFile(uint64_t step, uint64_t sink, const SavedFile& file) {
  leased_.at({step, sink}).files.erase(file.name);
}

void Checkpoint::Post(Worker& worker, uint64_t finished_steps, std::optional<std::string> cut) {
  if (!history_) return;
  std::erase_if(leased_, [&](const auto& entry) {
    return entry.second.lease.expired() || (entry.second.files.empty() && entry.first.first < finished_steps);
  });
  Manifest state{options_.settings, saved_.history, finished_steps, std::move(cut)};
  Try([&] { history_->Flush(); });
  if (history_->written().size > 0) committer_.NoteWritten(state.history.emplace_back(history_->written()).name);
  for (const auto& [key, leased] : leased_) {
    SavedRows& rows = state.rows.emplace_back(SavedRows{key.first, key.second});
    for (const auto& [name, file] : leased.files) rows.files.push_back(file);
  }
  if (!committer_.Post(std::move(state))) return;
  for (;;) worker.Doze([&] { return runtime_.cluster.network().cancelled(); });
}

void Checkpoint::SaveNow(Worker& worker) {
  committer_.MakeDue();
  Post(worker, next_step_, std::nullopt);
  committer_.WaitForCommit();
}

std::optional<std::string> Checkpoint::DescribeTakenOver() const {
  if (!is_taken_over(0)) return std::nullopt;
  return fmt::format("took over the work on {} of input{} from the checkpoint in {}", FormatSize(taken_bytes_),
                     taken_output_bytes_ > 0 ? fmt::format(" and {} of output", FormatSize(taken_output_bytes_)) : "",
                     options_.folder);
}

}  // namespace muster
