#include "graph/edge_store.h"

#include <fmt/format.h>

#include "base/encoded.h"
#include "cluster/collectives.h"

namespace muster::graph {
namespace {

// A batch is kept as one row. Its key says how the value is packed.
constexpr std::string_view kNarrow = "4";
constexpr std::string_view kWide = "8";
constexpr std::string_view kText = "t";

template <class Number, class Id>
void UnpackNumbers(std::string_view packed, uint64_t bias, IdArray<Id>& ids) {
  for (size_t at = 0; at < packed.size(); at += sizeof(Number)) {
    const auto number = Load<Number>(packed.data() + at);
    if constexpr (TextId<Id>) {
      const fmt::format_int digits(number);
      ids.Push({digits.data(), digits.size()});
    } else {
      ids.Push(static_cast<Id>(number + bias));
    }
  }
}

}  // namespace

void EdgeStore::SaveIn(Graph& graph) {
  inlet_ = &graph.SaveResult(kept_, kept_.leases);
  const auto save = [this] {
    std::vector<Counts> all(cluster_.threads());
    for (int thread = 0; thread < cluster_.threads(); ++thread) all[thread] = static_cast<Counts&>(tallies_.at(thread));
    return Encoded(all);
  };
  const auto add = [&sum = tallies_.at(0)](std::string_view saved) {
    for (const Counts& more : decoded<std::vector<Counts>>(saved)) {
      if (more.text_ids > 0 && (sum.text_ids == 0 || more.least_text_id < sum.least_text_id))
        sum.least_text_id = more.least_text_id;
      sum.rows += more.rows;
      sum.self_loops += more.self_loops;
      sum.text_bytes += more.text_bytes;
      sum.text_ids += more.text_ids;
      sum.largest = std::max(sum.largest, more.largest);
      sum.negative |= more.negative;
      sum.needs_quotes |= more.needs_quotes;
    }
  };
  graph.SaveState({save, add});
}

void EdgeStore::Consume(Worker& worker, const Batch& batch) {
  Tally& tally = tallies_[worker];
  tally.row.Clear();
  if (!PackNumbers(batch, tally)) PackText(batch, tally);
  for (const Column& column : batch.columns) tally.text_bytes += (column.bytes() - column.size() * sizeof(size_t)) / 2;
  inlet_->Consume(worker, tally.row.view());
}

bool EdgeStore::PackNumbers(const Batch& batch, Tally& tally) {
  Array<uint64_t>& numbers = tally.numbers;
  numbers.Resize(2 * batch.rows());
  size_t count = 0;
  uint64_t largest = 0;
  for (size_t row = 0; row < batch.rows(); ++row) {
    const std::optional<Integer> source = ParseInteger(batch.columns[0].GetText(row));
    const std::optional<Integer> target = ParseInteger(batch.columns[1].GetText(row));
    if (!source || !target || source->negative || target->negative) return false;
    if (source->bits == target->bits) continue;
    numbers[count++] = source->bits;
    numbers[count++] = target->bits;
    largest = std::max({largest, source->bits, target->bits});
  }
  numbers.Resize(count);
  tally.rows += count / 2;
  tally.self_loops += batch.rows() - count / 2;
  tally.largest = std::max(tally.largest, largest);
  if (largest > UINT32_MAX) {
    AppendRow(tally.row, kWide, numbers.bytes());
  } else {
    char* const packed = AppendRow(tally.row, kNarrow, count * sizeof(uint32_t));
    for (size_t i = 0; i < count; ++i) Store(packed + i * sizeof(uint32_t), static_cast<uint32_t>(numbers[i]));
  }
  return true;
}

void EdgeStore::PackText(const Batch& batch, Tally& tally) {
  Buffer packed;
  for (size_t row = 0; row < batch.rows(); ++row) {
    const std::array ids = {batch.columns[0].GetText(row), batch.columns[1].GetText(row)};
    ++(ids[0] == ids[1] ? tally.self_loops : tally.rows);
    if (ids[0] == ids[1]) continue;
    for (const std::string_view id : ids) {
      PutIdKey(packed, id);
      if (const std::optional<Integer> number = ParseInteger(id); !number) {
        if (tally.text_ids++ == 0 || id < tally.least_text_id) tally.least_text_id = id;
        tally.needs_quotes |= id.find_first_of(",\"") != std::string_view::npos;
      } else if (number->negative) {
        tally.negative = true;
      } else {
        tally.largest = std::max(tally.largest, number->bits);
      }
    }
  }
  AppendRow(tally.row, kText, packed.view());
}

std::string EdgeStore::LeastTextId() {
  std::string least;
  const auto consider = [&](const std::string& id) {
    if (!id.empty() && (least.empty() || id < least)) least = id;
  };
  for (int thread = 0; thread < cluster_.threads(); ++thread) consider(tallies_.at(thread).least_text_id);
  for (const std::string& id : AllGather(cluster_.network(), cluster_.worker(0), least)) consider(id);
  return least;
}

Census EdgeStore::TakeCensus() {
  enum : uint8_t { kRows, kSelfLoops, kTextBytes, kAnyWide, kAnyUnsigned, kAnyNegative, kTextIds, kAnyQuoted, kSums };
  std::vector<uint64_t> sums(kSums);
  for (int thread = 0; thread < cluster_.threads(); ++thread) {
    const Tally& tally = tallies_.at(thread);
    const std::array<uint64_t, kSums> own = {
        tally.rows,     tally.self_loops, tally.text_bytes,  tally.largest > UINT32_MAX, tally.largest >= kSignBias,
        tally.negative, tally.text_ids,   tally.needs_quotes};
    for (size_t i = 0; i < own.size(); ++i) sums[i] += own[i];
  }
  sums = AllSum(cluster_.network(), cluster_.worker(0), sums);

  Census census{.rows = sums[kRows], .self_loops = sums[kSelfLoops], .ids_need_quotes = sums[kAnyQuoted] > 0};
  if (sums[kTextIds] > 0 && sums[kTextIds] <= census.rows) census.stray_id = LeastTextId();
  if (sums[kTextIds] > 0 || (sums[kAnyNegative] > 0 && sums[kAnyUnsigned] > 0)) {
    census.id_type = Census::IdType::kText;
    census.id_bytes = sums[kTextBytes];
  } else if (sums[kAnyWide] > 0 || sums[kAnyNegative] > 0) {
    census.id_type = Census::IdType::kWide;
    census.id_bytes = census.rows * sizeof(uint64_t);
    census.bias = sums[kAnyNegative] > 0 ? kSignBias : 0;
  } else {
    census.id_bytes = census.rows * sizeof(uint32_t);
  }
  return census;
}

template <class Id>
void EdgeStore::Drain(Worker& worker, const Census& census, FunctionRef<void(std::span<const Id>)> visit) {
  IdArray<Id> ids;
  kept_[worker].Drain(worker, [&](std::string_view block) {
    for (const Row row : Rows(block)) {
      ids.Clear();
      if (row.key() == kNarrow) {
        UnpackNumbers<uint32_t>(row.value(), census.bias, ids);
      } else if (row.key() == kWide) {
        UnpackNumbers<uint64_t>(row.value(), census.bias, ids);
      } else {
        for (std::string_view rest = row.value(); !rest.empty();) {
          ids.Push(ParseId<Id>(census, TakeIdKey<std::string_view>(rest)).value());
        }
      }
      visit(ids.view());
    }
  });
}

#define MUSTER_INSTANTIATE(Id) \
  template void EdgeStore::Drain<Id>(Worker&, const Census&, FunctionRef<void(std::span<const Id>)>);
MUSTER_FOR_EACH_ID_TYPE(MUSTER_INSTANTIATE)
#undef MUSTER_INSTANTIATE

}  // namespace muster::graph
