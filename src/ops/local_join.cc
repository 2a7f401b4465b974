#include "ops/local_join.h"

#include "columns/vector.h"
#include "ops/group.h"
#include "ops/hash/join_index.h"

namespace muster {
namespace {

void EmitPairs(Row left, std::string_view right_rows, JoinEmit emit) {
  for (const Row right : Rows(right_rows)) emit(left, right.value());
}

// Emits a left row by itself, if the kind of join wants that. Returns whether it is still to be paired.
bool EmitAloneOrPair(JoinKind kind, Row left, bool matched, JoinEmit emit) {
  if (kind == (matched ? JoinKind::kSemi : JoinKind::kLeft)) emit(left, std::nullopt);
  return matched && kind != JoinKind::kSemi;
}

bool TryIndexJoin(Runtime runtime, Worker& worker, JoinKind kind, RowLog& left, RowLog& right, JoinEmit emit) {
  JoinIndex::Size size;
  if (right.bytes() > runtime.cluster.budget().limit() / 2) return false;
  right.ForEachBlock(worker, [&](std::string_view block) { size.Add(block); });
  JoinIndex index(runtime.cluster);
  if (!index.TryReserve(size)) return false;
  right.Drain(worker, [&](std::string_view block) { index.Add(block); });
  std::vector<std::string_view> keys;
  std::array<const char*, kChunkRows> values{};
  left.Drain(worker, [&](std::string_view block) {
    for (; !block.empty(); keys.clear()) {
      for (; !block.empty() && keys.size() < kChunkRows; block.remove_prefix(Row(block.data()).bytes().size()))
        keys.push_back(Row(block.data()).key());
      index.FindAll(keys, values.data());
      for (size_t i = 0; i < keys.size(); ++i) {
        const Row row(keys[i].data() - Row::kHeaderBytes);
        if (!EmitAloneOrPair(kind, row, values[i] != nullptr, emit)) continue;
        for (const char* value = values[i]; value != nullptr; value = index.Next(value, keys[i]))
          emit(row, Row::Before(value, keys[i].size()).value());
      }
    }
  });
  return true;
}

// Pairs a group of left rows with right rows that may be spilled: those are read once for each block of left rows.
void PairInBlocks(Worker& worker, GroupReader& lefts, const RowLog& matches, size_t block_bytes, JoinEmit emit) {
  for (Buffer waiting;; waiting.Clear()) {
    for (std::optional<Row> row; waiting.size() < block_bytes && (row = lefts.Next());) waiting.Append(row->bytes());
    if (waiting.empty()) return;
    matches.ForEachBlock(worker, [&](std::string_view right_rows) {
      for (const Row row : Rows(waiting.view())) EmitPairs(row, right_rows, emit);
    });
  }
}

void MergeJoin(Runtime runtime, Worker& worker, JoinKind kind, RowLog& left, RowLog& right, JoinEmit emit) {
  const auto sort = [&](RowLog& log, Sorter& sorter) {
    log.Drain(worker, [&](std::string_view block) { sorter.Add(worker, block); });
    sorter.Sort(worker);
    return GroupReader(worker, sorter, WholeKey);
  };
  Sorter left_sorter(runtime);
  Sorter right_sorter(runtime);
  GroupReader lefts = sort(left, left_sorter);
  GroupReader rights = sort(right, right_sorter);
  const size_t block_bytes = runtime.cluster.sizing().block_bytes;

  Buffer few;
  for (bool more_right = rights.NextGroup(); lefts.NextGroup();) {
    while (more_right && rights.key() < lefts.key()) more_right = rights.NextGroup();
    const bool matched = more_right && rights.key() == lefts.key();
    few.Clear();
    std::optional<Row> match;
    while (matched && kind != JoinKind::kSemi && (match = rights.Next()) && few.size() < block_bytes) {
      few.Append(match->bytes());
    }
    if (!match) {
      while (const std::optional<Row> row = lefts.Next()) {
        if (EmitAloneOrPair(kind, *row, matched, emit)) EmitPairs(*row, few.view(), emit);
      }
      continue;
    }
    RowLog many(runtime);
    many.Add(worker, few.view());
    for (; match; match = rights.Next()) many.Add(worker, match->bytes());
    many.Seal(worker);
    PairInBlocks(worker, lefts, many, block_bytes, emit);
  }
}

}  // namespace

void JoinLocally(Runtime runtime, Worker& worker, JoinKind kind, RowLog& left, RowLog& right, JoinEmit emit) {
  const PhaseScope phase(worker.recorder(), Phase::kReduce);
  right.Seal(worker);
  if (left.bytes() > 0 && !TryIndexJoin(runtime, worker, kind, left, right, emit)) {
    MergeJoin(runtime, worker, kind, left, right, emit);
  }
  right.Clear();
}

}  // namespace muster
