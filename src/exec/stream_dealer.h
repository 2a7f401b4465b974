#pragma once

#include <deque>

#include "exec/scan.h"
#include "storage/input/input_contents.h"

namespace muster {

// The one reader of an input that cannot be split: a pipe, or a file that must be decoded. It cuts blocks of whole
// records for the workers that the ledger sends it, and reads a block itself when none is waiting.
class StreamDealer {
 public:
  // `open` is the kOpen that it was dealt. `contents` are those of `file`.
  StreamDealer(const Scan::Plan& plan, Dealer& dealer, Worker& worker, const Deal& open,
               std::unique_ptr<InputFile> file, std::unique_ptr<InputContents> contents, size_t chunk_bytes);

  uint64_t input() const { return input_; }
  void AddHungry(int worker) { hungry_.push_back(worker); }

  // `fault` is empty, or what PackFault made of the first in the block.
  void BlockDone(uint64_t begin, std::string_view fault);
  static Buffer PackFault(const InputError& fault);

  // It comes to rest once its blocks are done, unless it ends first.
  void Pause() { pausing_ = true; }
  bool paused() const { return paused_; }
  void GoOn() { pausing_ = paused_ = false; }

  bool CanStep() const { return !paused_ && ((Reading() && !pausing_) || blocks_out_ == 0); }

  // Deals or reads one block. Returns false once the stream is done with; throws its first fault.
  bool Step(RecordReader::Emit emit);

 private:
  bool Reading() const { return next_ != kEndOfInput && !fault_; }
  void ComeToRest();
  void DismissHungry();
  void ReadPreamble(RecordReader::Emit emit);
  void ReadNextBlock(RecordReader::Emit emit);
  void NoteFault(uint64_t block, const InputError& fault);

  Dealer& dealer_;
  Worker& worker_;
  const uint64_t input_;
  const uint64_t block_bytes_;
  std::unique_ptr<InputFile> file_;
  std::unique_ptr<InputContents> contents_;
  std::unique_ptr<RecordReader> reader_;
  Window window_;
  std::string layout_;
  const uint64_t earlier_frontier_;  // If an earlier run read a part.
  uint64_t next_ = kUnknownOffset;
  bool pausing_ = false;
  bool paused_ = false;
  uint64_t reported_position_ = 0;
  std::deque<int> hungry_;
  size_t blocks_out_ = 0;
  std::optional<InputError> fault_;
  uint64_t fault_block_ = kEndOfInput;
};

}  // namespace muster
