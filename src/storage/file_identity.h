// When two paths are one file.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace muster {

struct FileIdentity {
  uint64_t device = 0;
  uint64_t inode = 0;

  auto operator<=>(const FileIdentity&) const = default;
};

// Nothing unless the path leads to a plain file.
std::optional<FileIdentity> IdentityOf(const std::string& path);
std::optional<FileIdentity> IdentityOf(int descriptor);

// Whether two paths lead to one file, by any kind of link. It need not exist.
bool IsSameFile(const std::string& a, const std::string& b);

}  // namespace muster
