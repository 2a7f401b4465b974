#include "sql/plan/program.h"

namespace muster::sql {
namespace {

void AndInto(uint8_t* into, const uint8_t* other, size_t rows) {
  for (size_t at = 0; at < rows; at += sizeof(uint64_t)) {
    char* const word = reinterpret_cast<char*>(into + at);
    Store(word, Load<uint64_t>(word) & Load<uint64_t>(reinterpret_cast<const char*>(other + at)));
  }
}

// The arguments are pairs of a mask and the values for its rows.
Kernel Choose(Type type) {
  return WithCell(type, []<class T>(T /*cell*/) -> Kernel {
    return [](const Call& call) {
      std::memset(call.present, 0, call.rows);
      for (size_t pair = 0; pair < call.args.size(); pair += 2) {
        const uint8_t* const chosen = call.args[pair].present;
        const Vector values = call.args[pair + 1];
        for (size_t row = 0; row < call.rows; ++row) {
          if ((chosen[row] & values.present[row]) == 0) continue;
          static_cast<T*>(call.cells)[row] = values.as<T>()[row];
          call.present[row] = 1;
        }
      }
    };
  });
}

// AND, which a false decides, or OR, which a true does.
Kernel Decide(Int decisive) {
  return [decisive](const Call& call) {
    const Vector a = call.args[0];
    const Vector b = call.args[1];
    Int* const out = static_cast<Int*>(call.cells);
    uint8_t* const present = call.present;
    for (size_t row = 0, rows = call.rows; row < rows; ++row) {
      const int decided =
          (a.present[row] & int{a.as<Int>()[row] == decisive}) | (b.present[row] & int{b.as<Int>()[row] == decisive});
      out[row] = decided ^ decisive ^ 1;
      present[row] &= decided | (a.present[row] & b.present[row]);
    }
  };
}

// Whether it can neither fail nor take long, so that nothing is gained by sparing it rows.
bool IsHarmless(const Expr* expr) {
  constexpr std::array<std::string_view, 6> kComparisons = {"=", "<>", "<", "<=", ">", ">="};
  return expr->args.empty() || (expr->depth == 1 && std::ranges::count(kComparisons, expr->name) > 0);
}

}  // namespace

Program::Program(const Exprs& results) {
  const Int cell = 1;
  const uint8_t present = 1;
  AddConstant(Type::kBool, {&cell, &present});
  for (const Expr* expr : results) results_.push_back(Compile(expr, kAllRows));
}

Program::Register Program::AddConstant(Type type, Vector value) {
  VectorStore& store = stores_.emplace_back(type);
  WithCell(type, [&]<class T>(T /*cell*/) { std::fill_n(store.cells<T>(), kChunkRows, *value.as<T>()); });
  std::memset(store.present(), *value.present, kChunkRows);
  registers_.push_back(store.view());
  return registers_.size() - 1;
}

Program::Register Program::Add(Type type, Kernel kernel, std::vector<Register> args, Register mask, bool strict) {
  VectorStore& store = stores_.emplace_back(type);
  instructions_.push_back({std::move(kernel), std::move(args), mask, strict, &store});
  registers_.push_back(store.view());
  return registers_.size() - 1;
}

Program::Register Program::Narrow(Register mask, Register by, bool (*keeps)(bool present, Int cell)) {
  const std::array<uint8_t, 4> kept = {keeps(false, 0), keeps(false, 1), keeps(true, 0), keeps(true, 1)};
  const auto kernel = [kept](const Call& call) {
    const Vector values = call.args[0];
    uint8_t* const present = call.present;
    for (size_t row = 0, rows = call.rows; row < rows; ++row) {
      present[row] &= kept[values.present[row] * 2 + (Load<Int>(values.as<char>() + row * sizeof(Int)) & 1)];
    }
  };
  const Register narrower = Add(Type::kBool, kernel, {by}, mask);
  wider_mask_[narrower] = mask;
  return narrower;
}

Program::Register Program::Compile(const Expr* expr, Register mask) {
  if (expr->args.empty()) mask = kAllRows;
  for (Register wider = mask;; wider = wider_mask_.at(wider)) {
    if (const auto found = compiled_.find({expr, wider}); found != compiled_.end()) return found->second;
    if (wider == kAllRows) break;
  }
  Register result = registers_.size();
  if (expr->is_column()) {
    registers_.emplace_back();
    loads_.emplace_back(result, expr->slot);
  } else if (expr->is_constant()) {
    AddConstant(expr->type, expr->value());
  } else if (expr->kind == Expr::Kind::kCase || expr->kind == Expr::Kind::kCoalesce) {
    result = CompileCase(expr, mask);
  } else if (expr->kind == Expr::Kind::kAnd || expr->kind == Expr::Kind::kOr) {
    result = CompileChain(expr, mask);
  } else {
    std::vector<Register> args;
    args.reserve(expr->args.size());
    for (const Expr* arg : expr->args) args.push_back(Compile(arg, mask));
    result = Add(expr->type, expr->kernel, std::move(args), mask, expr->kind == Expr::Kind::kCall);
  }
  return compiled_[{expr, mask}] = result;
}

Program::Register Program::CompileCase(const Expr* expr, Register mask) {
  std::vector<Register> pairs;
  Register rest = mask;
  for (size_t i = 0; i + 1 < expr->args.size(); ++i) {
    const Register tested = Compile(expr->args[i], rest);
    if (expr->kind == Expr::Kind::kCoalesce) {
      pairs.insert(pairs.end(), {rest, tested});
      rest = Narrow(rest, tested, [](bool present, Int) { return !present; });
    } else {
      const Register chosen = Narrow(rest, tested, [](bool present, Int cell) { return present && cell != 0; });
      pairs.insert(pairs.end(), {chosen, Compile(expr->args[++i], chosen)});
      rest = Narrow(rest, chosen, [](bool present, Int) { return !present; });
    }
  }
  pairs.insert(pairs.end(), {rest, Compile(expr->args.back(), rest)});
  return Add(expr->type, Choose(expr->type), std::move(pairs), mask);
}

Program::Register Program::CompileChain(const Expr* expr, Register mask) {
  const bool is_and = expr->kind == Expr::Kind::kAnd;
  Register so_far = Compile(expr->args[0], mask);
  for (const Expr* arg : std::span(expr->args).subspan(1)) {
    const Register undecided = IsHarmless(arg) ? mask
                               : is_and
                                   ? Narrow(mask, so_far, [](bool present, Int cell) { return !present || cell != 0; })
                                   : Narrow(mask, so_far, [](bool present, Int cell) { return !present || cell == 0; });
    so_far = Add(Type::kBool, Decide(is_and ? 0 : 1), {so_far, Compile(arg, undecided)}, mask);
  }
  return so_far;
}

size_t Program::Run(const Chunk& chunk, size_t first, uint8_t* skipped) {
  constexpr size_t kMostText = size_t{1} << 19;
  for (const auto& [loaded, slot] : loads_) registers_[loaded] = chunk.columns[slot];
  if (arena_.bytes() < kMostText / 4) rows_at_once_ = std::min(2 * rows_at_once_, kChunkRows);
  while (true) {
    const size_t rows = std::min(chunk.rows - first, rows_at_once_);
    try {
      arena_.set_limit(rows > 1 ? kMostText : SIZE_MAX);
      RunRows(first, first + rows, skipped);
      return first + rows;
    } catch (const TextArena::Full&) {
      rows_at_once_ = rows / 2;
    }
  }
}

void Program::RunRows(size_t first, size_t last, uint8_t* skipped) {
  arena_.Clear();
  uint8_t* const wanted = stores_[kAllRows].present();
  std::memset(wanted, 0, first);
  std::memset(wanted + first, 1, last - first);
  for (Instruction& instruction : instructions_) {
    uint8_t* const present = instruction.out->present();
    std::memcpy(present, registers_[instruction.mask].present, last);
    args_.clear();
    for (const Register arg : instruction.args) {
      args_.push_back(registers_[arg]);
      if (instruction.strict) AndInto(present, registers_[arg].present, last);
    }
    instruction.kernel({last, args_, instruction.out->cells<char>(), present, arena_, skipped});
  }
}

}  // namespace muster::sql
