// The files that hold a checkpoint's data. Each is only appended to, as blocks with checksums, so a length names a
// state of it for good.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/buffer.h"
#include "storage/descriptor.h"

namespace muster {

// The first `size` bytes of a file in the checkpoint's folder.
struct SavedFile {
  std::string name;
  uint64_t size = 0;
  std::vector<uint64_t> marks;  // Where a few of its blocks begin, from 0 on, so that several workers can read it.
  std::optional<uint64_t> crc;  // Only for a plain file, such as an output, which has no blocks and one mark.
};

// For a plain file that has grown by `bytes`.
void NoteAppended(SavedFile& file, std::string_view bytes);

// One thread at a time. The file is made when its first block is written. Its calls throw Error if they cannot write.
class BlockFileWriter {
 public:
  BlockFileWriter(const std::string& folder, std::string name, size_t block_bytes);

  // No block ends inside `records`.
  void Add(std::string_view records);
  void Flush();
  void Close();

  const SavedFile& written() const { return written_; }
  std::string_view unwritten() const { return pending_.view(); }

 private:
  void WriteBlock(std::string_view block);
  void Mark();

  const std::string path_;
  const size_t block_bytes_;
  SavedFile written_;
  uint64_t mark_stride_;
  Descriptor descriptor_;
  Buffer pending_;
};

// Reads the blocks from `begin`, which is a mark, up to `end`. Throws Error if the file is missing, short or damaged;
// for a plain file, damage shows only at its end.
class BlockFileReader {
 public:
  BlockFileReader(const std::string& folder, const SavedFile& file, uint64_t begin, uint64_t end);

  // Replaces the contents of `block`. False at the end.
  bool Next(Buffer& block);

 private:
  void Read(Buffer& out, uint64_t size);
  [[noreturn]] void FailDamaged() const;

  const std::string name_;
  const Descriptor descriptor_;
  uint64_t at_;
  const uint64_t end_;
  const std::optional<uint64_t> expected_crc_;
  uint64_t crc_ = 0;
};

}  // namespace muster
