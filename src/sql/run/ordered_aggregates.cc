// A group's state and values meet in ops/group.h: the state under the tag 0, and the values of call i under the tag
// i + 1. Those of quantile_cont come many to a row, in no order; the others are sorted there, a row each.
#include "sql/run/ordered_aggregates.h"

#include <numeric>

#include <fmt/format.h>

#include "base/units.h"
#include "columns/nested.h"
#include "ops/aggregate.h"
#include "ops/rows/selector.h"

namespace muster::sql {
namespace {

using Tag = uint32_t;

// Appends a row whose grouped key is `group`, the tag and `order`.
void AppendTaggedRow(Buffer& block, std::string_view group, size_t tag, std::string_view order,
                     std::string_view value) {
  const size_t start = BeginRow(block);
  block.Append(group);
  block.Put(BigEndian(static_cast<Tag>(tag)));
  block.Append(order);
  EndGroupedKey(block, group.size());
  const size_t key_end = block.size();
  block.Append(value);
  EndRow(block, start, key_end);
}

// What orders a call's values. The value itself comes last.
PackedFields ValueOrder(const AggregateCall& call) {
  PackedFields fields = FieldsOf(call.order);
  fields.push_back(KeyFields({call.arg}).front());
  return fields;
}

// Each value, with a count of 1.
class SortedValueLane {
 public:
  SortedValueLane(const Wiring& wiring, const AggregateStep* step, size_t call, RowSink* next)
      : counted_(step->calls[call].counted()),
        tag_(call + 1),
        group_(KeyFields(step->keys)),
        order_(ValueOrder(step->calls[call])),
        out_(wiring.cluster(), *next) {}

  void Consume(Worker& worker, Chunk& chunk) {
    const PackedRows groups(group_, chunk);
    const PackedRows orders(order_, chunk);
    const Vector counted = Flat(chunk, counted_);
    for (size_t row = 0; row < chunk.rows; ++row) {
      if (counted.present[row] == 0) continue;
      AppendTaggedRow(out_.block(), groups[row], tag_, orders[row], BytesOf(Int{1}));
      out_.FlushIfFull(worker);
    }
  }
  void Flush(Worker& worker) { out_.Flush(worker); }
  void Finish(Worker& worker) { out_.Finish(worker); }

 private:
  const Expr* const counted_;
  const size_t tag_;
  const PackedFields group_;
  const PackedFields order_;
  RowWriter out_;
};

// Collects a quantile's values, as ordered bits, and now and then passes those of each group on together.
class QuantileValueLane {
 public:
  QuantileValueLane(const Wiring& wiring, const AggregateStep* step, size_t call, RowSink* next)
      : arg_(step->calls[call].arg),
        tag_(call + 1),
        group_(KeyFields(step->keys)),
        most_bytes_(std::min<uint64_t>(wiring.cluster().budget().floor() / 2, 8 * kMiB)),
        most_in_row_(wiring.cluster().sizing().parcel_bytes / 4 / sizeof(uint64_t) + 1),
        numbers_(wiring.cluster(), kUnused, most_bytes_),
        reservation_(wiring.cluster().budget()),
        out_(wiring.cluster(), *next) {}

  void Consume(Worker& worker, Chunk& chunk) {
    const PackedRows keys(group_, chunk);
    std::array<char*, kChunkRows> numbers;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    while (!numbers_.FindOrAdd(keys.all(), sizeof(uint32_t), numbers.data())) PassGroups(worker);
    const Vector values = Flat(chunk, arg_);
    size_t count = groups_.size();
    groups_.Resize(count + chunk.rows);
    words_.Resize(count + chunk.rows);
    uint32_t* const groups = groups_.data();
    uint64_t* const words = words_.data();
    for (size_t row = 0; row < chunk.rows; ++row) {
      if (Load<uint32_t>(numbers[row]) == 0) Store(numbers[row], ++last_number_);
      groups[count] = Load<uint32_t>(numbers[row]);
      words[count] = OrderedBits(values.as<double>()[row] + 0.0);  // Which makes -0 into 0.
      count += values.present[row];
    }
    groups_.Resize(count);
    words_.Resize(count);
    reservation_.Resize(count * kBytesOfValue);
    if (reservation_.bytes() > most_bytes_) PassGroups(worker);
  }

