#include "ops/sort.h"

#include <algorithm>
#include <numeric>

#include <absl/numeric/int128.h>

#include "base/units.h"
#include "ops/group.h"

namespace muster {
namespace {

constexpr int kMostRanges = 1024;
constexpr uint64_t kRangeBytes = kMiB;
constexpr size_t kSamplesPerRange = 16;

int UsualRangesPerWorker(const Cluster& cluster) { return Shuffle::AffordablePerWorker(cluster, kMostRanges); }

// Parcels of half the usual size are slower, but less so than ranges that must be spilled again to be sorted.
int MostRangesPerWorker(const Cluster& cluster) {
  const int usual = UsualRangesPerWorker(cluster);
  return usual == 1 ? 1 : std::min(2 * usual, kMostRanges / cluster.workers());
}

int RangesPerWorker(const Cluster& cluster, uint64_t bytes) {
  const uint64_t each = bytes / cluster.workers();
  const auto ranges = static_cast<int>(std::min<uint64_t>(each / kRangeBytes + 1, UsualRangesPerWorker(cluster)));
  return each / ranges > cluster.sizing().worker_bytes / 4 ? MostRangesPerWorker(cluster) : ranges;
}

// Finds a key's range, mostly by its first 16 bytes.
class Splitters {
 public:
  explicit Splitters(ByteReader in) {
    while (!in.done()) prefixes_.push_back(PrefixOf(keys_.emplace_back(in.GetText())));
    prefixes_.resize(std::bit_ceil(keys_.size() + 1), absl::Uint128Max());
  }

  // Each step of a search waits for the last, so several go side by side.
  static constexpr size_t kAtOnce = 8;
  std::array<size_t, kAtOnce> RangesOf(const std::array<Row, kAtOnce>& rows) const {
    std::array<absl::uint128, kAtOnce> prefixes{};
    for (size_t i = 0; i < kAtOnce; ++i) prefixes[i] = PrefixOf(rows[i].key());
    std::array<size_t, kAtOnce> below{};
    for (size_t step = prefixes_.size() / 2; step > 0; step /= 2) {
      const absl::uint128* const middles = prefixes_.data() + step - 1;
#pragma GCC unroll 8
      for (size_t i = 0; i < kAtOnce; ++i) below[i] += step & -size_t{middles[below[i]] < prefixes[i]};
    }
    for (size_t i = 0; i < kAtOnce; ++i) {
      if (prefixes_[below[i]] != prefixes[i]) [[likely]]
        continue;
      const auto first = keys_.begin() + static_cast<ptrdiff_t>(below[i]);
      below[i] = std::upper_bound(first, keys_.end(), rows[i].key()) - keys_.begin();
    }
    return below;
  }

 private:
  [[gnu::always_inline]] static absl::uint128 PrefixOf(std::string_view key) {
    key = {key.data(), std::min<size_t>(key.size(), 16)};
    return absl::MakeUint128(BigEndian(ShortPart<uint64_t>(key, 0)), BigEndian(ShortPart<uint64_t>(key, 8)));
  }

