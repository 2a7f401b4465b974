#include "sql/plan/program.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/units.h"

namespace muster::sql {
namespace {

// Of text, and of working space, for the rows that are evaluated at once.
constexpr size_t kMostBytesAtOnce = 512 * kKiB;

void AndInto(uint8_t* into, const uint8_t* other, size_t rows) {
  for (size_t at = 0; at < rows; at += sizeof(uint64_t)) {
    char* const word = reinterpret_cast<char*>(into + at);
    Store(word, Load<uint64_t>(word) & Load<uint64_t>(reinterpret_cast<const char*>(other + at)));
  }
}

Kernel Fill(const Expr* constant) {
  return WithCell(constant->type, [constant]<class T>(T /*cell*/) -> Kernel {
    return [constant](const Call& call) {
      std::fill_n(static_cast<T*>(call.cells), call.rows, constant->as<T>());
      std::memset(call.present, constant->present, call.rows);
    };
  });
}

// The arguments are a mask, and the values for its rows.
Kernel Choose(Type type) {
  return WithCell(type, []<class T>(T /*cell*/) -> Kernel {
    return [](const Call& call) {
      const uint8_t* const chosen = call.args[0].present;
      const Vector values = call.args[1];
      for (size_t row = 0; row < call.rows; ++row) {
        if ((chosen[row] & values.present[row]) == 0) continue;
        static_cast<T*>(call.cells)[row] = values.as<T>()[row];
        call.present[row] = 1;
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

Program::Program(const Exprs& results, uint64_t worker_bytes, size_t most_rows)
    : most_text_of_row_(std::clamp<uint64_t>(worker_bytes / 4, 4 * kMiB, kGiB)) {
  static constexpr auto kOnes = [] {
    std::array<uint8_t, kChunkRows + Buffer::kPadding> ones{};
    ones.fill(1);
    return ones;
  }();
  AddPlace(Type::kBool, {nullptr, kOnes.data()});
  for (const Expr* expr : results) {
    results_.push_back(expr->is_constant() ? AddPlace(expr->type, Vector::Constant(expr->cell.data(), &expr->present))
                                           : Compile(expr, kAllRows));
  }
  compiled_.clear();
  wider_mask_.clear();
  AssignStores();
  most_rows_ = std::clamp<size_t>(kMostBytesAtOnce / sizeof(Text) / (stores_.size() + 1), 1, most_rows);
}

void Program::AssignStores() {
  std::vector<size_t> last_use(registers_.size());
  for (size_t i = 0; i < instructions_.size(); ++i) {
    for (const Register arg : instructions_[i].args) last_use[arg] = i;
    last_use[instructions_[i].mask] = last_use[instructions_[i].out] = i;
  }
  for (const Register result : results_) last_use[result] = SIZE_MAX;
  std::map<size_t, std::vector<Column*>> free;  // By the width of their cells.
  for (size_t i = 0; i < instructions_.size(); ++i) {
    const Instruction& instruction = instructions_[i];
    if (Place& out = registers_[instruction.out]; out.store == nullptr) {
      std::vector<Column*>& fitting = free[CellBytes(out.type)];
      if (fitting.empty()) fitting.push_back(&stores_.emplace_back(out.type));
      out.store = fitting.back();
      fitting.pop_back();
    }
    const auto release = [&](Register used) {
      if (last_use[used] != i || registers_[used].store == nullptr) return;
      free[CellBytes(registers_[used].type)].push_back(registers_[used].store);
      last_use[used] = SIZE_MAX;
    };
    std::ranges::for_each(instruction.args, release);
    release(instruction.mask);
    release(instruction.out);
  }
}

Program::Register Program::AddPlace(Type type, Vector values) {
  registers_.push_back({type, values});
  return registers_.size() - 1;
}

Program::Register Program::Add(Type type, Kernel kernel, std::vector<Register> args, Register mask, bool strict) {
  const auto start = strict ? Instruction::Start::kMaskAndArgs : Instruction::Start::kMask;
  instructions_.push_back({std::move(kernel), std::move(args), mask, start, AddPlace(type)});
  return instructions_.back().out;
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
  // Filling a column each time costs next to nothing, and keeping thousands would cost memory.
  if (expr->is_constant()) return Add(expr->type, Fill(expr), {}, kAllRows);
  if (expr->args.empty()) mask = kAllRows;
  for (Register wider = mask;; wider = wider_mask_.at(wider)) {
    if (const auto found = compiled_.find({expr, wider}); found != compiled_.end()) return found->second;
    if (wider == kAllRows) break;
  }
  Register result = registers_.size();
  if (expr->is_column()) {
    loads_.emplace_back(AddPlace(expr->type), expr->slot);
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
  const Register result =
      Add(expr->type, [](const Call& call) { std::memset(call.present, 0, call.rows); }, {}, kAllRows);
  const auto choose = [&](Register rows, Register values) {
    instructions_.push_back({Choose(expr->type), {rows, values}, kAllRows, Instruction::Start::kAsItIs, result});
  };
  Register rest = mask;
  for (size_t i = 0; i + 1 < expr->args.size(); ++i) {
    const Register tested = Compile(expr->args[i], rest);
    if (expr->kind == Expr::Kind::kCoalesce) {
      choose(rest, tested);
      rest = Narrow(rest, tested, [](bool present, Int) { return !present; });
    } else {
      const Register chosen = Narrow(rest, tested, [](bool present, Int cell) { return present && cell != 0; });
      choose(chosen, Compile(expr->args[++i], chosen));
      rest = Narrow(rest, chosen, [](bool present, Int) { return !present; });
    }
  }
  choose(rest, Compile(expr->args.back(), rest));
  return result;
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

size_t Program::Run(Chunk& chunk, size_t first, uint8_t* skipped) {
  for (const auto& [loaded, slot] : loads_) {
    Place& place = registers_[loaded];
    place.values = chunk.Flat(slot, place.type).From(first, place.type);
  }
  if (arena_.bytes() < kMostBytesAtOnce / 4) rows_at_once_ = std::min(2 * rows_at_once_, kChunkRows);
  while (true) {
    const size_t rows = std::min({chunk.rows - first, rows_at_once_, most_rows_});
    try {
      arena_.set_limit(rows > 1 ? kMostBytesAtOnce : most_text_of_row_);
      RunRows(rows, skipped);
      return rows;
    } catch (const TextArena::Full&) {
      rows_at_once_ = std::max<size_t>(rows / 2, 1);
      if (rows > 1) continue;
      throw BadValue{
          fmt::format("the text that is made for one row exceeds {}{}", FormatSize(most_text_of_row_),
                      most_text_of_row_ < kGiB ? ", the limit for this budget; raise --memory" : ", the limit")};
    }
  }
}

void Program::RunRows(size_t rows, uint8_t* skipped) {
  arena_.Clear();
  for (Column& store : stores_) store.Resize(rows);
  for (Instruction& instruction : instructions_) {
    Place& out = registers_[instruction.out];
    out.values = out.store->view();
    uint8_t* const present = out.store->present();
    if (instruction.start != Instruction::Start::kAsItIs)
      std::memcpy(present, registers_[instruction.mask].values.present, rows);
    args_.clear();
    for (const Register arg : instruction.args) {
      args_.push_back(registers_[arg].values);
      if (instruction.start == Instruction::Start::kMaskAndArgs) AndInto(present, args_.back().present, rows);
    }
    instruction.kernel({rows, args_, out.store->cells<char>(), present, arena_, skipped});
  }
}

}  // namespace muster::sql
