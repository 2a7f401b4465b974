#include "sql/run/states.h"

#include "sql/run/double_updates.h"
#include "sql/run/wide_sum.h"

namespace muster::sql {
namespace {

constexpr uint64_t kTopBit = uint64_t{1} << 63;

std::string_view TakeItem(std::string_view& tail) {
  if (tail.empty()) return {};
  const std::string_view item = tail.substr(sizeof(uint32_t), Load<uint32_t>(tail.data()));
  tail.remove_prefix(sizeof(uint32_t) + item.size());
  return item;
}

void PutItem(Buffer& out, std::string_view item) {
  out.Put(static_cast<uint32_t>(item.size()));
  out.Append(item);
}

ExactSum OutliersIn(std::string_view item) { return item.empty() ? ExactSum() : detail::decoded<ExactSum>(item); }

void PutOutliers(Buffer& out, const ExactSum& sum) {
  detail::Bytes bytes;
  detail::encode(bytes, sum);
  PutItem(out, bytes.view());
}

// Two doubles that add up to a value, or to its square, exactly.
std::array<double, 2> TermsOf(double value, bool squared) {
  return squared ? std::array{value * value, std::fma(value, value, -(value * value))} : std::array{value, 0.0};
}

bool HasOutlier(std::array<double, 2> terms) {
  return ScaledDouble(terms[0]).is_outlier() || ScaledDouble(terms[1]).is_outlier();
}

// Calls `update` with the slot and the cell of each row that is not null.
template <class T, class Update>
[[gnu::always_inline]] inline void UpdateEach(Vector values, std::span<char* const> states, size_t at, Update update) {
  const T* const cells = values.as<T>();
  if (values.HasNull(states.size())) {
    for (size_t i = 0; i < states.size(); ++i) {
      if (values.present[i] != 0) update(states[i] + at, cells[i]);
    }
    return;
  }
  const size_t rows = states.size();
#pragma GCC unroll 4
  for (size_t i = 0; i < rows; ++i) update(states[i] + at, cells[i]);
}

// Calls `update` with the numbers and the states of the rows that are not null.
void UpdateByDoubles(Vector values, std::span<char* const> states,
                     FunctionRef<void(const double* numbers, std::span<char* const> states)> update) {
  if (!values.HasNull(states.size())) return update(values.as<double>(), states);
  std::array<double, kChunkRows> numbers{};
  std::array<char*, kChunkRows> theirs;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  size_t count = 0;
  for (size_t i = 0; i < states.size(); count += values.present[i++]) {
    numbers[count] = values.as<double>()[i];
    theirs[count] = states[i];
  }
  update(numbers.data(), {theirs.data(), count});
}

bool AddSquares(const double* numbers, std::span<char* const> states, size_t at) {
  std::array<std::array<double, kChunkRows>, 2> terms{};
  for (size_t i = 0; i < states.size(); ++i) {
    const auto [rounded, error] = TermsOf(numbers[i], true);
    terms[0][i] = rounded;
    terms[1][i] = error;
  }
  const bool all_added = AddDoubles(terms[0].data(), states, at);
  return AddDoubles(terms[1].data(), states, at) && all_added;
}

void Count(char* slot) { Store(slot, Load<uint64_t>(slot) + 1); }

// A new extreme soon becomes rare, so this seldom stores.
void KeepLarger(char* slot, uint64_t word) {
  if (word > Load<uint64_t>(slot)) [[unlikely]]
    Store(slot, word);
}

void AddInt(char* slot, Int number) {
  uint64_t low = 0;
  const Int carry = __builtin_add_overflow(Load<uint64_t>(slot), static_cast<uint64_t>(number), &low);
  Store(slot, low);
  Store(slot + 8, Load<Int>(slot + 8) + carry + (number >> 63));
}

}  // namespace

States::States(std::vector<AggregateCall> calls) : calls_(std::move(calls)) {
  for (const AggregateCall& call : calls_) sources_.push_back(SourcesFor(call));
}

size_t States::PartFor(Part::Kind kind, const AggregateCall& call, const Expr* arg, PackedFields best) {
  constexpr std::array<size_t, 8> kBytes = {8, sizeof(Huge), kWideBytes, 8, 8, kWideBytes, kWideBytes, 0};
  const Expr* const feed = call.distinct && !call.needs_sorting() ? call.arg : nullptr;
  for (size_t i = 0; i < parts_.size(); ++i) {
    if (parts_[i].kind == kind && parts_[i].feed == feed && parts_[i].arg == arg && parts_[i].best == best) return i;
  }
  parts_.push_back({kind, feed, arg, std::move(best), fixed_bytes_, items_});
  fixed_bytes_ += kBytes[static_cast<size_t>(kind)];
  items_ += kind >= Part::Kind::kDoubleSum ? 1 : 0;
  return parts_.size() - 1;
}

States::Sources States::SourcesFor(const AggregateCall& call) {
  using enum Part::Kind;
  using Function = AggregateCall::Kind;
  const Expr* const arg = call.counted();
  Sources sources{PartFor(kCount, call, arg)};
  sources.value = sources.count;
  const Cell cell = arg == nullptr ? Cell::kInt : CellOf(arg->type);
  if (call.kind == Function::kSum) {
    sources.value = PartFor(cell == Cell::kInt ? kIntSum : cell == Cell::kHuge ? kHugeSum : kDoubleSum, call, arg);
  } else if (call.kind == Function::kMin || call.kind == Function::kMax) {
    const bool largest = call.kind == Function::kMax;
    sources.value = cell == Cell::kInt || cell == Cell::kDouble ? PartFor(largest ? kMax : kMin, call, arg)
                                                                : PartFor(kBest, call, arg, FieldsOf({{arg, largest}}));
  } else if (call.kind == Function::kFirst) {
    PackedFields best = FieldsOf(call.order);
    best.push_back(CarriedFields({call.arg}).front());
    sources.value = PartFor(kBest, call, arg, std::move(best));
  } else if (call.kind == Function::kVariance || call.kind == Function::kSampleVariance) {
    sources.value = PartFor(kDoubleSum, call, arg);
    sources.squares = PartFor(kSquareSum, call, arg);
  } else if (call.kind == Function::kCovariance) {
    sources.value = PartFor(kDoubleSum, call, arg);
    for (const Expr* term : call.terms) sources.terms.push_back(PartFor(kDoubleSum, call, term));
  }
  return sources;
}

Exprs States::feeds() const {
  Exprs feeds;
  for (const Part& part : parts_) {
    if (!Has(feeds, part.feed)) feeds.push_back(part.feed);
  }
  return feeds.empty() ? Exprs{nullptr} : feeds;
}

void States::FoldAll(std::span<const Fold> folds) const {
  for (const Part& part : parts_) {
    const auto each = [folds, at = part.at]<class T>(T /*slot*/, auto fold) {
      for (const auto [state, value] : folds) Store<T>(state + at, fold(Load<T>(state + at), Load<T>(value + at)));
    };
    switch (part.kind) {
      case Part::Kind::kCount: each(uint64_t{0}, std::plus()); break;
      case Part::Kind::kIntSum: each(Huge(0), std::plus()); break;
      case Part::Kind::kMin:
      case Part::Kind::kMax: each(uint64_t{0}, [](uint64_t a, uint64_t b) { return std::max(a, b); }); break;
      case Part::Kind::kBest: break;
      default:
        for (const size_t at = part.at; const auto [state, value] : folds) AddWide(state + at, value + at);
    }
  }
}

void States::Combine(std::string_view state, std::string_view value, Buffer& combined) const {
  Combiner::Combine(state.substr(0, fixed_bytes_), value, combined);
  state.remove_prefix(fixed_bytes_);
  value.remove_prefix(fixed_bytes_);
  if (state.empty() || value.empty()) return combined.Append(state.empty() ? value : state);
  for (const Part& part : parts_) {
    if (part.kind < Part::Kind::kDoubleSum) continue;
    const std::string_view a = TakeItem(state);
    const std::string_view b = TakeItem(value);
    if (a.empty() || b.empty()) {
      PutItem(combined, a.empty() ? b : a);
    } else if (part.kind == Part::Kind::kBest) {
      PutItem(combined, std::min(a, b));
    } else {
      PutOutliers(combined, OutliersIn(a) + OutliersIn(b));
    }
  }
}

std::string_view States::ItemOf(const Part& part, std::string_view state) const {
  state.remove_prefix(fixed_bytes_);
  for (size_t item = 0; item < part.item; ++item) TakeItem(state);
  return TakeItem(state);
}

StateWriter::StateWriter(const States& states, const Expr* feed, Chunk& chunk)
    : states_(states), feed_(feed), chunk_(chunk) {
  for (const States::Part& part : states.parts_) {
    if (part.feed == feed && part.kind == States::Part::Kind::kBest) best_.try_emplace(&part, part.best, chunk);
  }
  may_have_tails_ = !best_.empty();
}

void StateWriter::Update(size_t first, std::span<char* const> states) {
  using enum States::Part::Kind;
  bool all_added = true;
  for (const States::Part& part : states_.parts_) {
    if (part.feed != feed_) continue;
    const size_t at = part.at;
    if (part.arg == nullptr) {
      for (char* const state : states) Count(state + at);
      continue;
    }
    const Vector values = Flat(chunk_, part.arg).From(first, part.arg->type);
    const uint64_t flip = part.kind == kMin ? ~uint64_t{0} : 0;
    if (part.kind == kCount) {
      UpdateEach<char>(values, states, at, [](char* slot, char /*cell*/) { Count(slot); });
    } else if (part.kind == kIntSum) {
      UpdateEach<Int>(values, states, at, [](char* slot, Int number) { AddInt(slot, number); });
    } else if (part.kind == kHugeSum) {
      UpdateEach<Huge>(values, states, at, [](char* slot, Huge number) {
        std::array<char, kWideBytes> term{};
        StoreWide(term.data(), number);
        AddWide(slot, term.data());
      });
    } else if (part.kind == kDoubleSum || part.kind == kSquareSum) {
      UpdateByDoubles(values, states, [&](const double* numbers, std::span<char* const> theirs) {
        all_added &= (part.kind == kDoubleSum ? AddDoubles : AddSquares)(numbers, theirs, at);
      });
    } else if (part.kind != kBest && part.arg->type == Type::kDouble) {
      UpdateByDoubles(values, states, [&](const double* numbers, std::span<char* const> theirs) {
        KeepLargestDoubles(numbers, flip, theirs, at);
      });
    } else if (part.kind != kBest) {
      UpdateEach<uint64_t>(values, states, at, [=](char* slot, uint64_t x) { KeepLarger(slot, x ^ kTopBit ^ flip); });
    }
  }
  may_have_tails_ |= !all_added;
}

void StateWriter::UpdateNew(size_t first, std::span<char*> states) {
  const size_t bytes = states_.fixed_bytes_;
  new_states_->Resize(states.size() * bytes + 1);
  std::memset(new_states_->data(), 0, new_states_->size());
  for (size_t i = 0; i < states.size(); ++i) states[i] = new_states_->data() + i * bytes;
  Update(first, states);
}

bool StateWriter::HasOutlierIn(const States::Part& part, size_t row) const {
  return HasOutlier(
      TermsOf(chunk_.columns[part.arg->slot].as<double>()[row], part.kind == States::Part::Kind::kSquareSum));
}

bool StateWriter::ChangesTail(size_t row, std::string_view state) const {
  using enum States::Part::Kind;
  return std::ranges::any_of(states_.parts_, [&](const States::Part& part) {
    if (part.kind < kDoubleSum || part.feed != feed_ || chunk_.columns[part.arg->slot].present[row] == 0) return false;
    if (part.kind != kBest) return HasOutlierIn(part, row);
    const std::string_view best = states_.ItemOf(part, state);
    return best.empty() || best_.at(&part)[row] < best;
  });
}

void StateWriter::AppendTail(size_t row, Buffer& block) const {
  using enum States::Part::Kind;
  const size_t begin = block.size();
  for (const States::Part& part : states_.parts_) {
    if (part.kind < kDoubleSum) continue;
    const Vector values = chunk_.columns[part.arg->slot];
    if (part.feed != feed_ || values.present[row] == 0 || (part.kind != kBest && !HasOutlierIn(part, row))) {
      PutItem(block, {});
    } else if (part.kind == kBest) {
      PutItem(block, best_.at(&part)[row]);
    } else {
      ExactSum outliers;
      for (const double term : TermsOf(values.as<double>()[row], part.kind == kSquareSum))
        outliers += ExactSum(ScaledDouble(term).is_outlier() ? term : 0);
      PutOutliers(block, outliers);
    }
  }
  if (block.size() == begin + states_.items_ * sizeof(uint32_t)) block.Resize(begin);
}

StateReader::StateReader(const States& states, PendingError& pending_error)
    : states_(states), pending_error_(pending_error) {
  for (size_t call = 0; call < states.calls_.size(); ++call) {
    results_.emplace_back(states.calls_[call].result->type);
    const States::Part& part = states.parts_[states.sources_[call].value];
    if (part.kind == States::Part::Kind::kBest) best_.emplace(call, part.best);
  }
}

Int StateReader::CountOf(size_t call, std::string_view state) const {
  return Load<Int>(state.data() + states_.parts_[states_.sources_[call].count].at);
}

ExactSum StateReader::ExactSumOf(const States::Part& part, std::string_view state) const {
  return WideAsExactSum(state.data() + part.at) + OutliersIn(states_.ItemOf(part, state));
}

void StateReader::Read(const RowCursors& rows, Chunk& chunk) {
  for (size_t call = 0; call < results_.size(); ++call) {
    if (states_.calls_[call].needs_sorting()) continue;
    const bool is_best = best_.contains(call);
    is_best ? ReadBest(call, rows) : ReadNumbers(call, rows);
    chunk.columns[states_.calls_[call].result->slot] = is_best ? best_.at(call).last() : results_[call].view();
  }
}

void StateReader::ReadBest(size_t call, const RowCursors& rows) {
  Unpacker& best = best_.at(call);
  std::array<const char*, kChunkRows> items;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  for (size_t row = 0; row < rows.size(); ++row) {
    const std::string_view item = states_.ItemOf(states_.parts_[states_.sources_[call].value], rows.row(row).value());
    items[row] = (item.empty() ? best.nulls() : item).data();
  }
  best.Unpack({items.data(), rows.size()});
}

void StateReader::ReadNumbers(size_t call, const RowCursors& rows) {
  using enum AggregateCall::Kind;
  const AggregateCall::Kind kind = states_.calls_[call].kind;
  const States::Sources& sources = states_.sources_[call];
  const size_t count_at = states_.parts_[sources.count].at;
  Column& results = results_[call];
  results.Resize(rows.size());
  for (size_t row = 0; row < rows.size(); ++row) {
    const std::string_view state = rows.row(row).value();
    const Int count = Load<Int>(state.data() + count_at);
    if (kind == kCount) {
      results.Set(row, count);
    } else if (const Int freedom = count - (kind == kSampleVariance ? 1 : 0); freedom <= 0) {
      results.present()[row] = 0;
    } else if (kind >= kSampleVariance) {
      const auto sum_of = [&](size_t part) { return ExactSumOf(states_.parts_[part], state); };
      const ExactSum sum = sum_of(sources.value);
      const double scaled = kind == kCovariance
                                ? ScaledDeviations(count, sum, sum_of(sources.terms[0]),
                                                   sum_of(sources.terms[1]) + sum_of(sources.terms[2]))
                                : std::max(ScaledDeviations(count, sum, sum, sum_of(sources.squares)), 0.0);
      if (!std::isfinite(scaled) && std::isfinite(sum.value()) &&
          (kind != kCovariance || std::isfinite(sum_of(sources.terms[0]).value())))
        pending_error_.Set(states_.calls_[call].result->name + " overflows DOUBLE; scale its values down");
      results.Set(row,
                  kind == kCovariance ? scaled : scaled / (static_cast<double>(count) * static_cast<double>(freedom)));
    } else {
      ReadValue(call, state, row);
    }
  }
}

inline void StateReader::ReadValue(size_t call, std::string_view state, size_t row) {
  using enum States::Part::Kind;
  const States::Part& part = states_.parts_[states_.sources_[call].value];
  const char* const slot = state.data() + part.at;
  Column& results = results_[call];
  if (part.kind == kIntSum) {
    results.Set(row, Load<Huge>(slot));
  } else if (part.kind == kHugeSum) {
    if (!WideAsHuge(slot)) pending_error_.Set(states_.calls_[call].result->name + " overflows HUGEINT; cast to DOUBLE");
    results.Set(row, WideAsHuge(slot).value_or(0));
  } else if (part.kind == kDoubleSum) {
    results.Set(row, states_.ItemOf(part, state).empty() ? WideAsDouble(slot) : ExactSumOf(part, state).value());
  } else if (const uint64_t bits = Load<uint64_t>(slot) ^ (part.kind == kMin ? ~uint64_t{0} : 0);
             part.arg->type == Type::kDouble) {
    results.Set(row, FromOrderedBits(bits));
  } else {
    results.Set(row, static_cast<Int>(bits ^ kTopBit));
  }
}

}  // namespace muster::sql
