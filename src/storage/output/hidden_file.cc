#include "storage/output/hidden_file.h"

#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <csignal>
#include <filesystem>
#include <mutex>
#include <random>
#include <set>

#include <fmt/core.h>

#include "base/hash.h"
#include "cluster/machine.h"

namespace muster {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kEndingOfNew = ".part";

// How the hidden names of all processes begin whose ids mean what they do to this one: those of its host and container.
std::string HiddenPrefix() {
  std::error_code ignored;
  const std::string id_space = BootId() + fs::read_symlink("/proc/self/ns/pid", ignored).native();
  return fmt::format(".muster-{:08x}-", static_cast<uint32_t>(HashBytes(id_space)));
}

std::string HiddenPathIn(const fs::path& folder, std::string_view ending) {
  return folder / fmt::format("{}{}-{:08x}{}", HiddenPrefix(), getpid(), std::random_device()(), ending);
}

// Only a process that was killed outright leaves a hidden file.
void RemoveLeftoversOfDeadProcesses(const fs::path& folder) {
  static std::mutex mutex;
  static std::set<fs::path> cleared;
  if (const std::scoped_lock lock(mutex); !cleared.insert(folder).second) return;
  const std::string prefix = HiddenPrefix();
  std::error_code error;
  for (fs::directory_iterator entry(folder / ".", error); !error && entry != end(entry); entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (!name.starts_with(prefix) || !name.ends_with(kEndingOfNew)) continue;
    pid_t writer = 0;
    std::from_chars(name.data() + prefix.size(), name.data() + name.size(), writer);
    if (writer > 0 && kill(writer, 0) != 0 && errno == ESRCH) RemoveWhole(entry->path());
  }
}

}  // namespace

void RemoveWhole(const std::string& path) {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

std::string HiddenPathOfNew(const std::string& path) {
  const fs::path folder = fs::path(path).parent_path();
  RemoveLeftoversOfDeadProcesses(folder);
  return HiddenPathIn(folder, kEndingOfNew);
}

std::string HiddenPathOfOld(const std::string& path) {
  // The name tells a person whose it is, as long as the whole stays within what file systems allow.
  constexpr size_t kLongestName = 100;
  const std::string name = fs::path(path).filename();
  return HiddenPathIn(fs::path(path).parent_path(), name.size() > kLongestName ? ".old" : "." + name + ".old");
}

}  // namespace muster
