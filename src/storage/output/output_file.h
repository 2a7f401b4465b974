#pragma once

#include <optional>
#include <string>

#include "cluster/worker.h"
#include "storage/descriptor.h"

namespace muster {

inline constexpr std::string_view kStandardOutput = "-";

// A file that appears whole or not at all: it is written under a hidden name, and Publish renames it. Destroying it
// earlier leaves the path as it was. If the process is killed, the next one of its host that writes to the folder
// removes the hidden file. Descriptors, pipes and devices are written directly. One thread at a time.
class OutputFile {
 public:
  explicit OutputFile(const std::string& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void Write(Worker& worker, std::string_view bytes);

  // For a file that somebody will sync: the disk is kept up with it meanwhile.
  void ExpectSync() { expects_sync_ = !hidden_path_.empty(); }

  // Whether what has been written can be taken back, and the call that keeps only its first `size` bytes.
  bool can_truncate() const { return !hidden_path_.empty(); }
  uint64_t size() const { return written_ + pending_.size(); }
  void Truncate(uint64_t size);

  // For a checkpoint, while the file is empty. Link gives it a second name, which outlasts this process. GoOnFrom makes
  // it the first `kept_bytes` of such a file, unless that has yet another name. Both return false if the paths are not
  // on one file system that has hard links.
  bool Link(const std::string& other);
  bool GoOnFrom(const std::string& other, uint64_t kept_bytes);
  void Flush(Worker& worker);

  // Writes what is buffered. Every error that a full disk can cause has shown by the time this returns. A file
  // that will replace another is on the disk by then, so that a power cut cannot lose both.
  void Close(Worker& worker);

  // Empty unless it is a file that Publish renames.
  std::string file_path() const { return hidden_path_.empty() ? "" : path_; }

  // Requires Close.
  void Publish();

  // For a file that grows in whole steps: writes what is buffered and publishes that. Later writes are appended.
  void PublishSoFar(Worker& worker);

  // Removes the hidden files of this process, for an exit that runs no destructors.
  static void RemoveAllUnpublished();

 private:
  void WriteThrough(Worker& worker, std::string_view bytes);
  void SyncIfReplacing(Worker& worker);
  void Rename();

  std::string name_;
  std::string path_;
  std::string hidden_path_;  // Empty when there is nothing to rename.
  Descriptor descriptor_;
  Buffer pending_;
  bool expects_sync_ = false;
  uint64_t written_ = 0;
  uint64_t written_back_ = 0;  // How far the disk has been asked to catch up.
};

// Likewise a folder of files, which are written one after another.
class OutputFolder {
 public:
  explicit OutputFolder(std::string path);
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;
  ~OutputFolder();

  const std::string& path() const { return path_; }

  // Closes the last file, and begins one at `name` inside the folder, with the folders that it needs.
  OutputFile& Next(Worker& worker, const std::string& name);
  void Close(Worker& worker);

  // Requires Close, and that nothing but an empty folder is at the path.
  void Publish();

 private:
  const std::string path_;
  const std::string hidden_path_;
  std::optional<OutputFile> file_;
};

// Whether an OutputFile would write to it directly, rather than replace it.
bool IsWrittenDirectly(const std::string& path);

// Makes a folder, with its parents, unless it exists.
void MakeFolder(const std::string& path);

}  // namespace muster
