#include "ops/aggregate.h"

#include "base/units.h"
#include "ops/group.h"

namespace muster {
namespace {

constexpr size_t kFirstPartialTable = 8 * kMiB;
constexpr size_t kLargestPartialTable = 64 * kMiB;

}  // namespace

Aggregate::Tables::Tables(Runtime runtime, const Combiner& combiner)
    : partial(runtime.cluster, combiner, std::min<uint64_t>(kFirstPartialTable, runtime.cluster.budget().floor())),
      final(runtime.cluster, combiner),
      spilled(runtime) {}

Aggregate::Aggregate(Runtime runtime, const Combiner& combiner, int result_rank, RowSink& out)
    : CondensingOperator(runtime.cluster),
      runtime_(runtime),
      combiner_(combiner),
      out_(out),
      tables_(runtime.cluster.threads(), runtime, combiner),
      shuffle_(runtime.cluster, Shuffle::AffordablePerWorker(runtime.cluster, kMostHashPartitions)),
      tree_(runtime.cluster.network(), runtime.cluster.threads(), result_rank) {}

void Aggregate::Consume(Worker& worker, std::string_view block) {
  const PhaseScope phase(worker.recorder(), Phase::kReduce);
  Tables& tables = tables_[worker];
  while (!block.empty() && tables.bypass_bytes == 0) {
    const std::string_view rest = tables.partial.Add(block);
    tables.taken_bytes += block.size() - rest.size();
    block = rest;
    if (!block.empty()) RelieveFullTable(worker);
  }
  if (block.empty()) return;
  tables.bypass_bytes -= std::min<uint64_t>(tables.bypass_bytes, block.size());
  SendToOwners(worker, block);
}

bool Aggregate::FindStates(Worker& worker, std::span<const std::string_view> keys, size_t state_bytes, char** states) {
  Tables& tables = tables_[worker];
  while (tables.bypass_bytes == 0 && !tables.partial.FindOrAdd(keys, state_bytes, states)) RelieveFullTable(worker);
  if (tables.bypass_bytes > 0) return false;
  // As if the keys were of the size that the table's have.
  tables.taken_bytes += tables.partial.row_bytes() * keys.size() / tables.partial.rows();
  return true;
}

// A table that combines well may grow. One that hardly combines at all is given a rest.
void Aggregate::RelieveFullTable(Worker& worker) {
  Tables& tables = tables_[worker];
  const uint64_t kept = tables.partial.row_bytes();
  const uint64_t largest = std::min<uint64_t>(kLargestPartialTable, runtime_.cluster.budget().floor());
  if (tables.taken_bytes > kept + kept / 4 && tables.partial.most_bytes() < largest) {
    return tables.partial.set_most_bytes(std::min<uint64_t>(2 * tables.partial.most_bytes(), largest));
  }
  const bool futile = tables.taken_bytes < kept + kept / 64;
  tables.next_bypass = futile ? std::clamp<uint64_t>(2 * tables.next_bypass, 8, 64) : 1;
  if (futile) tables.bypass_bytes = tables.next_bypass * kept;
  DrainToOwners(worker);
}

void Aggregate::CopyRest(Worker& worker) {
  if (!tables_[worker].partial.empty()) DrainToOwners(worker);
}

void Aggregate::DrainToOwners(Worker& worker) {
  Tables& tables = tables_[worker];
  tables.taken_bytes = 0;
  tables.partial.Drain([&](std::string_view block) { SendToOwners(worker, block); });
}

void Aggregate::ReleaseToOwners(Worker& worker) {
  Tables& tables = tables_[worker];
  tables.partitioned = true;
  tables.partial.Release([&](std::string_view block) { SendToOwners(worker, block); });
}

void Aggregate::SendToOwners(Worker& worker, std::string_view block) {
  Copy(worker, block);
  Restore(worker, block);
}

// What is copied is what leaves the workers' own tables.
void Aggregate::Restore(Worker& worker, std::string_view block) {
  const PhaseScope phase(worker.recorder(), Phase::kSend);
  tables_[worker].partitioned = true;
  for (const Row row : Rows(block)) shuffle_.Send(worker, shuffle_.PartitionOf(row.key()), row);
  worker.Poll();
}

bool Aggregate::Serve(Worker& worker) {
  return shuffle_.Serve(worker, [&](int partition, Buffer block) { TakeOwned(worker, partition, std::move(block)); });
}

void Aggregate::TakeOwned(Worker& worker, int partition, Buffer block) {
  std::vector<Partition>& owned = tables_[worker].owned;
  const uint64_t share = 2 * runtime_.cluster.budget().floor() / shuffle_.per_worker();
  while (std::ssize(owned) <= partition) owned.push_back({RowLog(runtime_), share});
  owned[partition].rows.Adopt(worker, std::move(block));
  if (owned[partition].rows.bytes() >= owned[partition].combined_at) Shrink(worker, owned[partition]);
}

// So that groups that fit in memory never spill, however many rows they have.
void Aggregate::Shrink(Worker& worker, Partition& partition) {
  const PhaseScope phase(worker.recorder(), Phase::kReduce);
  HashTable& table = tables_[worker].final;
  RowLog& rows = partition.rows;
  const auto put_back = [&] { table.Drain([&](std::string_view block) { rows.Adopt(worker, Buffer(block)); }); };
  const uint64_t before = rows.bytes();
  Buffer holder;
  for (size_t left = rows.blocks(); left > 0; --left) {
    for (auto rest = table.Add(rows.TakeBlock(worker, holder)); !rest.empty(); rest = table.Add(rest)) put_back();
  }
  table.Release([&](std::string_view block) { rows.Adopt(worker, Buffer(block)); });
  const uint64_t next = std::max(partition.combined_at, rows.bytes() * (rows.bytes() < before / 4 * 3 ? 2 : 4));
  partition.combined_at = next > 4 * runtime_.cluster.budget().floor() ? UINT64_MAX : next;
}

Task Aggregate::Run(Worker& worker) {
  Tables& tables = tables_[worker];
  co_await InputEnd(worker);

  // A table counts as small while a parent could hold one from each child.
  const size_t small_bytes = runtime_.cluster.sizing().block_bytes * 4;
  if (tables.partitioned) ReleaseToOwners(worker);
  Task collect = tree_.Collect(worker, [&](Buffer part) {
    tables.partitioned |= part.Pop<bool>();
    Consume(worker, part.view());
  });
  co_await collect;
  const bool top = tree_.IsTop(worker);
  if (tables.partitioned || (!top && tables.partial.row_bytes() > small_bytes)) ReleaseToOwners(worker);
  co_await shuffle_.Flush(worker);

  Buffer part;
  if (!top) tables.partial.Drain([&](std::string_view block) { part.Append(block); });
  worker.counters().shuffled_bytes += part.size();
  part.Put(tables.partitioned);
  tree_.Pass(worker, std::move(part));
  co_await tree_.Hear();  // By now every row has reached its owner.

  tables.partial.Release([&](std::string_view block) {
    out_.Consume(worker, block);
    worker.Poll();
  });
  for (Partition& partition : tables.owned) Emit(worker, partition);
  tables.final.Free();
  out_.Finish(worker);
}

void Aggregate::Emit(Worker& worker, Partition& partition) {
  Tables& tables = tables_[worker];
  // From the first time on, the table and the sorter share what the table had.
  const auto spill = [&] { tables.final.Release([&](std::string_view block) { tables.spilled.Add(worker, block); }); };
  partition.rows.Drain(worker, [&](std::string_view block) {
    const PhaseScope phase(worker.recorder(), Phase::kReduce);
    for (block = tables.final.Add(block); !block.empty(); block = tables.final.Add(block)) spill();
  });
  if (!tables.spilled.empty()) {
    spill();
    return EmitSpilled(worker);
  }
  tables.final.Drain([&](std::string_view block) {
    out_.Consume(worker, block);
    worker.Poll();
  });
}

void Aggregate::EmitSpilled(Worker& worker) {
  const PhaseScope phase(worker.recorder(), Phase::kReduce);
  Sorter& sorter = tables_[worker].spilled;
  sorter.Sort(worker);
  RowWriter writer(runtime_.cluster, out_);
  Buffer state;
  Buffer combined;
  for (GroupReader group(worker, sorter, WholeKey); group.NextGroup();) {
    state.Clear();
    state.Append(group.Next()->value());
    while (const std::optional<Row> row = group.Next()) {
      combiner_.Combine(state.view(), row->value(), combined);
      std::swap(state, combined);
    }
    writer.Add(worker, group.key(), state.view());
  }
  writer.Flush(worker);
}

}  // namespace muster
