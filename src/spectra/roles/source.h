#pragma once

#include "cluster/side_thread.h"
#include "formats/ring/ring_framing.h"
#include "spectra/roles/links.h"
#include "spectra/roles/run_status.h"
#include "storage/input/input_list.h"

namespace muster::spectra {

struct SourceSpec {
  enum class Kind : uint8_t { kTest, kNull, kFiles, kPipe };

  // As messages name its input of that number.
  std::string NameOfInput(uint32_t input) const;

  Kind kind = Kind::kTest;
  std::string text;           // What the user gave: paths, or the shell command.
  std::vector<Input> inputs;  // Of kFiles, in order.
  bool follow = false;        // The last file is read as it grows, until its run ends.
  bool is_cluster = false;    // The inputs are in the order of a list, whose paths are no globs.
};

// Whole, checked items of one format. Any milestone among them is the last, and a BEGIN_RUN is alone.
struct Block {
  Buffer items;
  std::vector<uint32_t> others;  // Where the items that are not events begin.
  Provenance from;
  size_t usual_bytes = 0;   // Of the blocks around it.
  bool is_in_place = true;  // The items are in the input as they are, so reading can go on from `from`.
  bool announced = false;   // The root has followed its BEGIN_RUN.
  std::string warning;
  bool last = false;
  std::string fault;  // Why the last came early.
};

// An item at which scripts may want to act before any later event is analysed.
inline bool IsMilestone(RingType type) {
  return type <= RingType::kAbnormalEnd || type == RingType::kParameterDefinitions || type == RingType::kVariableValues;
}

// Reads a source into blocks on a thread of its own, a few ahead of the root.
class Source {
 public:
  // Where a block begins.
  struct Position {
    Provenance from;
    int first_format = 0;  // Of the first input.
  };

  // A `block_bytes` of 0 adapts, so that a block takes a worker some milliseconds.
  Source(Links& links, SourceSpec spec, RingOptions options, size_t block_bytes, Position start);

  bool HasBlock() const { return !blocks_.empty(); }

  // Call Network::Notify soon after, as sending does.
  std::optional<Block> Take() { return blocks_.Take(); }

 private:
  // Returns how many bytes it read; nothing at the end.
  using ReadSome = FunctionRef<std::optional<size_t>(char* out, size_t size)>;

  void ReadAll(Worker& worker);
  void ReadPipe(Worker& worker);
  void ReadInput(Worker& worker, const Input& input, bool follow);
  void ReadItems(Worker& worker, ReadSome read);
  void ReadXdrFilter(Worker& worker, ReadSome read, Buffer bytes);

  // Emits the whole items at the front of `bytes`, and leaves the rest.
  void CutItems(Worker& worker, Buffer& bytes);

  // Returns whether the block must end with the item.
  bool CheckOther(const RingItem& item, int& next_format);

  void Emit(Worker& worker, Block block, uint64_t events);
  void Queue(Worker& worker, Block block);
  Buffer SpareBuffer();

  Links& links_;
  const SourceSpec spec_;
  RingOptions options_;
  const bool adapts_;
  size_t block_bytes_;
  Provenance next_;
  std::string name_;
  bool translating_ = false;
  OpenSources sources_;
  uint64_t paced_bytes_ = 0;
  Recorder::Clock::time_point paced_since_ = Recorder::Clock::now();
  Mailbox<Block> blocks_;
  SideThread thread_;
};

}  // namespace muster::spectra
