#include "storage/output/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <filesystem>
#include <set>

#include <fmt/core.h>

#include "base/units.h"
#include "storage/file_identity.h"
#include "storage/output/hidden_file.h"

namespace muster {
namespace {

namespace fs = std::filesystem;

constexpr size_t kBufferBytes = 128 * kKiB;
constexpr uint64_t kWriteBackBytes = 4 * kMiB;

struct Unpublished {
  std::mutex mutex;
  std::set<std::string> paths;
};

Unpublished& Registry() {
  static Unpublished registry;
  return registry;
}

// Renaming over a log that a descriptor leads to would lose what it held, and all that is written to it later.
std::optional<int> DescriptorFor(const std::string& path) {
  if (path == kStandardOutput) return STDOUT_FILENO;
  if (const std::optional<int> named = DescriptorNamedBy(path)) return named;
  const std::optional<FileIdentity> file = IdentityOf(path);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    if (file && file == IdentityOf(stream)) return stream;
  }
  return std::nullopt;
}

}  // namespace

bool IsWrittenDirectly(const std::string& path) {
  struct stat existing{};
  return DescriptorFor(path) || (stat(path.c_str(), &existing) == 0 && !S_ISREG(existing.st_mode));
}

OutputFile::OutputFile(const std::string& path) : name_(path == kStandardOutput ? "standard output" : path) {
  bool replacing = false;
  struct stat existing{};
  if (const std::optional<int> open_already = DescriptorFor(path)) {
    descriptor_ = Descriptor(fcntl(*open_already, F_DUPFD_CLOEXEC, 0));
  } else if (IsWrittenDirectly(path)) {
    descriptor_ = Descriptor(open(path.c_str(), O_WRONLY | O_CLOEXEC));
  } else {
    replacing = stat(path.c_str(), &existing) == 0;
    path_ = replacing ? fs::canonical(path).native() : path;  // Through a link, not over it.
    hidden_path_ = HiddenPathOfNew(path_);
    descriptor_ = Descriptor(open(hidden_path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  }
  if (!descriptor_.valid()) throw SystemError("cannot write", name_);
  if (hidden_path_.empty()) return;
  expects_sync_ = replacing;
  if (replacing) fchmod(descriptor_.get(), existing.st_mode);
  const std::scoped_lock lock(Registry().mutex);
  Registry().paths.insert(hidden_path_);
}

OutputFile::~OutputFile() {
  const std::scoped_lock lock(Registry().mutex);
  if (Registry().paths.erase(hidden_path_) > 0) unlink(hidden_path_.c_str());
}

void OutputFile::Write(Worker& worker, std::string_view bytes) {
  const bool is_long = bytes.size() >= kBufferBytes / 4;
  if (is_long || pending_.size() + bytes.size() > kBufferBytes) Flush(worker);
  is_long ? WriteThrough(worker, bytes) : pending_.Append(bytes);
}

void OutputFile::Flush(Worker& worker) {
  WriteThrough(worker, pending_.view());
  pending_.Clear();
}

bool OutputFile::Link(const std::string& other) {
  return can_truncate() && size() == 0 && link(hidden_path_.c_str(), other.c_str()) == 0;
}

bool OutputFile::GoOnFrom(const std::string& other, uint64_t kept_bytes) {
  if (!can_truncate() || size() > 0) return false;
  Descriptor theirs(open(other.c_str(), O_WRONLY | O_CLOEXEC));
  struct stat status{};
  // Its other name may be that of an output that was published.
  if (fstat(theirs.get(), &status) != 0 || status.st_nlink > 1) return false;
  const std::string hidden = HiddenPathOfNew(path_);
  const std::scoped_lock lock(Registry().mutex);
  if (link(other.c_str(), hidden.c_str()) != 0) return false;
  Registry().paths.insert(hidden);
  Registry().paths.erase(hidden_path_);
  unlink(std::exchange(hidden_path_, hidden).c_str());
  if (fstat(descriptor_.get(), &status) == 0) fchmod(theirs.get(), status.st_mode);
  descriptor_ = std::move(theirs);
  written_ = written_back_ = UINT64_MAX;
  Truncate(kept_bytes);
  return true;
}

void OutputFile::Truncate(uint64_t size) {
  if (size >= written_) return pending_.Resize(size - written_);
  const auto end = static_cast<off_t>(size);
  if (ftruncate(descriptor_.get(), end) != 0 || lseek(descriptor_.get(), end, SEEK_SET) != end)
    throw SystemError("cannot write", name_);
  pending_.Clear();
  written_ = size;
  written_back_ = std::min(written_back_, size);
}

void OutputFile::WriteThrough(Worker& worker, std::string_view bytes) {
  const PhaseScope phase(worker.recorder(), Phase::kWrite);
  if (!WriteAll(descriptor_.get(), bytes)) {
    if (errno == EPIPE) throw Error("");  // The reader has seen enough, as `head` does; that needs no message.
    throw SystemError("cannot write", name_);
  }
  written_ += bytes.size();
  if (!expects_sync_ || written_ - written_back_ < kWriteBackBytes) return;
  // The disk works while the job does, which leaves little for fsync to wait for. A page that is still being filled
  // is left out, or the next write might have to wait for it.
  const uint64_t end = written_ - written_ % kMiB;
  sync_file_range(descriptor_.get(), static_cast<off_t>(written_back_), static_cast<off_t>(end - written_back_),
                  SYNC_FILE_RANGE_WRITE);
  written_back_ = end;
}

void OutputFile::SyncIfReplacing(Worker& worker) {
  if (hidden_path_.empty() || !IdentityOf(path_)) return;
  const PhaseScope phase(worker.recorder(), Phase::kWrite);
  // Some file systems cannot sync at all.
  if (fsync(descriptor_.get()) != 0 && errno != EINVAL && errno != ENOTSUP && errno != ENOSYS)
    throw SystemError("cannot write", name_);
}

void OutputFile::Close(Worker& worker) {
  WriteThrough(worker, std::exchange(pending_, {}).view());
  SyncIfReplacing(worker);
  // A network file system may report a full disk only here.
  if (close(descriptor_.Release()) != 0) throw SystemError("cannot write", name_);
}

void OutputFile::Publish() {
  MUSTER_CHECK(!descriptor_.valid());
  Rename();
}

void OutputFile::PublishSoFar(Worker& worker) {
  WriteThrough(worker, std::exchange(pending_, {}).view());
  SyncIfReplacing(worker);
  Rename();
  hidden_path_.clear();
  expects_sync_ = false;
}

void OutputFile::Rename() {
  if (hidden_path_.empty()) return;
  const std::scoped_lock lock(Registry().mutex);
  if (rename(hidden_path_.c_str(), path_.c_str()) != 0) throw SystemError("cannot write", name_);
  Registry().paths.erase(hidden_path_);
}

void OutputFile::RemoveAllUnpublished() {
  const std::scoped_lock lock(Registry().mutex);
  for (const std::string& path : std::exchange(Registry().paths, {})) RemoveWhole(path);
}

OutputFolder::OutputFolder(std::string path) : path_(std::move(path)), hidden_path_(HiddenPathOfNew(path_)) {
  const std::scoped_lock lock(Registry().mutex);
  if (mkdir(hidden_path_.c_str(), 0777) != 0) throw SystemError("cannot write", path_);
  Registry().paths.insert(hidden_path_);
}

OutputFolder::~OutputFolder() {
  file_.reset();
  const std::scoped_lock lock(Registry().mutex);
  if (Registry().paths.erase(hidden_path_) > 0) RemoveWhole(hidden_path_);
}

OutputFile& OutputFolder::Next(Worker& worker, const std::string& name) {
  Close(worker);
  const fs::path path = fs::path(hidden_path_) / name;
  std::error_code error;
  fs::create_directories(path.parent_path(), error);
  if (error) throw HostError(fmt::format("cannot write {} in {}: {}", Excerpt(name), path_, error.message()));
  // On a file system that ignores letter case.
  if (fs::exists(path, error)) throw HostError(fmt::format("two files in {} would both be {}", path_, Excerpt(name)));
  return file_.emplace(path);
}

void OutputFolder::Close(Worker& worker) {
  if (!file_) return;
  file_->Close(worker);
  file_->Publish();
  file_.reset();
}

void OutputFolder::Publish() {
  const std::scoped_lock lock(Registry().mutex);
  if (rename(hidden_path_.c_str(), path_.c_str()) != 0) throw SystemError("cannot write", path_);
  Registry().paths.erase(hidden_path_);
}

void MakeFolder(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) throw HostError(fmt::format("cannot make the folder {}: {}", path, error.message()));
}

}  // namespace muster
