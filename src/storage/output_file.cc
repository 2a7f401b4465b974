#include "storage/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <charconv>
#include <csignal>
#include <filesystem>
#include <random>
#include <set>

#include <fmt/core.h>

#include "base/hash.h"
#include "base/units.h"
#include "cluster/machine.h"

namespace muster {
namespace {

namespace fs = std::filesystem;

constexpr size_t kBufferBytes = 128 * kKiB;

struct Unpublished {
  std::mutex mutex;
  std::set<std::string> paths;
  std::set<fs::path> cleared_folders;
};

Unpublished& Registry() {
  static Unpublished registry;
  return registry;
}

// How the hidden names of all processes begin whose ids mean what they do to this one: those of its host and container.
std::string HiddenPrefix() {
  std::error_code ignored;
  const std::string id_space = BootId() + fs::read_symlink("/proc/self/ns/pid", ignored).native();
  return fmt::format(".muster-{:08x}-", static_cast<uint32_t>(HashBytes(id_space)));
}

// Only a process that was killed outright leaves a hidden file.
void RemoveLeftoversOfDeadProcesses(const fs::path& folder) {
  if (const std::scoped_lock lock(Registry().mutex); !Registry().cleared_folders.insert(folder).second) return;
  const std::string prefix = HiddenPrefix();
  std::error_code error;
  for (fs::directory_iterator entry(folder / ".", error); !error && entry != end(entry); entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (!name.starts_with(prefix) || !name.ends_with(".part")) continue;
    pid_t writer = 0;
    std::from_chars(name.data() + prefix.size(), name.data() + name.size(), writer);
    if (writer > 0 && kill(writer, 0) != 0 && errno == ESRCH) unlink(entry->path().c_str());
  }
}

}  // namespace

OutputFile::OutputFile(const std::string& path) : name_(path == kStandardOutput ? "standard output" : path) {
  struct stat existing{};
  const bool exists = stat(path.c_str(), &existing) == 0;
  if (path == kStandardOutput) {
    descriptor_ = Descriptor(dup(STDOUT_FILENO));
  } else if (exists && !S_ISREG(existing.st_mode)) {
    descriptor_ = Descriptor(open(path.c_str(), O_WRONLY | O_CLOEXEC));
  } else {
    const fs::path target = exists ? fs::canonical(path) : fs::path(path);  // Through a link, not over it.
    path_ = target;
    RemoveLeftoversOfDeadProcesses(target.parent_path());
    hidden_path_ =
        target.parent_path() / fmt::format("{}{}-{:08x}.part", HiddenPrefix(), getpid(), std::random_device()());
    descriptor_ = Descriptor(open(hidden_path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  }
  if (!descriptor_.valid()) throw SystemError("cannot write", name_);
  if (hidden_path_.empty()) return;
  if (exists) fchmod(descriptor_.get(), existing.st_mode);
  const std::scoped_lock lock(Registry().mutex);
  Registry().paths.insert(hidden_path_);
}

OutputFile::~OutputFile() {
  const std::scoped_lock lock(Registry().mutex);
  if (Registry().paths.erase(hidden_path_) > 0) unlink(hidden_path_.c_str());
}

void OutputFile::Write(Worker& worker, std::string_view bytes) {
  if (pending_.size() + bytes.size() > kBufferBytes) {
    WriteThrough(worker, pending_.view());
    pending_.Clear();
  }
  if (bytes.size() > kBufferBytes) {
    WriteThrough(worker, bytes);
  } else {
    pending_.Append(bytes);
  }
}

void OutputFile::WriteThrough(Worker& worker, std::string_view bytes) {
  const PhaseScope phase(worker.recorder(), Phase::kWrite);
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor_.get(), bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(count);
    } else if (errno == EPIPE) {
      throw Error("");  // The reader has seen enough, as `head` does; that needs no message.
    } else if (errno != EINTR) {
      throw SystemError("cannot write", name_);
    }
  }
}

void OutputFile::Close(Worker& worker) {
  WriteThrough(worker, std::exchange(pending_, {}).view());
  // A network file system may report a full disk only here.
  if (close(descriptor_.Release()) != 0) throw SystemError("cannot write", name_);
}

void OutputFile::Publish() {
  MUSTER_CHECK(!descriptor_.valid());
  Rename();
}

void OutputFile::PublishSoFar(Worker& worker) {
  WriteThrough(worker, std::exchange(pending_, {}).view());
  Rename();
  hidden_path_.clear();
}

void OutputFile::Rename() {
  if (hidden_path_.empty()) return;
  const std::scoped_lock lock(Registry().mutex);
  if (rename(hidden_path_.c_str(), path_.c_str()) != 0) throw SystemError("cannot write", name_);
  Registry().paths.erase(hidden_path_);
}

void OutputFile::RemoveAllUnpublished() {
  const std::scoped_lock lock(Registry().mutex);
  for (const std::string& path : std::exchange(Registry().paths, {})) unlink(path.c_str());
}

void MakeFolder(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) throw HostError(fmt::format("cannot make the folder {}: {}", path, error.message()));
}

}  // namespace muster
