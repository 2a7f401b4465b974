#include "exec/scanner.h"

#include <algorithm>

#include "base/units.h"

namespace muster {
namespace {

using Kind = Deal::Kind;

// How far a worker may run ahead of a slow one, whose split must be settled before its own can be.
constexpr size_t kMostHeldSplits = 256;

// Splits kept at hand by a worker whose questions have to cross the network.
constexpr size_t kSplitsAhead = 2;

// What a held column costs besides its values: itself, and the padding of its three buffers.
constexpr size_t kHeldBytesOfColumn = sizeof(Column) + 3 * (Buffer::kPadding + 64);

// Frames that are longer go through one reader: the batches of a split may have to be held.
constexpr uint64_t kLongestFrame = 64 * kMiB;

// A split whose batches would be too much to hold is left for a second reading, which holds nothing.
struct TooMuchToHold {};

}  // namespace

Scanner::Scanner(const Scan::Plan& plan, Dealer& dealer, Worker& worker)
    : plan_(plan),
      dealer_(dealer),
      worker_(worker),
      chunk_bytes_(std::clamp<uint64_t>(plan.split_bytes, 64, Window::kDefaultChunkBytes)),
      most_held_bytes_(std::max<uint64_t>(plan.cluster.sizing().worker_bytes / 16, 4 * Batch::kFullBytes)),
      may_open_(static_cast<uint64_t>(worker.thread()) < plan.streams_at_once),
      reader_(plan.MakeRecordReader()),
      skips_(reader_->on_error() == OnError::kSkip),
      window_(plan.cluster, worker, chunk_bytes_),
      held_bytes_(plan.cluster.budget()) {}

bool Scanner::HoldsTooMuch() const {
  return held_.size() >= most_held_splits_ || held_bytes_.bytes() > most_held_bytes_ / 2;
}

void Scanner::GoOn() {
  Reader::GoOn();
  if (stream_) stream_->GoOn();
}

void Scanner::AskIfIdle() {
  if (unanswered_ > 0 || !work_.empty() || (stream_ && !stream_->paused()) || HoldsTooMuch()) return;
  ++unanswered_;
  dealer_.TellLedger(worker_, {.kind = may_open_ ? Kind::kAskIdle : Kind::kAskToHelp});
}

void Scanner::AskAhead(size_t depth) {
  for (; unanswered_ + work_.size() < depth && !stream_ && !HoldsTooMuch(); ++unanswered_) {
    dealer_.TellLedger(worker_, {.kind = Kind::kAskAhead});
  }
}

bool Scanner::CanStep() const {
  return !dealer_.mailbox(worker_).empty() || !work_.empty() || (stream_ && stream_->CanStep());
}

void Scanner::Step() {
  const PhaseScope phase(worker_.recorder(), Phase::kScan);
  try {
    TakeMessagesAndWork();
  } catch (const InputError& fault) {
    // Damaged compressed data decodes to nonsense before its checksum comes. That is the cause to report.
    if (frames_) frames_->Pass(worker_, kLongestFrame);
    if (!reader_->has_lines()) throw;
    stream_.reset();  // Its window may be most of the budget.
    throw WithLine(fault, plan_.inputs, worker_, plan_.cluster.budget());
  }
}

void Scanner::TakeMessagesAndWork() {
  while (std::optional<Message> message = dealer_.mailbox(worker_).Take()) Accept(std::move(*message));
  if (work_.empty()) {
    if (stream_ && stream_->CanStep() && !stream_->Step([&](Batch& batch) { Deliver(batch); })) stream_.reset();
    return;
  }

  Message message = std::move(work_.front());
  work_.pop_front();
  if (message.deal.kind == Kind::kOpen) return Open(message.deal);
  if (message.deal.kind == Kind::kBlock) {
    AskAhead(1);
    return ReadBlock(std::move(message));
  }
  // Held splits are work that nobody else can take over, so they stay below half a fair share of what is left.
  const uint64_t fair_share = message.deal.undealt / plan_.split_bytes / plan_.cluster.workers();
  most_held_splits_ = std::clamp<uint64_t>(fair_share / 2, 2, kMostHeldSplits);
  if (plan_.cluster.rank() != 0) AskAhead(kSplitsAhead);
  if (message.deal.start == kUnknownOffset) return ReadGuessedSplit(message.deal, message.payload.view());
  ReadExactSplit(message.deal, message.payload.view());
}

void Scanner::Accept(Message message) {
  const Deal& deal = message.deal;
  switch (deal.kind) {
    case Kind::kPaused:
    case Kind::kFinished: set_state(deal.kind == Kind::kPaused ? State::kPaused : State::kFinished); [[fallthrough]];
    case Kind::kNothing: --unanswered_; break;
    case Kind::kConfirmed:
    case Kind::kDiscard: Settle(deal); break;
    case Kind::kRedo:
      Settle(deal);
      ++worker_.counters().reread_splits;
      work_.push_front(std::move(message));  // Every later split waits for it.
      break;
    case Kind::kHungry:
      if (stream_ && stream_->input() == deal.input) return stream_->AddHungry(deal.worker);
      dealer_.Tell(worker_, deal.worker, {.kind = Kind::kNothing});
      break;
    case Kind::kPause:
      if (stream_ && stream_->input() == deal.input) stream_->Pause();
      break;
    case Kind::kBlockDone: stream_->BlockDone(deal.begin, message.payload.view()); break;
    default: --unanswered_; work_.push_back(std::move(message));
  }
}

// A split reads a little of the frame after its own, so that these are larger than other splits.
std::optional<FrameIndex> Scanner::IndexIfInFrames(const InputContents& contents) {
  if (!file_->seekable() || !contents.is_only_compressed()) return std::nullopt;
  const uint64_t longest = std::clamp(plan_.cluster.sizing().worker_bytes / 16, 2 * kMiB, kLongestFrame);
  return IndexFrames(*file_, 4 * plan_.split_bytes, longest);
}

void Scanner::Open(const Deal& deal) {
  const uint64_t input = deal.input;
  const bool is_new = deal.start == kUnknownOffset;  // If not, an earlier run has made its remarks.
  frames_.reset();
  file_ = std::make_unique<InputFile>(worker_, plan_.inputs[input].path, plan_.inputs[input].size,
                                      plan_.inputs[input].peeked.get());
  file_input_ = input;
  auto contents = std::make_unique<InputContents>(*file_, plan_.inputs[input], worker_, plan_.cluster.budget(),
                                                  std::min<uint64_t>(plan_.streams_at_once, plan_.inputs.size()));
  if (is_new && !contents->is_as_stored() && LacksEndOfBgzf(*file_)) {
    Observe({.input = input,
             .remarks = {{.what = "it lacks the block that ends a BGZF file",
                          .advice = "it may have been cut short, or still be being written"}}});
  }
  const std::optional<FrameIndex> frames = IndexIfInFrames(*contents);
  if (!frames && (!contents->is_as_stored() || !file_->seekable())) {
    stream_ = std::make_unique<StreamDealer>(plan_, dealer_, worker_, deal, std::move(file_), std::move(contents),
                                             chunk_bytes_);
    return;
  }
  contents.reset();
  Deal opened{.kind = Kind::kOpened,
              .input = input,
              .parts = frames ? frames->parts.size() : 0,
              .size = frames ? frames->size : plan_.inputs[input].size};
  AttachAt(opened, 0);
  const RecordReader::Preamble preamble = reader_->ReadPreamble(window_);
  if (is_new) Observe({.input = input, .remarks = preamble.remarks});
  worker_.counters().bytes += std::min(preamble.first_record, opened.size);
  opened.start = preamble.first_record;
  Buffer payload(preamble.layout);
  for (size_t part = 0; part < opened.parts; ++part) payload.Put(frames->parts[part]);
  dealer_.TellLedger(worker_, opened, payload.view());
}

void Scanner::AttachAt(const Deal& split, uint64_t offset) {
  const Input& input = plan_.inputs[split.input];
  frames_.reset();
  if (!file_ || file_input_ != split.input) {
    file_ = std::make_unique<InputFile>(worker_, input.path, input.size);
    file_input_ = split.input;
  }
  if (split.parts == 0) {
    file_->Seek(offset);
    window_.Attach(*file_, file_->name(), offset);
  } else {
    frames_ = std::make_unique<InputContents>(*file_, split.part, worker_, plan_.cluster.budget());
    frames_->Pass(worker_, offset - split.part.begin);
    window_.Attach(*frames_, frames_->name(), offset);
  }
  window_.Slide(offset);
}

void Scanner::ReadExactSplit(Deal split, std::string_view layout) {
  AttachAt(split, split.start);
  split.next = reader_->Read(window_, {layout, split.start, split.end}, [&](Batch& batch) {
    batch.input = split.input;
    Deliver(batch);
  });
  CountSplit(split);
  split.kind = Kind::kReport;
  dealer_.TellLedger(worker_, split);
}

// Not while an earlier split is held, whose batches come first.
bool Scanner::MayTrustGuess() const {
  return plan_.speculation != nullptr && reader_->guesses_well() &&
         std::ranges::all_of(held_, [](const auto& one) { return one.second.trusted && one.second.batches.empty(); });
}

void Scanner::ReadGuessedSplit(Deal split, std::string_view layout) {
  Held held;
  bool trusts = false;
  const auto take = [&](Batch& batch) {
    batch.input = split.input;
    trusts &= batch.skipped == 0 && batch.misfits.empty() && batch.unknown_keys.empty() && batch.remarks.empty();
    held.trusted |= trusts;
    if (trusts) return Deliver(batch);
    held.bytes += held.batches.emplace_back(batch.Copy()).bytes() + batch.columns.size() * kHeldBytesOfColumn;
    if (held.bytes > most_held_bytes_) throw TooMuchToHold();
  };
  try {
    AttachAt(split, split.begin);
    split.start = reader_->GuessRecordStart(window_, layout);
    trusts = MayTrustGuess();
    if (split.start < split.end) split.next = reader_->Read(window_, {layout, split.start, split.end}, take);
  } catch (const InputError&) {  // It may be the guess's fault. If not, the second reading meets it again.
    split.start = kUnknownOffset;
  } catch (const TooMuchToHold&) {
    split.start = kUnknownOffset;
  }
  if (split.start == kUnknownOffset) {
    if (held.trusted) plan_.speculation->mispredicted = true;
    held = {};
  }
  held_bytes_.Resize(held_bytes_.bytes() + held.bytes);
  held_[{split.input, split.begin}] = std::move(held);
  split.kind = Kind::kReport;
  dealer_.TellLedger(worker_, split);
}

void Scanner::Settle(const Deal& verdict) {
  const auto entry = held_.extract({verdict.input, verdict.begin});
  MUSTER_CHECK(!entry.empty());
  if (verdict.kind == Kind::kConfirmed) {
    for (const Batch& batch : entry.mapped().batches) Deliver(batch);
    CountSplit(verdict);
  } else if (entry.mapped().trusted) {
    plan_.speculation->mispredicted = true;
  }
  held_bytes_.Resize(held_bytes_.bytes() - entry.mapped().bytes);
}

void Scanner::ReadBlock(Message block) {
  const Deal& deal = block.deal;
  const std::string layout = block.payload.PopText();
  std::string name = block.payload.PopText();
  window_.Adopt(std::move(block.payload), std::move(name), deal.begin);
  Buffer fault;
  try {
    reader_->ReadBlock(window_, layout, [&](Batch& batch) {
      batch.input = deal.input;
      Deliver(batch);
    });
  } catch (const InputError& error) {
    fault = StreamDealer::PackFault(error);
  }
  worker_.counters().bytes += deal.end - deal.begin;
  ++worker_.counters().splits;
  dealer_.Tell(worker_, deal.worker, {.kind = Kind::kBlockDone, .input = deal.input, .begin = deal.begin},
               std::move(fault));
}

void Scanner::CountSplit(const Deal& split) {
  worker_.counters().bytes += std::min(split.next, split.size) - split.start;
  ++worker_.counters().splits;
}

void Scanner::Deliver(const Batch& batch) {
  const PhaseScope phase(worker_.recorder(), Phase::kCompute);
  worker_.counters().records += batch.rows();
  worker_.counters().skipped += batch.skipped;
  Observe(batch);
  if (batch.rows() == 0 && batch.skipped == 0) return;
  for (BatchSink* sink : plan_.sinks) sink->Consume(worker_, batch);
}

void Scanner::Observe(const Batch& batch) {
  Observations& observations = worker_.recorder().observations();
  for (Remark remark : batch.remarks) {
    remark.input_name = DisplayName(plan_.inputs[batch.input].path);
    remark.input = batch.input;
    remark.scan = plan_.number;
    AddRemark(observations.remarks, remark);
  }
  if (!skips_) return;
  const auto [place, is_new] = tallies_.try_emplace(batch.input, observations.tallies.size());
  InputTally& tally = is_new ? observations.tallies.emplace_back(InputTally{plan_.number, batch.input})
                             : observations.tallies[place->second];
  if (batch.skipped > 0 && tally.skipped == 0) tally.input_name = DisplayName(plan_.inputs[batch.input].path);
  tally.kept += batch.rows();
  tally.skipped += batch.skipped;
}

}  // namespace muster
