#include "exec/stream_dealer.h"

#include <algorithm>

#include "base/units.h"

namespace muster {
namespace {

using Kind = Deal::Kind;

// Small enough to stay in the cache, and to be allocated without a system call.
constexpr uint64_t kLargestBlock = 192 * kKiB;

// About a second's decompression.
constexpr uint64_t kFurthestLookForCorruption = kGiB;

}  // namespace

StreamDealer::StreamDealer(const Scan::Plan& plan, Dealer& dealer, Worker& worker, uint64_t input,
                           std::unique_ptr<InputFile> file, std::unique_ptr<ByteStream> decompressed,
                           size_t chunk_bytes)
    : dealer_(dealer),
      worker_(worker),
      input_(input),
      block_bytes_(std::min(plan.split_bytes, kLargestBlock)),
      file_(std::move(file)),
      decompressed_(std::move(decompressed)),
      reader_(plan.format()),
      window_(plan.cluster, worker, chunk_bytes) {
  if (decompressed_) {
    window_.Attach(*decompressed_, file_->name() + " (decompressed)", 0);
  } else {
    window_.Attach(*file_, file_->name(), 0);
  }
  dealer_.TellLedger(worker_, {.kind = Kind::kStreaming, .input = input_});
}

bool StreamDealer::Step(RecordReader::Emit emit) {
  if (Reading()) {
    try {
      if (next_ == kUnknownOffset) {
        ReadPreamble();
      } else {
        ReadNextBlock(emit);
      }
    } catch (const InputError& error) {
      NoteFault(next_, error.what());
    }
    const uint64_t read = file_->position() - std::exchange(reported_position_, file_->position());
    if (read > 0) dealer_.TellLedger(worker_, {.kind = Kind::kStreamRead, .input = input_, .end = read});
    return true;
  }

  if (!fault_.empty()) {
    LookForCorruption();
    throw Error(fault_);
  }
  const std::chrono::duration<double> took = Recorder::Clock::now() - file_->opened();
  worker_.recorder().observations().Add(Stream{file_->name(), decompressed_ != nullptr, took.count()});
  dealer_.TellLedger(worker_, {.kind = Kind::kStreamEnded, .input = input_});
  for (const int hungry : hungry_) dealer_.Tell(worker_, hungry, {.kind = Kind::kNothing});
  return false;
}

void StreamDealer::ReadPreamble() {
  RecordReader::Preamble preamble = reader_->ReadPreamble(window_);
  layout_ = std::move(preamble.layout);
  next_ = preamble.first_record;
  worker_.counters().bytes += std::min(next_, window_.end());
}

void StreamDealer::ReadNextBlock(RecordReader::Emit emit) {
  const RecordReader::Range range{layout_, next_, next_ + block_bytes_};
  if (hungry_.empty()) {
    next_ = reader_->Read(window_, range, [&](Batch& batch) {
      batch.input = input_;
      emit(batch);
    });
    worker_.counters().bytes += std::min(next_, window_.end()) - range.start;
    ++worker_.counters().splits;
    return;
  }

  Buffer block;
  block.Reserve(block_bytes_ + block_bytes_ / 4);
  next_ = reader_->Cut(window_, range, block);
  worker_.counters().shuffled_bytes += block.size();
  block.PushText(window_.name());
  block.PushText(layout_);
  const Deal deal{.kind = Kind::kBlock, .input = input_, .begin = range.start, .end = std::min(next_, window_.end())};
  dealer_.Tell(worker_, hungry_.front(), deal, std::move(block));
  hungry_.pop_front();
  ++blocks_out_;
}

void StreamDealer::BlockDone(uint64_t begin, std::string_view fault) {
  --blocks_out_;
  if (!fault.empty()) NoteFault(begin, fault);
}

void StreamDealer::NoteFault(uint64_t block, std::string_view fault) {
  if (block >= fault_block_) return;
  fault_block_ = block;
  fault_ = fault;
}

// Damaged compressed data decodes to nonsense long before its checksum comes. That is the cause to report.
void StreamDealer::LookForCorruption() {
  if (!decompressed_ || !file_->seekable()) return;
  Buffer scrap;
  scrap.Resize(kLargestBlock);
  for (uint64_t looked = 0; looked < kFurthestLookForCorruption; looked += scrap.size()) {
    if (decompressed_->Read(scrap.data(), scrap.size()) < scrap.size()) return;
    worker_.Checkpoint();
  }
}

}  // namespace muster
