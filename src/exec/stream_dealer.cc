#include "exec/stream_dealer.h"

#include <algorithm>

#include "base/units.h"

namespace muster {
namespace {

using Kind = Deal::Kind;

// Small enough to stay in the cache, and to be allocated without a system call.
constexpr uint64_t kLargestDealtBlock = 192 * kKiB;

// About a second's decompression.
constexpr uint64_t kFurthestLookForCorruption = kGiB;

}  // namespace

StreamDealer::StreamDealer(const Scan::Plan& plan, Dealer& dealer, Worker& worker, const Deal& open,
                           std::unique_ptr<InputFile> file, std::unique_ptr<InputContents> contents, size_t chunk_bytes)
    : dealer_(dealer),
      worker_(worker),
      input_(open.input),
      block_bytes_(std::min(plan.split_bytes, kLargestDealtBlock)),
      file_(std::move(file)),
      contents_(std::move(contents)),
      reader_(plan.MakeRecordReader()),
      window_(plan.cluster, worker, chunk_bytes),
      earlier_frontier_(open.start) {
  window_.Attach(*contents_, contents_->name(), 0);
  dealer_.TellLedger(worker_, {.kind = Kind::kStreaming, .input = input_});
}

bool StreamDealer::Step(RecordReader::Emit emit) {
  if (Reading()) {
    try {
      if (next_ == kUnknownOffset) {
        ReadPreamble(emit);
      } else if (pausing_) {
        ComeToRest();
      } else if (window_.end() < next_) {  // What an earlier run has read is decoded, and no more.
        if (window_.Slide(window_.end()) == Window::Slid::kEnded) window_.Fail(next_, "the input ends before this");
      } else {
        ReadNextBlock(emit);
      }
    } catch (const InputError& error) {
      NoteFault(next_, error);
    }
    const uint64_t read = file_->position() - std::exchange(reported_position_, file_->position());
    if (read > 0) dealer_.TellLedger(worker_, {.kind = Kind::kStreamRead, .input = input_, .end = read});
    return true;
  }

  if (fault_) {
    // Damaged compressed data decodes to nonsense long before its checksum comes. That is the cause to report.
    if (file_->seekable()) contents_->Pass(worker_, kFurthestLookForCorruption);
    throw InputError(*fault_);
  }
  const std::chrono::duration<double> took = Recorder::Clock::now() - file_->opened();
  worker_.recorder().observations().Add(Stream{file_->name(), !contents_->is_as_stored(), took.count()});
  dealer_.TellLedger(worker_, {.kind = Kind::kStreamEnded, .input = input_});
  DismissHungry();
  return false;
}

void StreamDealer::ComeToRest() {
  paused_ = true;
  dealer_.TellLedger(worker_, {.kind = Kind::kStreamPaused, .input = input_, .next = next_});
  DismissHungry();
}

void StreamDealer::DismissHungry() {
  for (const int hungry : std::exchange(hungry_, {})) dealer_.Tell(worker_, hungry, {.kind = Kind::kNothing});
}

void StreamDealer::ReadPreamble(RecordReader::Emit emit) {
  RecordReader::Preamble preamble = reader_->ReadPreamble(window_);
  layout_ = std::move(preamble.layout);
  next_ = preamble.first_record;
  worker_.counters().bytes += std::min(next_, window_.end());
  if (earlier_frontier_ != kUnknownOffset) {
    next_ = earlier_frontier_;
    return;
  }
  Batch remarks{.input = input_, .remarks = std::move(preamble.remarks)};
  emit(remarks);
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
  try {
    next_ = reader_->Cut(window_, range, block);
  } catch (const InputError& error) {
    NoteFault(range.start + 1, error);  // The records before it may have an earlier one.
    if (block.empty()) return;
  }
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
  if (fault.empty()) return;
  ByteReader in(fault);
  NoteFault(begin, {in.GetText(), in.Get<uint64_t>(), in.GetText()});
}

Buffer StreamDealer::PackFault(const InputError& fault) {
  Buffer packed;
  packed.PutText(fault.input());
  packed.Put(fault.offset());
  packed.PutText(fault.cause());
  return packed;
}

void StreamDealer::NoteFault(uint64_t block, const InputError& fault) {
  if (block >= fault_block_) return;
  fault_block_ = block;
  fault_ = fault;
}

}  // namespace muster
