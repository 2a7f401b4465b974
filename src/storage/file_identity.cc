#include "storage/file_identity.h"

#include <sys/stat.h>

#include <filesystem>

namespace muster {

std::optional<FileIdentity> IdentityOf(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return FileIdentity{status.st_dev, status.st_ino};
}

std::optional<FileIdentity> IdentityOf(int descriptor) {
  struct stat status{};
  if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return FileIdentity{status.st_dev, status.st_ino};
}

bool IsSameFile(const std::string& a, const std::string& b) {
  if (const std::optional<FileIdentity> identity = IdentityOf(a)) return identity == IdentityOf(b);
  const auto resolved = [](const std::string& path) {
    std::error_code ignored;
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path, ignored), ignored);
  };
  const std::filesystem::path first = resolved(a);
  return !first.empty() && first == resolved(b);
}

}  // namespace muster
