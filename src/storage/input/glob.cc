#include "storage/input/glob.h"

#include <dirent.h>
#include <glob.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <map>
#include <utility>

#include <fmt/core.h>

namespace muster {
namespace {

// By folder, the errno. glob's callbacks take no context.
thread_local std::map<std::string, int> unsearched_folders;

void NoteUnsearched(const char* path, bool its_folder) {
  const int cause = errno;
  if (cause == ENOENT || cause == ENOTDIR || cause == ENAMETOOLONG) return;
  const std::string folder = its_folder ? std::filesystem::path(path).parent_path().native() : path;
  unsearched_folders.emplace(folder.empty() ? "." : folder, cause);
  errno = cause;
}

void* OpenFolderForGlob(const char* path) {
  DIR* const folder = opendir(path);
  if (folder == nullptr) NoteUnsearched(path, false);
  return folder;
}

int LinkStatusForGlob(const char* path, struct stat* status) {
  const int result = lstat(path, status);
  if (result != 0) NoteUnsearched(path, true);
  return result;
}

// glob asks this of a link, to learn whether it leads to a folder.
int StatusForGlob(const char* path, struct stat* status) {
  const int result = stat(path, status);
  if (result != 0 && errno != ELOOP) NoteUnsearched(path, false);
  return result;
}

}  // namespace

std::vector<std::string> Glob(const std::string& pattern, std::set<std::string>& warnings) {
  // glob's own error callback hears only of folders that it lists, and for */x.csv it lists only the top one.
  glob_t matches{};
  matches.gl_opendir = OpenFolderForGlob;
  matches.gl_readdir = [](void* folder) { return readdir(static_cast<DIR*>(folder)); };
  matches.gl_closedir = [](void* folder) { closedir(static_cast<DIR*>(folder)); };
  matches.gl_lstat = LinkStatusForGlob;
  matches.gl_stat = StatusForGlob;
  glob(pattern.c_str(), GLOB_BRACE | GLOB_NOSORT | GLOB_ALTDIRFUNC, nullptr, &matches);
  std::vector<std::string> paths(matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
  globfree(&matches);
  for (const auto& [folder, cause] : std::exchange(unsearched_folders, {})) {
    if (!HasWildcard(pattern)) break;  // Opening it will say why.
    warnings.insert(fmt::format("{} leaves out {}, which cannot be read: {}", pattern, folder,
                                std::generic_category().message(cause)));
  }
  std::ranges::sort(paths);
  return paths;
}

}  // namespace muster
