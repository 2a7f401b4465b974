#pragma once

#include "storage/input/input_file.h"
#include "storage/input/input_list.h"

namespace muster {

// What an input holds, from its start: decompressed, and as UTF-8.
class InputContents final : public ByteStream {
 public:
  // `file` is `input`, unread, and must outlive this. `streams_at_once` is as for Decompress.
  InputContents(InputFile& file, const Input& input, Worker& worker, MemoryBudget& budget,
                uint64_t streams_at_once = 1);

  // From one of the parts that IndexFrames found.
  InputContents(InputFile& file, const InputPart& part, Worker& worker, MemoryBudget& budget);

  size_t Read(char* out, size_t size) override { return last_->Read(out, size); }

  // Whether these are the file's own bytes, so that it can be read from any offset instead.
  bool is_as_stored() const { return !decompressed_ && !transcoded_; }

  bool is_only_compressed() const { return decompressed_ && !transcoded_; }

  // For messages. It says so if offsets are not those of the file.
  const std::string& name() const { return name_; }

 private:
  std::string name_;
  std::unique_ptr<ByteStream> decompressed_;
  std::unique_ptr<ByteStream> transcoded_;
  ByteStream* last_;
};

// The same fault with its line, if it is in one of `inputs`, near enough to the start for counting to take a moment.
InputError WithLine(const InputError& fault, std::span<const Input> inputs, Worker& worker, MemoryBudget& budget);

}  // namespace muster
