#pragma once

#include "sql/plan/expr.h"

namespace muster::sql {

// Evaluates expressions for one worker, as a list of kernels. What they have in common is evaluated once.
class Program {
 public:
  explicit Program(const Exprs& results);

  // Evaluates the rows from `first`, and returns where it stopped: short of the chunk's end if they make much text.
  // A bad value throws BadValue or, if there is `skipped`, sets its row there.
  size_t Run(const Chunk& chunk, size_t first, uint8_t* skipped);

  // Valid until the next run, and while the chunk is.
  Vector result(size_t i) const { return registers_[results_[i]]; }

 private:
  // Where a vector is kept. As a mask, it selects the rows that are present in it.
  using Register = size_t;
  static constexpr Register kAllRows = 0;

  struct Instruction {
    Kernel kernel;
    std::vector<Register> args;
    Register mask;
    bool strict;
    VectorStore* out;
  };

  void RunRows(size_t first, size_t last, uint8_t* skipped);
  Register Compile(const Expr* expr, Register mask);
  Register CompileCase(const Expr* expr, Register mask);
  Register CompileChain(const Expr* expr, Register mask);
  Register AddConstant(Type type, Vector value);
  Register Add(Type type, Kernel kernel, std::vector<Register> args, Register mask, bool strict = false);
  Register Narrow(Register mask, Register by, bool (*keeps)(bool present, Int cell));

  std::vector<Vector> registers_;
  std::deque<VectorStore> stores_;
  std::vector<std::pair<Register, size_t>> loads_;  // From a slot of the chunk.
  std::vector<Instruction> instructions_;
  std::vector<Register> results_;
  std::map<std::pair<const Expr*, Register>, Register> compiled_;  // By expression and mask.
  std::map<Register, Register> wider_mask_;
  std::vector<Vector> args_;
  TextArena arena_;
  size_t rows_at_once_ = kChunkRows;
};

}  // namespace muster::sql