  std::vector<std::string_view> keys_;  // The first of each range but the first.
  std::vector<absl::uint128> prefixes_;
};

}  // namespace

UnsortedRows::Part::Part(Runtime runtime)
    : rows(runtime), sample(runtime.cluster, kSamplesPerRange * kMostRanges / runtime.cluster.workers()) {}

void UnsortedRows::Consume(Worker& worker, std::string_view block) {
  Sample(worker, block);
  parts_[worker].rows.Add(worker, block);
}

void UnsortedRows::Sample(Worker& worker, std::string_view block) {
  Part& part = parts_[worker];
  for (const Row row : Rows(block)) part.sample.Add(cuts_ == Cuts::kByGroup ? GroupOf(row.key()) : row.key());
  part.bytes += block.size();
}

Sort::Sort(Runtime runtime, UnsortedRows& in, Ranges ranges, RowSink& out, std::string first_key)
    : cluster_(runtime.cluster),
      in_(in),
      ranges_(ranges),
      out_(out),
      first_key_(std::move(first_key)),
      partitions_(runtime, MostRangesPerWorker(cluster_)),
      splitters_(cluster_.network(), cluster_.threads(), 0) {}

Task Sort::Run(Worker& worker) {
  UnsortedRows::Part& part = in_.parts_[worker];
  co_await Until([&] { return part.finished; });
  Buffer samples;
  part.sample.AppendTo(samples);
  Buffer report;
  report.Put(part.bytes);
  report.PutText(std::exchange(samples, {}).view());
  Task agree =
      splitters_.Decide(worker, std::move(report), [this](std::string_view all) { return ChooseSplitters(all); });
  co_await agree;
  SendToRanges(worker);
  co_await partitions_.Finish(worker);

  RowWriter writer(cluster_, out_);
  for (int range = 0; range < partitions_.shuffle().per_worker(); ++range) {
    Sorter& sorter = partitions_.Sort(worker, range);
    // A range that fits in memory is passed on whole, so that the next stage has work while it waits for its turn.
    const bool pauses = sorter.merges() || ranges_ == Ranges::kByWorker;
    while (const std::optional<Row> row = sorter.Next(worker)) {
      writer.Add(worker, *row);
      if (pauses && writer.block().empty()) co_await writer.Pause(worker);
    }
    writer.Flush(worker);
    co_await writer.Pause(worker);
  }
  partitions_.Release(worker);
  writer.Finish(worker);
}

// A Plan, then the first key of each range but the first.
Buffer Sort::ChooseSplitters(std::string_view reports) {
  uint64_t bytes = 0;
  Buffer samples;
  for (ByteReader in(reports); !in.done();) {
    bytes += in.Get<uint64_t>();
    samples.Append(in.GetText());
  }
  std::vector<KeySample::Weighted> keys = KeySample::Merge(samples.view());
  const auto count_rows = [&] {
    return std::accumulate(keys.begin(), keys.end(), 0.0, [](double sum, const auto& key) { return sum + key.rows; });
  };
  const double row_bytes = static_cast<double>(bytes) / std::max(count_rows(), 1.0);
  std::erase_if(keys, [&](const KeySample::Weighted& key) { return key.key < first_key_; });
  const double total = count_rows();
  const auto bytes_left = static_cast<uint64_t>(total * row_bytes);
  const int per_worker = RangesPerWorker(cluster_, bytes_left);
  const int ranges = per_worker * cluster_.workers();
  Buffer splitters;
  splitters.Put(Plan{per_worker, bytes_left / ranges});
  double before = 0;
  int next_range = 1;
  for (const KeySample::Weighted& key : keys) {
    for (; next_range < ranges && before >= total * next_range / ranges; ++next_range) splitters.PutText(key.key);
    before += key.rows;
  }
  return splitters;
}

bool Sort::BeginsRange(std::string_view key) {
  const std::string_view all = splitters_.announcement();
  const size_t before = next_splitter_;
  for (ByteReader in(all.substr(before)); !in.done() && in.GetText() <= key;)
    next_splitter_ = all.size() - in.rest().size();
  return next_splitter_ != before;
}

std::vector<int> Sort::PartitionsOfRanges(int ranges_per_worker) {
  std::vector<int> partitions;
  for (int first = 0, end = 0; first < cluster_.workers(); first = end) {
    end = ranges_ == Ranges::kByWorker ? first + 1
          : ranges_ == Ranges::kByRank ? cluster_.FirstWorkerOf(cluster_.RankOf(first) + 1)
                                       : cluster_.workers();
    for (int turn = 0; turn < ranges_per_worker; ++turn) {
      for (int owner = first; owner < end; ++owner)
        partitions.push_back(owner * partitions_.shuffle().per_worker() + turn);
    }
  }
  return partitions;
}

void Sort::SendToRanges(Worker& worker) {
  const PhaseScope phase(worker.recorder(), Phase::kSend);
  UnsortedRows::Part& part = in_.parts_[worker];
  ByteReader announced(splitters_.announcement());
  const auto plan = announced.Get<Plan>();
  partitions_.LeaveRoomToSort(worker, plan.range_bytes);
  if (std::exchange(part.bytes, 0) == 0) return;
  const auto per_worker = static_cast<int>(plan.ranges_per_worker);
  const std::vector<int> partitions = PartitionsOfRanges(per_worker);
  const Splitters splitters(announced);
  Shuffle& shuffle = partitions_.shuffle();
  shuffle.SendsToOnly(worker, per_worker);
  const auto send = [&](std::string_view block) {
    std::array<Row, Splitters::kAtOnce> some;
    for (some.fill(Row(block.data())); !block.empty();) {
      size_t count = 0;
      for (; count < some.size() && !block.empty(); block.remove_prefix(some[count++].bytes().size()))
        some[count] = Row(block.data());
      const auto ranges = splitters.RangesOf(some);
      for (size_t i = 0; i < count; ++i) {
        if (ranges[i] > 0 || first_key_.empty() || some[i].key() >= first_key_)
          shuffle.Send(worker, partitions[ranges[i]], some[i]);
      }
    }
  };
  part.rows.Drain(worker, send);
  for (const UnsortedRows::Reader& read : std::exchange(part.readers, {})) read(worker, send);
}

}  // namespace muster
