// The state of a group's aggregates, as the value of a row. All zeros is the state of no rows.
//
// Counts, sums and numeric extremes are slots of a fixed width, which the hash table folds in place. What has no fixed
// width follows as a tail of items, each with its length: the outliers of a sum, or the packed values of the best row
// so far. A state whose items are all empty may leave the tail out.
#pragma once

#include <muster/exact_sum.h>

#include "ops/combiner.h"
#include "sql/plan/codec.h"

namespace muster::sql {

class States final : public Combiner {
 public:
  // Of a call that needs sorting, only the values are counted.
  explicit States(std::vector<AggregateCall> calls);

  const std::vector<AggregateCall>& calls() const { return calls_; }
  size_t fixed_bytes() const { return fixed_bytes_; }

  // What rows must be written: null for the input as it is, or an argument whose distinct values are aggregated.
  Exprs feeds() const;

  size_t folds_below() const override { return fixed_bytes_ + 1; }
  void FoldAll(std::span<const Fold> folds) const override;
  void Combine(std::string_view state, std::string_view value, Buffer& combined) const override;

 private:
  friend class StateWriter;
  friend class StateReader;

  struct Part {
    enum class Kind : uint8_t {
      kCount,
      kIntSum,
      kHugeSum,
      kMin,  // Both keep the larger of two words.
      kMax,
      // These have an item, and the sums a slot too.
      kDoubleSum,
      kSquareSum,
      kBest,
    };

    Kind kind;
    const Expr* feed;
    const Expr* arg;  // A row in which it is null adds nothing. May be absent for kCount.
    SortKeys best;    // The row in which these are least wins; the last is the result.
    size_t at = 0;
    size_t item = 0;
  };

  // Places in parts_.
  struct Sources {
    size_t count = 0;
    size_t value = 0;
    size_t squares = 0;
  };

  size_t PartFor(Part::Kind kind, const AggregateCall& call, const Expr* arg, SortKeys best = {});
  Sources SourcesFor(const AggregateCall& call);

  std::vector<AggregateCall> calls_;
  std::vector<Sources> sources_;  // Of each call.
  std::vector<Part> parts_;
  size_t fixed_bytes_ = 0;
  size_t items_ = 0;
};

// Makes the states of single rows, for one worker.
class StateWriter {
 public:
  StateWriter(const States& states, const Expr* feed);

  // Adds a row to `out` for each of the chunk's. `begin(row, block)` appends its key and whatever precedes the state
  // in its value, and returns where in the block the key ends.
  template <class Begin>
  void Write(Worker& worker, const Chunk& chunk, RowWriter& out, Begin begin) {
    const bool has_tails = Look(chunk);
    const size_t fixed_bytes = states_.fixed_bytes();
    Buffer& block = out.block();
    for (size_t first = 0, row = 0; first < chunk.rows; first = row) {
      do {
        const size_t start = BeginRow(block);
        const size_t key_end = begin(row, block);
        places_[row] = block.size();
        block.Extend(fixed_bytes);
        if (has_tails) AppendTail(chunk, row, block);
        EndRow(block, start, key_end);
      } while (++row < chunk.rows && !out.full());
      FillSlots(chunk, first, row, block.data());
      out.FlushIfFull(worker);
    }
  }

 private:
  // Whether any row may need a tail.
  bool Look(const Chunk& chunk);
  void AppendTail(const Chunk& chunk, size_t row, Buffer& block);
  void FillSlots(const Chunk& chunk, size_t first, size_t last, char* block) const;

  const States& states_;
  const Expr* const feed_;
  std::vector<Packer> packers_;  // For each part.
  std::array<size_t, kChunkRows> places_{};
};

// Turns states into the calls' results, for one worker.
class StateReader {
 public:
  explicit StateReader(const States& states);

  // A call that needs sorting is left null, for the caller to set in store().
  void Read(std::string_view state, size_t row);
  Int CountOf(size_t call, std::string_view state) const;
  VectorStore& store(size_t call) { return stores_[call]; }

  // As in Unpacker.
  void Show(Chunk& chunk) const;
  size_t text_bytes() const;
  void Clear();

 private:
  std::string_view ItemOf(const States::Part& part, std::string_view state) const;
  ExactSum ExactSumOf(const States::Part& part, std::string_view state) const;
  void ReadValue(size_t call, std::string_view state, size_t row);

  const States& states_;
  std::vector<VectorStore> stores_;
  std::map<size_t, Unpacker> best_;  // By call.
};

}  // namespace muster::sql