  void Flush(Worker& worker) {
    PassGroups(worker);
    out_.Flush(worker);
  }
  void Finish(Worker& worker) {
    PassGroups(worker);
    out_.Finish(worker);
  }

 private:
  static constexpr size_t kBytesOfValue = sizeof(uint32_t) + 2 * sizeof(uint64_t);
  static inline const SumCombiner kUnused{0};

  // A counting sort.
  void PassGroups(Worker& worker) {
    std::vector<uint32_t> ends(std::exchange(last_number_, 0) + 2);
    for (const uint32_t group : groups_) ++ends[group + 1];
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    grouped_.Resize(words_.size());
    for (size_t i = 0; i < words_.size(); ++i) grouped_[ends[groups_[i]]++] = words_[i];
    numbers_.Drain([&](std::string_view block) {
      for (const Row row : Rows(block)) {
        const auto group = Load<uint32_t>(row.value().data());
        for (size_t first = ends[group - 1]; first < ends[group]; first += most_in_row_) {
          const size_t count = std::min(ends[group] - first, most_in_row_);
          AppendTaggedRow(out_.block(), row.key(), tag_, {}, grouped_.bytes().substr(first * 8, count * 8));
          out_.FlushIfFull(worker);
        }
      }
    });
    groups_.Clear();
    words_.Clear();
  }

  const Expr* const arg_;
  const size_t tag_;
  const PackedFields group_;
  const size_t most_bytes_;
  const size_t most_in_row_;
  HashTable numbers_;  // Of the groups, from 1.
  uint32_t last_number_ = 0;
  Reservation reservation_;
  Array<uint32_t> groups_;
  Array<uint64_t> words_;
  Array<uint64_t> grouped_;
  RowWriter out_;
};

class OrderedResultLane {
 public:
  OrderedResultLane(const Wiring& wiring, const AggregateStep* step, const States* states, ChunkSink* next)
      : calls_(step->calls),
        longest_text_(std::max<uint64_t>(wiring.cluster().sizing().worker_bytes / 16, kMiB)),
        block_bytes_(wiring.cluster().sizing().block_bytes),
        pending_error_(wiring.pending_error),
        keys_(KeyFields(step->key_results)),
        reader_(*states, wiring.pending_error),
        selector_(wiring.runtime()),
        chunk_(wiring.slots),
        next_(*next) {
    for (const AggregateCall& call : calls_) {
      results_.emplace_back(call.result->type);
      values_.emplace_back(call.kind > AggregateCall::Kind::kQuantile ? ValueOrder(call) : PackedFields());
      firsts_.emplace_back(call.kind == AggregateCall::Kind::kMode ? FieldsOf({call.order[0]}) : PackedFields());
    }
  }

  void Take(Worker& worker, GroupReader& group) {
    const size_t start = waiting_.size();
    AppendPaddedRow(waiting_, group.key(), group.Next()->value());
    const std::string_view state = Row(waiting_.data() + start).value();
    size_t bytes = waiting_.size();
    for (size_t call = 0; call < calls_.size(); ++call) {
      if (!calls_[call].needs_sorting()) continue;
      if (const Int count = reader_.CountOf(call, state); count == 0) {
        results_[call].AddNull();
      } else if (calls_[call].kind == AggregateCall::Kind::kQuantile) {
        results_[call].Add(FindQuantile(worker, group, calls_[call].fraction, count));
      } else if (calls_[call].kind >= AggregateCall::Kind::kMode) {
        KeepValue(call, calls_[call].kind == AggregateCall::Kind::kMode ? FindMode(group, call, count)
                                                                        : FindValueAt(group, call, count));
      } else {
        results_[call].Add(Collect(group, call, count));
      }
      bytes += results_[call].arena().bytes();
    }
    if (++chunk_.rows == kChunkRows || bytes >= block_bytes_) Flush(worker);
  }

