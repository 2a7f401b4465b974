#include "job/table_output.h"

#include "base/encoded.h"
#include "base/units.h"

namespace muster {
namespace {

// What is put, in order: a file's name, what the file's end must know of a block, and bytes.
constexpr std::string_view kPutFile = "file";
constexpr std::string_view kPutBlock = "block";
constexpr std::string_view kPutBytes = "";  // NOLINT(readability-redundant-string-init)

// A block up to this size is held whole while it is encoded, and may go to another rank.
uint64_t LargestHeldBlock(const Cluster& cluster) {
  return std::min(18 * kMiB, cluster.sizing().worker_bytes / 4 * cluster.threads());
}

}  // namespace

class TableOutput::Encoding final : public Stage {
 public:
  Encoding(TableOutput& output, bool to_the_end) : output_(output), to_the_end_(to_the_end) {}

  bool Serve(Worker& worker) override { return output_.Serve(worker); }

  Task Run(Worker& worker) override {
    if (!to_the_end_) co_return;
    co_await Until([&] {
      const std::scoped_lock lock(output_.mutex_);
      return output_.is_helper_ ? output_.dismissed_[worker.thread()] != 0 : output_.blocks_.empty();
    });
    if (!output_.exchange_) co_return;
    const Cluster& cluster = output_.runtime_.cluster;
    for (int helper = cluster.threads(); worker.id() == 0 && helper < cluster.workers(); ++helper) {
      output_.exchange_->Send(worker, helper, {});
    }
    co_await Until([&] { return output_.exchange_->Drained(worker); });
  }

