#pragma once

#include "columns/chunk.h"
#include "sql/plan/expr.h"

namespace muster::sql {

// Evaluates expressions for one worker, as a list of kernels. What they have in common is evaluated once, and a column
// of working space is used again as soon as its values are not needed.
class Program {
 public:
  // `worker_bytes` is a worker's budget, which limits the text that is made for one row.
  Program(const Exprs& results, uint64_t worker_bytes, size_t most_rows = kChunkRows);

  // Evaluates rows from `first`, and returns how many: fewer than the chunk has if they would take much memory.
  // A bad value throws BadValue or, if there is `skipped`, sets its row there. Both count rows from `first`.
  size_t Run(Chunk& chunk, size_t first, uint8_t* skipped);

  // Flat or constant. Valid until the next run, and while the chunk is.
  Vector result(size_t i) const { return registers_[results_[i]].values; }

 private:
  // Where a vector is kept. As a mask, it selects the rows that are present in it.
  using Register = size_t;
  static constexpr Register kAllRows = 0;

  struct Place {
    Type type;
    Vector values;
    Column* store = nullptr;  // If an instruction computes it.
  };

  struct Instruction {
    enum class Start : uint8_t {
      kMask,         // The result is present where the mask is,
      kMaskAndArgs,  // and where no argument is null;
      kAsItIs,       // or the instruction adds to an earlier one's.
    };

    Kernel kernel;
    std::vector<Register> args;
    Register mask;
    Start start;
    Register out;
  };

  void RunRows(size_t rows, uint8_t* skipped);
  Register Compile(const Expr* expr, Register mask);
  Register CompileCase(const Expr* expr, Register mask);
  Register CompileChain(const Expr* expr, Register mask);
  Register Add(Type type, Kernel kernel, std::vector<Register> args, Register mask, bool strict = false);
  Register AddPlace(Type type, Vector values = {});
  Register Narrow(Register mask, Register by, bool (*keeps)(bool present, Int cell));
  void AssignStores();

  const size_t most_text_of_row_;
  std::vector<Place> registers_;
  std::deque<Column> stores_;
  std::vector<std::pair<Register, size_t>> loads_;  // From a slot of the chunk.
  std::vector<Instruction> instructions_;
  std::vector<Register> results_;
  std::map<std::pair<const Expr*, Register>, Register> compiled_;  // By expression and mask.
  std::map<Register, Register> wider_mask_;
  std::vector<Vector> args_;
  TextArena arena_;
  size_t most_rows_ = kChunkRows;
  size_t rows_at_once_ = kChunkRows;
};

}  // namespace muster::sql