  void Finish(Worker& worker) {
    Flush(worker);
    next_.Finish(worker);
  }

 private:
  void Flush(Worker& worker) {
    if (RowCursors rows(waiting_.view()); rows.Next()) {
      reader_.Read(rows, chunk_);
      keys_.Unpack(rows.keys());
      keys_.Show(chunk_);
      for (size_t call = 0; call < calls_.size(); ++call) {
        if (calls_[call].needs_sorting()) chunk_.columns[calls_[call].result->slot] = results_[call].view();
      }
      next_.Consume(worker, chunk_);
    }
    for (Column& results : results_) results.Clear();
    waiting_.Clear();
    chunk_.rows = 0;
    worker.Poll();
  }

  double FindQuantile(Worker& worker, GroupReader& group, double fraction, Int count) {
    for (Int left = count; left > 0;) {
      const std::string_view words = group.Next()->value();
      selector_.Add(worker, words);
      left -= static_cast<Int>(words.size() / sizeof(uint64_t));
    }
    const double place = static_cast<double>(count - 1) * fraction;
    const double share = place - std::floor(place);
    const auto [below, above] = selector_.Take(worker, static_cast<uint64_t>(place), share > 0);
    const double low = FromOrderedBits(below);
    const double high = FromOrderedBits(above);
    return low == high ? low : low * (1 - share) + high * share;
  }

  // Shows `visit` each of a call's `count` values in turn, packed after what orders it.
  static void ForEachValue(GroupReader& group, Int count, FunctionRef<void(std::string_view packed)> visit) {
    for (Int seen = 0; seen < count;) {
      const Row row = *group.Next();
      seen += Load<Int>(row.value().data());
      const std::string_view key = row.key().substr(group.key().size() + sizeof(Tag));
      visit(key.substr(0, key.size() - sizeof(uint32_t)));
    }
  }

  void KeepValue(size_t call, const Buffer& packed) {
    values_[call].Unpack(packed.data());
    const Scalar value = Scalar::At(values_[call].last(), 0, results_[call].type());
    CellOf(results_[call].type()) == Cell::kText ? results_[call].AddText(value.as<Text>())
                                                 : results_[call].AddScalar(value);
  }

  // The first value that at least that fraction do not exceed.
  Buffer FindValueAt(GroupReader& group, size_t call, Int count) const {
    const auto all = static_cast<double>(count);
    Int before = std::max<Int>(count - static_cast<Int>(all - all * calls_[call].fraction), 1) - 1;
    Buffer found;
    ForEachValue(group, count, [&](std::string_view packed) {
      if (before-- == 0) found.Append(packed);
    });
    return found;
  }

  // Of values that are equally common, the one that comes first in the input.
  Buffer FindMode(GroupReader& group, size_t call, Int count) {
    struct Run {
      Buffer first;
      size_t value_bytes = 0;
      Int rows = 0;
    } best, run;
    const auto end_run = [&] {
      const auto place_of = [](const Run& one) { return one.first.view().substr(one.value_bytes); };
      if (run.rows > best.rows || (run.rows == best.rows && place_of(run) < place_of(best))) std::swap(run, best);
    };
    ForEachValue(group, count, [&](std::string_view packed) {
      if (run.rows > 0 && packed.starts_with(run.first.view().substr(0, run.value_bytes))) {
        ++run.rows;
        return;
      }
      end_run();
      const char* rest = packed.data();
      firsts_[call].Unpack({&rest, 1});
      run = {Buffer(packed), static_cast<size_t>(rest - packed.data()), 1};
    });
    end_run();
    return std::move(best.first);
  }