 private:
  TableOutput& output_;
  const bool to_the_end_;
};

TableOutput::TableOutput(Runtime runtime, const BlockEncoder* encoder, bool one_writer, OpenFile open_file)
    : runtime_(runtime),
      encoder_(encoder),
      open_file_(std::move(open_file)),
      is_helper_(one_writer && runtime.cluster.rank() != 0),
      dismissed_(runtime.cluster.threads()) {
  if (encoder == nullptr) return;
  Cluster& cluster = runtime.cluster;
  const uint64_t room = cluster.sizing().worker_bytes / 4;
  free_turns_ = std::max<uint64_t>(room * cluster.threads() / encoder->working_bytes(), 1);
  if (!one_writer || cluster.ranks() == 1) return;
  exchange_.emplace(cluster, SIZE_MAX);  // A helper has one block at a time, so no window is needed.
  // Where a budget does not allow every thread its turn, only the first of each rank helps.
  for (int helper = cluster.workers() - 1; !is_helper_ && helper >= cluster.threads(); --helper) {
    if (room >= encoder->working_bytes() || cluster.ThreadOf(helper) == 0) idle_helpers_.push_back(helper);
  }
}

void TableOutput::GoOnWith(Worker& worker, SavedOutput& saved, OutputFile* only_file) {
  saved_ = &saved;
  saved.Replay(worker, only_file, [&](std::string_view kind, std::string_view bytes) { Apply(worker, kind, bytes); });
  if (encoder_ == nullptr || is_helper_ || !saved.is_begun() || saved.is_whole()) return;
  fill_ = decoded<BlockEncoder::Fill>(saved.earlier_cut().state);
  open_ = std::make_unique<Block>(runtime_);
  open_->was_written = true;
}

void TableOutput::OfferCut(Worker& worker, std::string_view next_key) {
  if (encoder_ == nullptr) return saved_->Offer(worker, {std::string(next_key)});
  open_->cut = {std::string(next_key), Encoded(fill_)};
}

void TableOutput::BeginFile(Worker& worker, std::string name) {
  if (encoder_ == nullptr) return Put(worker, kPutFile, name);
  EndFile(worker);
  open_ = std::make_unique<Block>(runtime_);
  open_->begins_file = std::move(name);
}

void TableOutput::Write(Worker& worker, std::string_view piece) {
  if (encoder_ == nullptr) return Put(worker, kPutBytes, piece);
  uint64_t used = 0;
  for (bool more = !piece.empty(); more;) {
    more = encoder_->Cut(piece, used, fill_, [&](std::string_view kept) { open_->pieces.Add(worker, kept); });
    if (!fill_.full) continue;
    Submit(worker);
    open_ = std::make_unique<Block>(runtime_);
  }
}

void TableOutput::EndFile(Worker& worker) {
  if (!open_) return;
  open_->ends_file = true;
  Submit(worker);
}

void TableOutput::Submit(Worker& worker) {
  fill_ = {};
  if (open_->was_written) open_->pieces.Clear();
  open_->pieces.Seal(worker);
  {
    const std::scoped_lock lock(mutex_);
    waiting_.push_back(blocks_.emplace_back(std::move(open_)).get());
  }
  runtime_.cluster.network().Notify();
}

void TableOutput::AddTo(Graph& graph) {
  if (encoder_ != nullptr) graph.Add<Encoding>(*this, false);
}

void TableOutput::Finish() {
  if (encoder_ == nullptr) return;
  EndFile(runtime_.cluster.worker(0));
  Graph graph(runtime_);
  graph.Add<Encoding>(*this, true);
  graph.Run();
}

void TableOutput::Abandon() {
  abandoned_ = true;
  for (Block* block : waiting_) block->pieces.Clear();
  open_.reset();
  Finish();
}

bool TableOutput::Serve(Worker& worker) {
  bool served = false;
  while (std::optional<Exchange::Parcel> parcel = exchange_ ? exchange_->Receive(worker.thread()) : std::nullopt) {
    exchange_->Acknowledge(*parcel);
    TakeParcel(worker, *parcel);
    served = true;
  }
  // Encoding comes before making more rows, which is all the back-pressure that there is.
  for (std::optional<int> helper; Block* const block = TakeWaiting(helper); served = true) {
    if (helper) {
      SendToHelper(worker, *block, *helper);
      continue;
    }
    Encode(worker, *block);
    {
      const std::scoped_lock lock(mutex_);
      ++free_turns_;
    }
    Complete(worker, *block);
  }
  return served;
}

TableOutput::Block* TableOutput::TakeWaiting(std::optional<int>& helper) {
  const std::scoped_lock lock(mutex_);
  helper.reset();
  if (waiting_.empty()) return nullptr;
  Block* const block = waiting_.front();
  if (const uint64_t bytes = block->pieces.bytes();
      !idle_helpers_.empty() && bytes > 0 && bytes <= LargestHeldBlock(runtime_.cluster)) {
    helper = idle_helpers_.back();
    idle_helpers_.pop_back();
    lent_[*helper] = block;
  } else if (free_turns_ > 0) {
    --free_turns_;
  } else {
    return nullptr;
  }
  waiting_.pop_front();
  return block;
}

void TableOutput::Encode(Worker& worker, Block& block) const {
  if (block.pieces.bytes() == 0) return;
  const PhaseScope phase(worker.recorder(), Phase::kWrite);
  // An encoder may go through the pieces many times, which should not each read the spill store.
  std::vector<Buffer> held(block.pieces.bytes() <= LargestHeldBlock(runtime_.cluster) ? block.pieces.blocks() : 0);
  for (Buffer& piece : held) block.pieces.TakeBlock(worker, piece);
  const auto for_each_piece = [&](BlockEncoder::Take take) {
    for (const Buffer& piece : held) take(piece.view());
    block.pieces.ForEachBlock(worker, take);
    worker.Poll();
  };
  block.summary = encoder_->Encode(for_each_piece, [&](std::string_view bytes) { block.encoded.Add(worker, bytes); });
  block.pieces.Clear();
  block.encoded.Seal(worker);
}

void TableOutput::SendToHelper(Worker& worker, Block& block, int helper) {
  Buffer parcel;
  parcel.Reserve(block.pieces.bytes() + Exchange::kLabelBytes);
  block.pieces.Drain(worker, [&](std::string_view piece) { parcel.Append(piece); });
  exchange_->Send(worker, helper, std::move(parcel));
}

// To a helper comes a block, or nothing to dismiss it. Back comes what was made of it.
void TableOutput::TakeParcel(Worker& worker, Exchange::Parcel& parcel) {
  if (is_helper_) {
    dismissed_[worker.thread()] = parcel.bytes.empty() ? 1 : 0;
    if (parcel.bytes.empty()) return;
    const PhaseScope phase(worker.recorder(), Phase::kWrite);
    Buffer encoded;
    const std::string summary = encoder_->Encode([&](BlockEncoder::Take take) { take(parcel.bytes.view()); },
                                                 [&](std::string_view bytes) { encoded.Append(bytes); });
    parcel.bytes = {};
    encoded.PushText(summary);
    return exchange_->Send(worker, parcel.from, std::move(encoded));
  }
  std::unique_lock lock(mutex_);
  Block& block = *lent_.at(parcel.from);
  idle_helpers_.push_back(parcel.from);
  lock.unlock();
  block.summary = parcel.bytes.PopText();
  block.encoded.Adopt(worker, std::move(parcel.bytes));
  Complete(worker, block);
}

void TableOutput::Complete(Worker& worker, Block& block) {
  std::unique_lock lock(mutex_);
  block.done = true;
  if (std::exchange(writing_, true)) return;
  for (; !blocks_.empty() && blocks_.front()->done; blocks_.pop_front()) {
    Block& oldest = *blocks_.front();
    lock.unlock();
    if (!abandoned_) WriteBlock(worker, oldest);
    lock.lock();
  }
  writing_ = false;
  if (blocks_.empty()) runtime_.cluster.network().Notify();
}

void TableOutput::WriteBlock(Worker& worker, Block& block) {
  if (block.begins_file) {
    Put(worker, kPutFile, *block.begins_file);
    Put(worker, kPutBytes, encoder_->Prologue());
  }
  if (block.encoded.bytes() > 0 && (written_.empty() || !block.summary.empty()))
    Put(worker, kPutBlock, Encoded(BlockEncoder::Written{file_->size(), block.summary}));
  block.encoded.Drain(worker, [&](std::string_view bytes) { Put(worker, kPutBytes, bytes); });
  if (block.ends_file) return Put(worker, kPutBytes, encoder_->Epilogue(written_));
  if (block.cut) saved_->Offer(worker, *std::move(block.cut));
}

void TableOutput::Put(Worker& worker, std::string_view kind, std::string_view bytes) {
  Apply(worker, kind, bytes);
  if (saved_ != nullptr) saved_->Add(worker, kind, bytes);
}

void TableOutput::Apply(Worker& worker, std::string_view kind, std::string_view bytes) {
  if (kind == kPutBytes) return file_->Write(worker, bytes);
  if (kind == kPutBlock) return written_.push_back(decoded<BlockEncoder::Written>(bytes));
  file_ = &open_file_(worker, std::string(bytes));
  written_.clear();
}

}  // namespace muster
