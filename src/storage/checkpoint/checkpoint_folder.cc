#include "storage/checkpoint/checkpoint_folder.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>

#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include "base/error.h"
#include "base/units.h"
#include "storage/file_identity.h"

namespace muster {
namespace {

constexpr std::string_view kNamePrefix = "muster-checkpoint-";

// The numbers in a name of this kind, which has `count` of them.
std::optional<std::vector<uint64_t>> NumbersIn(std::string_view name, size_t count, std::string_view extension) {
  if (!name.starts_with(kNamePrefix) || !name.ends_with(extension)) return std::nullopt;
  const std::string middle(name.substr(kNamePrefix.size(), name.size() - kNamePrefix.size() - extension.size()));
  std::vector<uint64_t> numbers;
  for (const std::string& word : std::vector<std::string>(absl::StrSplit(middle, '-'))) {
    const std::optional<uint64_t> number = ParseCount(word);
    if (!number) return std::nullopt;
    numbers.push_back(*number);
  }
  return numbers.size() == count ? std::optional(numbers) : std::nullopt;
}

std::optional<std::vector<uint64_t>> RunAndStepIn(std::string_view name) {
  return name.ends_with(".rows") ? NumbersIn(name, 4, ".rows") : NumbersIn(name, 2, ".output");
}

}  // namespace

std::string CheckpointFolder::NameOfManifest(uint64_t number) {
  return fmt::format("{}{}.manifest", kNamePrefix, number);
}
std::string CheckpointFolder::NameOfHistory(uint64_t run) { return fmt::format("{}{}.history", kNamePrefix, run); }

std::string CheckpointFolder::NameOfRows(uint64_t run, uint64_t step, uint64_t sink, int worker) {
  return fmt::format("{}{}-{}-{}-{}.rows", kNamePrefix, run, step, sink, worker);
}

std::string CheckpointFolder::NameOfOutput(uint64_t run, uint64_t step) {
  return fmt::format("{}{}-{}.output", kNamePrefix, run, step);
}

bool CheckpointFolder::IsOwnName(const std::string& name) {
  return name == kLockName || NumbersIn(name, 1, ".manifest") || NumbersIn(name, 1, ".manifest.part") ||
         NumbersIn(name, 1, ".history") || RunAndStepIn(name);
}

CheckpointFolder::CheckpointFolder(std::string path, const std::string& name) : path_(std::move(path)) {
  if (std::error_code error; !std::filesystem::create_directories(path_, error) && error)
    throw Error(fmt::format("cannot keep checkpoints in {}: {}", name, error.message()));
  // A job that ends removes the file, perhaps between the opening and the locking.
  for (const std::string lock = fmt::format("{}/{}", path_, kLockName);
       !lock_.valid() || IdentityOf(lock_.get()) != IdentityOf(lock);) {
    lock_ = Descriptor(open(lock.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
    if (!lock_.valid()) throw SystemError("cannot keep checkpoints in", name);
    is_locked_ = flock(lock_.get(), LOCK_EX | LOCK_NB) == 0;
    if (!is_locked_ && errno == EWOULDBLOCK)
      throw Error(fmt::format("a running job holds {}; wait for it, or give --checkpoint another folder", name));
  }
}

CheckpointFolder::~CheckpointFolder() {
  if (!ListManifests().empty()) return;
  Sweep();
  unlink(fmt::format("{}/{}", path_, kLockName).c_str());
}

std::vector<std::string> CheckpointFolder::ListOwnFiles() const {
  std::vector<std::string> names;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(path_, error); !error && entry != end(entry); entry.increment(error)) {
    if (std::string name = entry->path().filename(); name != kLockName && IsOwnName(name))
      names.push_back(std::move(name));
  }
  return names;
}

std::vector<uint64_t> CheckpointFolder::ListManifests() const {
  std::vector<uint64_t> numbers;
  for (const std::string& name : ListOwnFiles()) {
    if (const auto number = NumbersIn(name, 1, ".manifest")) numbers.push_back(number->front());
  }
  std::ranges::sort(numbers, std::greater());
  return numbers;
}

std::string CheckpointFolder::ReadManifest(uint64_t number) const {
  const std::string path = path_ + '/' + NameOfManifest(number);
  std::ifstream file(path, std::ios::binary);
  if (!file) throw SystemError("cannot open", path);
  return {std::istreambuf_iterator<char>(file), {}};
}

void CheckpointFolder::WriteManifest(uint64_t number, std::string_view bytes) const {
  const std::string path = path_ + '/' + NameOfManifest(number);
  const std::string part = path + ".part";
  const Descriptor file(open(part.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!file.valid() || !WriteAll(file.get(), bytes) || fsync(file.get()) != 0) throw SystemError("cannot write", part);
  SyncToDisk(path_);
  if (rename(part.c_str(), path.c_str()) != 0) throw SystemError("cannot rename", part);
  SyncToDisk(path_);
}

void CheckpointFolder::Sweep(const std::set<std::string>& kept, uint64_t run, uint64_t step) const {
  // The manifests go first, and the oldest of them, so that what a kill leaves is no damaged or older checkpoint.
  const std::vector<uint64_t> manifests = ListManifests();
  for (auto number = manifests.rbegin(); number != manifests.rend(); ++number) {
    if (!kept.contains(NameOfManifest(*number))) unlink((path_ + '/' + NameOfManifest(*number)).c_str());
  }
  for (const std::string& name : ListOwnFiles()) {
    const auto numbers = RunAndStepIn(name);
    const bool in_progress = numbers && (*numbers)[0] == run && (*numbers)[1] >= step;
    if (!in_progress && !kept.contains(name)) unlink((path_ + '/' + name).c_str());
  }
}

}  // namespace muster
