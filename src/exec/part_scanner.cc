#include "exec/part_scanner.h"

namespace muster {

void PartScanner::AskIfIdle() {
  if (!std::exchange(asked_, true)) dealer_.TellLedger(worker_, {.kind = Deal::Kind::kAskIdle});
}

void PartScanner::Step() {
  const PhaseScope phase(worker_.recorder(), Phase::kScan);
  const std::optional<Dealer::Message> message = dealer_.mailbox(worker_).Take();
  MUSTER_CHECK(message.has_value());
  const Deal& deal = message->deal;
  asked_ = false;
  if (deal.kind == Deal::Kind::kFinished) return set_state(State::kFinished);
  if (deal.kind == Deal::Kind::kPaused) return set_state(State::kPaused);
  deal.kind == Deal::Kind::kOpen ? Open(deal.input) : Read(deal, message->payload.view());
}

void PartScanner::Open(uint64_t input) {
  const PartReader::Index index = reader_->ReadIndex(plan_.inputs[input]);
  Buffer payload(index.layout);
  for (const InputPart& part : index.parts) payload.Put(part);
  dealer_.TellLedger(worker_,
                     {.kind = Deal::Kind::kOpened,
                      .input = input,
                      .start = index.parts.empty() ? kEndOfInput : 0,
                      .parts = index.parts.size(),
                      .parts_begin_records = true,
                      .size = index.rows},
                     payload.view());
}

void PartScanner::Read(Deal split, std::string_view layout) {
  Counters& counters = worker_.counters();
  counters.bytes += reader_->Read(plan_.inputs[split.input], layout, split.part, [&](Batch& batch) {
    const PhaseScope phase(worker_.recorder(), Phase::kCompute);
    batch.input = split.input;
    counters.records += batch.rows();
    counters.skipped += batch.skipped;
    for (BatchSink* sink : plan_.sinks) sink->Consume(worker_, batch);
  });
  ++counters.splits;
  split.kind = Deal::Kind::kReport;
  split.next = split.end == split.size ? kEndOfInput : split.end;
  dealer_.TellLedger(worker_, split);
}

}  // namespace muster
