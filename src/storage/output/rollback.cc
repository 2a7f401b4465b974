#include "storage/output/rollback.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <mutex>
#include <set>
#include <utility>

#include "base/error.h"
#include "storage/output/hidden_file.h"

namespace muster {
namespace {

struct LiveRollbacks {
  std::mutex mutex;  // Guards their contents too.
  std::set<Rollback*> all;
};

LiveRollbacks& Rollbacks() {
  static LiveRollbacks live;
  return live;
}

// The same for every spelling of a path. A link at its end is not followed, since unlink would not either.
std::string EntryOf(const std::string& path) {
  std::error_code error;
  const std::filesystem::path full = std::filesystem::absolute(path, error);
  const std::filesystem::path folder = std::filesystem::canonical(full.parent_path(), error);
  return error ? path : (folder / full.filename()).native();
}

}  // namespace

Rollback::Rollback() {
  const std::scoped_lock lock(Rollbacks().mutex);
  Rollbacks().all.insert(this);
}

Rollback::~Rollback() {
  const std::scoped_lock lock(Rollbacks().mutex);
  Undo();
  Rollbacks().all.erase(this);
}

void Rollback::Keep(const std::string& path, WithoutLinks without_links) {
  const std::string entry = EntryOf(path);
  const std::string old = HiddenPathOfOld(entry);
  const std::scoped_lock lock(Rollbacks().mutex);
  if (kept_.contains(entry)) return;
  bool kept = link(entry.c_str(), old.c_str()) == 0;
  if (!kept && errno != ENOENT) {
    if (without_links == WithoutLinks::kDoNotKeep) return;
    kept = rename(entry.c_str(), old.c_str()) == 0;
    if (!kept && errno != ENOENT) throw SystemError("cannot write", path);
  }
  kept_[entry] = kept ? old : "";
}

void Rollback::Commit() {
  const std::scoped_lock lock(Rollbacks().mutex);
  for (const auto& [path, old] : std::exchange(kept_, {})) {
    if (!old.empty()) RemoveWhole(old);
  }
}

void Rollback::Undo() {
  for (const auto& [path, old] : std::exchange(kept_, {})) {
    // Only a folder that this job made can be at a path that was empty, or whose old folder has been moved aside.
    std::error_code ignored;
    if (old.empty() || std::filesystem::is_directory(std::filesystem::symlink_status(old, ignored))) RemoveWhole(path);
    if (!old.empty() && rename(old.c_str(), path.c_str()) == 0) {
      unlink(old.c_str());  // If the path was never replaced, rename leaves both links.
    }
  }
}

void Rollback::UndoAll() {
  const std::scoped_lock lock(Rollbacks().mutex);
  for (Rollback* rollback : Rollbacks().all) rollback->Undo();
}

}  // namespace muster
