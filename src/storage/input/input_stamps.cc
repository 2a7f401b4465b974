#include "storage/input/input_stamps.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>

#include "base/hash.h"
#include "storage/input/input_file.h"

namespace muster {
namespace {

constexpr const char* kOwnStandardInput = "/proc/self/fd/0";

uint64_t ModifiedAt(const struct stat& status) {
  return static_cast<uint64_t>(status.st_mtim.tv_sec) * 1'000'000'000 + status.st_mtim.tv_nsec;
}

}  // namespace

std::optional<uint64_t> FingerprintOf(const std::string& path, uint64_t size) {
  constexpr uint64_t kSampleBytes = 4096;
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file.valid()) return std::nullopt;
  const uint64_t length = std::min(size, kSampleBytes);
  std::string samples;
  for (const uint64_t offset : {uint64_t{0}, (size - length) / 2, size - length}) {
    std::string sample(length, '\0');
    const ssize_t got = pread(file.get(), sample.data(), sample.size(), static_cast<off_t>(offset));
    samples.append(sample, 0, std::max<ssize_t>(got, 0));
    if (length == size) break;
  }
  return HashBytes(samples);
}

std::optional<uint64_t> ModificationTimeOf(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) ? std::optional(ModifiedAt(status)) : std::nullopt;
}

std::optional<InputStamps::Stamp> InputStamps::StampOf(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return Stamp{{status.st_dev, status.st_ino}, static_cast<uint64_t>(status.st_size), ModifiedAt(status)};
}

void InputStamps::Add(const std::string& path, uint64_t size, bool with_fingerprint) {
  std::error_code ignored;
  // A script may change the working folder.
  const std::string full = path == kStandardInput ? kOwnStandardInput : std::filesystem::absolute(path, ignored);
  std::optional<Stamp> stamp = StampOf(full);
  if (!stamp) return;
  if (size != kEndOfInput) stamp->size = size;
  files_.push_back({full, path.size(), *stamp, with_fingerprint ? FingerprintOf(full, stamp->size) : std::nullopt});
}

std::vector<std::string> InputStamps::Check() {
  std::vector<std::string> warnings;
  for (const auto& [path, name_size, before, fingerprint] : std::exchange(files_, {})) {
    const std::optional<Stamp> now = StampOf(path);
    if (!now || now == before) continue;  // One that went too early has failed to open.
    const std::string name = DisplayName(path == kOwnStandardInput ? "-" : path.substr(path.size() - name_size));
    const bool appended = now->identity == before.identity && now->size > before.size &&
                          (!fingerprint || fingerprint == FingerprintOf(path, before.size));
    if (!appended) throw Error(name + " changed while it was being read; run again when nothing is writing it");
    warnings.push_back(name + " grew while it was being read, and what was added may be left out");
  }
  return warnings;
}

}  // namespace muster
