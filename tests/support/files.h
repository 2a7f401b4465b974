#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace muster::testing {

// A fresh folder, removed with all that is in it.
class TempDir {
 public:
  TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir();

  const std::string& path() const { return path_; }
  std::string operator/(std::string_view name) const { return path_ + "/" + std::string(name); }

  // Returns the file's path. Folders on the way are made.
  std::string Write(std::string_view name, std::string_view contents) const;

 private:
  std::string path_;
};

std::string ReadFile(const std::string& path);

// Sorted, hidden ones included.
std::vector<std::string> NamesIn(const std::string& folder);

std::vector<std::string> Lines(std::string_view text);
std::string Repeat(std::string_view text, size_t times);
std::string Gzip(std::string_view bytes);
std::string Zstd(std::string_view bytes);

}  // namespace muster::testing