  // For string_agg and list.
  Text Collect(GroupReader& group, size_t call, Int count) {
    const AggregateCall& how = calls_[call];
    Buffer& joined = results_[call].arena().Begin();
    Unpacker& unpacker = values_[call];
    // Spellings of one JSON value are neighbours, since its canonical form orders them.
    const bool respelt = how.distinct && how.order[0].expr->type == Type::kJson;
    std::optional<std::string> previous;
    uint64_t items = 0;
    ForEachValue(group, count, [&](std::string_view packed) {
      if (items == how.most_items || joined.size() > longest_text_) return;
      unpacker.Unpack(packed.data());
      const Scalar canonical = respelt ? Scalar::At(unpacker.column(0), 0, Type::kJson) : Scalar();
      if (!canonical.is_null() && std::exchange(previous, canonical.as<Text>()) == canonical.as<Text>()) return;
      const Scalar value = Scalar::At(unpacker.last(), 0, how.arg->type);
      if (items++ > 0) joined.Append(how.separator);
      how.kind == AggregateCall::Kind::kList ? AppendItem(joined, how.arg->type, value)
                                             : joined.Append(value.as<Text>());
    });
    if (joined.size() <= longest_text_) return results_[call].arena().End();
    pending_error_.Set(fmt::format("{} of one group exceeds {}, a sixteenth of a worker's budget; raise --memory",
                                   calls_[call].result->name, FormatSize(longest_text_)));
    return results_[call].arena().Keep("");
  }

  const std::vector<AggregateCall>& calls_;
  const uint64_t longest_text_;
  const size_t block_bytes_;
  PendingError& pending_error_;
  Unpacker keys_;
  StateReader reader_;
  Selector selector_;
  std::vector<Unpacker> values_;  // For each call.
  std::vector<Unpacker> firsts_;  // Likewise: only the first field of those.
  std::vector<Column> results_;
  Buffer waiting_;  // The keys and states of the chunk's groups.
  Chunk chunk_;
  ChunkSink& next_;
};

}  // namespace

RowSink& AddOrderedAggregates(const Wiring& wiring, const AggregateStep& step, const States& states, ChunkSink& next,
                              std::vector<ChunkSink*>& inputs) {
  Graph& graph = wiring.graph;
  auto& results =
      graph.Add<GroupsOfLanes<OrderedResultLane>>(wiring.AddLanes<OrderedResultLane>(&step, &states, &next));
  auto& group = graph.Add<Group>(wiring.runtime(), results, Group::Order::kAny,
                                 NamesOfKeys("the ordered aggregate by", step.keys));
  RowSink& funnel = graph.Add<RowFunnel>(
      wiring.cluster(), 1 + std::ranges::count_if(step.calls, &AggregateCall::needs_sorting), graph.SaveInput(group));
  for (size_t i = 0; i < step.calls.size(); ++i) {
    const AggregateCall& call = step.calls[i];
    if (call.kind == AggregateCall::Kind::kQuantile)
      inputs.push_back(&wiring.AddChunkSink<QuantileValueLane>(&step, i, &funnel));
    if (call.kind <= AggregateCall::Kind::kQuantile) continue;
    RowSink* values = &funnel;
    if (call.distinct)
      values = &graph.SaveInput(
          graph.Add<Aggregate>(wiring.runtime(), graph.Add<SumCombiner>(1), graph.NextResultRank(), funnel));
    inputs.push_back(&wiring.AddChunkSink<SortedValueLane>(&step, i, values));
  }
  const auto tag_state = [](Worker& worker, Row row, RowWriter& out) {
    AppendTaggedRow(out.block(), row.key(), 0, {}, row.value());
    out.FlushIfFull(worker);
  };
  return graph.Add<Transform>(wiring.cluster(), tag_state, funnel);
}

}  // namespace muster::sql
