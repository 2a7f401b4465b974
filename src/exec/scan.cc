#include "exec/scan.h"

#include <algorithm>

#include "base/units.h"
#include "exec/part_scanner.h"
#include "exec/scanner.h"
#include "storage/input/decompress.h"

namespace muster {
namespace {

// Large enough that dealing costs nothing, and small enough that the workers end together and can hold a few.
uint64_t ChooseSplitBytes(const Cluster& cluster, std::span<const Input> inputs, const Readers& readers) {
  const Format* const format = std::get_if<Format>(&readers);
  const uint64_t expansion = format != nullptr ? (*format)()->expansion() : 1;
  constexpr uint64_t kSplitsPerWorker = 16;
  uint64_t total = 0;
  for (const Input& input : inputs) total += input.size == kEndOfInput ? kGiB : input.size;
  const uint64_t for_balance = std::max(total / cluster.workers() / kSplitsPerWorker, 128 * kKiB);
  const uint64_t for_memory = std::min(cluster.sizing().worker_bytes / 64, 8 * kMiB) / expansion;
  return std::min(for_balance, std::max(for_memory, 16 * kKiB));
}

// Judges by the first input, and by some of those that are named as zstd or xz files are: there may be thousands.
uint64_t CountStreamsAtOnce(Cluster& cluster, std::span<const Input> inputs) {
  constexpr size_t kMostProbed = 64;
  uint64_t streams = cluster.threads();
  size_t probed = 0;
  for (const Input& input : inputs) {
    if (probed > 0 && !input.path.ends_with(".zst") && !input.path.ends_with(".xz")) continue;
    streams = std::min(streams, StreamsThatFit(input.size == kEndOfInput ? "" : input.path, cluster.budget()));
    if (++probed == kMostProbed) break;
  }
  return streams;
}

std::vector<Ledger::Input> ForLedger(std::span<const Input> inputs) {
  std::vector<Ledger::Input> accounts;
  accounts.reserve(inputs.size());
  for (const Input& input : inputs) accounts.push_back({input.size, input.ranks});
  return accounts;
}

}  // namespace

Scan::Scan(Cluster& cluster, std::span<const Input> inputs, const Readers& readers, uint64_t split_bytes,
           std::vector<BatchSink*> sinks, Speculation* speculation)
    : plan_{cluster,
            inputs,
            readers,
            split_bytes > 0 ? split_bytes : ChooseSplitBytes(cluster, inputs, readers),
            std::move(sinks),
            CountStreamsAtOnce(cluster, std::holds_alternative<Format>(readers) ? inputs : inputs.first(0)),
            speculation,
            cluster.worker(0).recorder().observations().scans++},
      dealer_(cluster, ForLedger(inputs), plan_.split_bytes),
      lanes_(cluster.threads()) {}

Task Scan::ReadUntilPause(Worker& worker) {
  Lane& lane = lanes_[worker];
  if (!lane.reader && std::holds_alternative<Format>(plan_.readers))
    lane.reader = std::make_unique<Scanner>(plan_, dealer_, worker);
  if (!lane.reader) lane.reader = std::make_unique<PartScanner>(plan_, dealer_, worker);
  Reader& reader = *lane.reader;
  for (reader.GoOn(); reader.state() == Reader::State::kReading;) {
    reader.AskIfIdle();
    co_await Until([&] { return reader.CanStep(); });
    worker.recorder().Switch(Phase::kCompute);  // Settles the time so far.
    const int64_t before = worker.recorder().busy_ns();
    reader.Step();
    worker.counters().scanning_s += SecondsOf(worker.recorder().busy_ns() - before);
  }
  if (reader.state() == Reader::State::kFinished) lane = {.has_read_all = true};
}

Task Scan::Run(Worker& worker) {
  if (!lanes_[worker].has_read_all) co_await ReadUntilPause(worker);
  for (BatchSink* sink : plan_.sinks) sink->Finish(worker);
}

void Scan::PauseWhen(std::function<bool()> due) {
  if (dealer_.ledger() != nullptr) dealer_.ledger()->PauseWhen(std::move(due));
}

void Scan::EndPause() {
  if (dealer_.ledger() != nullptr) dealer_.ledger()->EndPause();
}

}  // namespace muster
