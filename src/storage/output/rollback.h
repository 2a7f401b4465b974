#pragma once

#include <map>
#include <string>

namespace muster {

// Unless Commit comes first, destroying it puts paths back as they were: an old file returns, and a new one goes.
class Rollback {
 public:
  // What to do on a file system without hard links, where keeping a file means that its path is empty for a moment.
  enum class WithoutLinks : bool { kDoNotKeep, kMoveAside };

  Rollback();
  Rollback(const Rollback&) = delete;
  Rollback& operator=(const Rollback&) = delete;
  ~Rollback();

  // Call it just before `path` is made, replaced or removed. The first call for a path counts.
  void Keep(const std::string& path, WithoutLinks without_links);

  void Commit();

  // Of all in this process, for an exit that runs no destructors.
  static void UndoAll();

 private:
  void Undo();

  std::map<std::string, std::string> kept_;  // By path, where its old file is; empty if it had none.
};

}  // namespace muster
