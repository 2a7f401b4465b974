// The state of a group's aggregates, as the value of a row. All zeros is the state of no rows.
//
// Counts, sums and numeric extremes are slots of a fixed width, which are updated in place, a column at a time. What
// has no fixed width follows as a tail of items, each with its length: the outliers of a sum, or the packed values of
// the best row so far. A state whose items are all empty may leave the tail out.
#pragma once

#include <muster/exact_sum.h>

#include "ops/hash/combiner.h"
#include "sql/run/wiring.h"

namespace muster::sql {

class States final : public Combiner {
 public:
  // Of a call that needs sorting, only the values are counted.
  explicit States(std::vector<AggregateCall> calls);

  const std::vector<AggregateCall>& calls() const { return calls_; }
  size_t fixed_bytes() const { return fixed_bytes_; }

  // How many rows to take at once, so that their states stay small.
  size_t rows_at_once() const { return std::clamp<size_t>(Batch::kFullBytes * 2 / (fixed_bytes_ + 1), 1, kChunkRows); }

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
    const Expr* arg;    // A row in which it is null adds nothing. May be absent for kCount.
    PackedFields best;  // The row in which these are least wins; the last is the result.
    size_t at = 0;
    size_t item = 0;
  };

  // Places in parts_.
  struct Sources {
    size_t count = 0;
    size_t value = 0;
    size_t squares = 0;
    std::vector<size_t> terms;
  };

  size_t PartFor(Part::Kind kind, const AggregateCall& call, const Expr* arg, PackedFields best = {});
  std::string_view ItemOf(const Part& part, std::string_view state) const;
  Sources SourcesFor(const AggregateCall& call);

  std::vector<AggregateCall> calls_;
  std::vector<Sources> sources_;  // Of each call.
  std::vector<Part> parts_;
  size_t fixed_bytes_ = 0;
  size_t items_ = 0;
};

// Adds the rows of one chunk to states.
class StateWriter {
 public:
  StateWriter(const States& states, const Expr* feed, Chunk& chunk);

  // Adds row `first + i` to the slots of states[i].
  void Update(size_t first, std::span<char* const> states);

  // The same for new states, which it points `states` at. They are valid until the next call.
  void UpdateNew(size_t first, std::span<char*> states);

  // What an updated row has for a tail is not added in place: it must be combined with its state.
  bool may_have_tails() const { return may_have_tails_; }
  bool ChangesTail(size_t row, std::string_view state) const;
  void AppendTail(size_t row, Buffer& block) const;

 private:
  bool HasOutlierIn(const States::Part& part, size_t row) const;

  const States& states_;
  const Expr* const feed_;
  Chunk& chunk_;
  std::map<const States::Part*, PackedRows> best_;
  bool may_have_tails_ = false;
  Scratch new_states_;
};

// Turns states into the calls' results, for one worker.
class StateReader {
 public:
  StateReader(const States& states, PendingError& pending_error);

  // The states are the values of `rows`; text may point into them. Calls that need sorting are left out.
  void Read(const RowCursors& rows, Chunk& chunk);

  Int CountOf(size_t call, std::string_view state) const;

 private:
  ExactSum ExactSumOf(const States::Part& part, std::string_view state) const;
  void ReadBest(size_t call, const RowCursors& rows);
  void ReadNumbers(size_t call, const RowCursors& rows);
  void ReadValue(size_t call, std::string_view state, size_t row);

  const States& states_;
  PendingError& pending_error_;
  std::vector<Column> results_;
  std::map<size_t, Unpacker> best_;  // By call.
};

}  // namespace muster::sql
