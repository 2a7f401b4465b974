#include "sql/run/states.h"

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

}  // namespace

States::States(std::vector<AggregateCall> calls) : calls_(std::move(calls)) {
  for (const AggregateCall& call : calls_) sources_.push_back(SourcesFor(call));
}

size_t States::PartFor(Part::Kind kind, const AggregateCall& call, const Expr* arg, SortKeys best) {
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
  const Expr* const arg = call.kind == Function::kFirst ? call.guard : call.arg;
  Sources sources{PartFor(kCount, call, arg)};
  sources.value = sources.count;
  const Cell cell = arg == nullptr ? Cell::kInt : CellOf(arg->type);
  if (call.kind == Function::kSum) {
    sources.value = PartFor(cell == Cell::kInt ? kIntSum : cell == Cell::kHuge ? kHugeSum : kDoubleSum, call, arg);
  } else if (call.kind == Function::kMin || call.kind == Function::kMax) {
    const bool largest = call.kind == Function::kMax;
    sources.value = cell == Cell::kInt || cell == Cell::kDouble ? PartFor(largest ? kMax : kMin, call, arg)
                                                                : PartFor(kBest, call, arg, {{arg, largest}});
  } else if (call.kind == Function::kFirst) {
    SortKeys best = call.order;
    best.push_back(Carried({call.arg}).front());
    sources.value = PartFor(kBest, call, arg, std::move(best));
  } else if (call.kind == Function::kVariance || call.kind == Function::kSampleVariance) {
    sources.value = PartFor(kDoubleSum, call, arg);
    sources.squares = PartFor(kSquareSum, call, arg);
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

StateWriter::StateWriter(const States& states, const Expr* feed) : states_(states), feed_(feed) {
  for (const States::Part& part : states.parts_) packers_.emplace_back(part.best);
}

bool StateWriter::Look(const Chunk& chunk) {
  using enum States::Part::Kind;
  bool has_tails = false;
  for (size_t i = 0; i < packers_.size(); ++i) {
    const States::Part& part = states_.parts_[i];
    if (part.feed != feed_ || part.kind < kDoubleSum) continue;
    packers_[i].Look(chunk);
    has_tails |= part.kind == kBest;
    const Vector values = chunk.columns[part.arg->slot];
    if (part.kind == kDoubleSum && AreOrdinary({values.as<double>(), chunk.rows})) continue;
    for (size_t row = 0; row < chunk.rows && !has_tails; ++row) {
      has_tails = values.present[row] != 0 && HasOutlier(TermsOf(values.as<double>()[row], part.kind == kSquareSum));
    }
  }
  return has_tails;
}

void StateWriter::AppendTail(const Chunk& chunk, size_t row, Buffer& block) {
  using enum States::Part::Kind;
  const size_t begin = block.size();
  for (size_t i = 0; i < packers_.size(); ++i) {
    const States::Part& part = states_.parts_[i];
    if (part.kind < kDoubleSum) continue;
    const Vector values = chunk.columns[part.arg->slot];
    const size_t item = block.size();
    PutItem(block, {});
    if (part.feed != feed_ || values.present[row] == 0) continue;
    if (part.kind == kBest) {
      packers_[i].Append(row, block);
      Store(block.data() + item, static_cast<uint32_t>(block.size() - item - sizeof(uint32_t)));
    } else if (const auto terms = TermsOf(values.as<double>()[row], part.kind == kSquareSum); HasOutlier(terms)) {
      ExactSum outliers;
      for (const double term : terms) outliers += ExactSum(ScaledDouble(term).is_outlier() ? term : 0);
      block.Resize(item);
      PutOutliers(block, outliers);
    }
  }
  if (block.size() == begin + states_.items_ * sizeof(uint32_t)) block.Resize(begin);
}

void StateWriter::FillSlots(const Chunk& chunk, size_t first, size_t last, char* block) const {
  using enum States::Part::Kind;
  static constexpr std::array<uint8_t, kChunkRows> kNoRows{};
  for (const States::Part& part : states_.parts_) {
    Vector values =
        part.arg != nullptr && part.feed == feed_ ? chunk.columns[part.arg->slot] : Vector{nullptr, kNoRows.data()};
    // `fill` gets the slot and the row; a null's slot is all zeros.
    const auto each = [=, slots = block + part.at, places = places_.data()](auto zero, auto fill) {
      for (size_t row = first; row < last; ++row) {
        if (values.present[row] != 0) {
          fill(slots + places[row], row);
        } else {
          Store(slots + places[row], zero);
        }
      }
    };
    const uint64_t flip = part.kind == kMin ? ~uint64_t{0} : 0;
    const std::array<char, kWideBytes> wide{};
    if (part.kind == kCount) {
      each(uint64_t{part.arg == nullptr && feed_ == nullptr}, [](char* to, size_t) { Store(to, uint64_t{1}); });
    } else if (part.kind == kIntSum) {
      each(Huge(0), [=](char* to, size_t row) { Store(to, Huge(values.as<Int>()[row])); });
    } else if (part.kind == kHugeSum) {
      each(wide, [=](char* to, size_t row) { StoreWide(to, values.as<Huge>()[row]); });
    } else if (part.kind == kDoubleSum) {
      each(wide, [=](char* to, size_t row) { StoreWide(to, values.as<double>()[row]); });
    } else if (part.kind == kSquareSum) {
      each(wide, [=](char* to, size_t row) {
        const auto [high, low] = TermsOf(values.as<double>()[row], true);
        std::array<char, kWideBytes> rest{};
        StoreWide(to, high);
        StoreWide(rest.data(), low);
        AddWide(to, rest.data());
      });
    } else if (part.kind != kBest && part.arg->type == Type::kDouble) {
      each(uint64_t{0}, [=](char* to, size_t row) { Store(to, OrderedBits(values.as<double>()[row]) ^ flip); });
    } else if (part.kind != kBest) {
      each(uint64_t{0}, [=](char* to, size_t row) { Store(to, values.as<uint64_t>()[row] ^ kTopBit ^ flip); });
    }
  }
}

StateReader::StateReader(const States& states) : states_(states) {
  for (size_t call = 0; call < states.calls_.size(); ++call) {
    stores_.emplace_back(states.calls_[call].result->type);
    const States::Part& part = states.parts_[states.sources_[call].value];
    if (part.kind == States::Part::Kind::kBest) best_.emplace(call, part.best);
  }
}

Int StateReader::CountOf(size_t call, std::string_view state) const {
  return Load<Int>(state.data() + states_.parts_[states_.sources_[call].count].at);
}

std::string_view StateReader::ItemOf(const States::Part& part, std::string_view state) const {
  state.remove_prefix(states_.fixed_bytes_);
  for (size_t item = 0; item < part.item; ++item) TakeItem(state);
  return TakeItem(state);
}

ExactSum StateReader::ExactSumOf(const States::Part& part, std::string_view state) const {
  return WideAsExactSum(state.data() + part.at) + OutliersIn(ItemOf(part, state));
}

void StateReader::Read(std::string_view state, size_t row) {
  using enum AggregateCall::Kind;
  for (size_t call = 0; call < stores_.size(); ++call) {
    const AggregateCall::Kind kind = states_.calls_[call].kind;
    const Int count = CountOf(call, state);
    const States::Sources& sources = states_.sources_[call];
    if (kind == kCount) {
      stores_[call].Set(row, count);
    } else if (const Int freedom = count - (kind == kSampleVariance ? 1 : 0); freedom <= 0 || kind >= kQuantile) {
      stores_[call].present()[row] = 0;
      if (const auto best = best_.find(call); best != best_.end()) best->second.SetNull(row);
    } else if (kind == kVariance || kind == kSampleVariance) {
      const double scaled = ScaledSquaredDeviations(count, ExactSumOf(states_.parts_[sources.value], state),
                                                    ExactSumOf(states_.parts_[sources.squares], state));
      stores_[call].Set(row, scaled / (static_cast<double>(count) * static_cast<double>(freedom)));
    } else {
      ReadValue(call, state, row);
    }
  }
}

void StateReader::ReadValue(size_t call, std::string_view state, size_t row) {
  using enum States::Part::Kind;
  const States::Part& part = states_.parts_[states_.sources_[call].value];
  const char* const slot = state.data() + part.at;
  VectorStore& store = stores_[call];
  if (part.kind == kIntSum) {
    store.Set(row, Load<Huge>(slot));
  } else if (part.kind == kHugeSum) {
    if (!WideAsHuge(slot)) throw Error(states_.calls_[call].result->name + " overflows HUGEINT; cast to DOUBLE");
    store.Set(row, *WideAsHuge(slot));
  } else if (part.kind == kDoubleSum) {
    store.Set(row, ItemOf(part, state).empty() ? WideAsDouble(slot) : ExactSumOf(part, state).value());
  } else if (part.kind == kBest) {
    best_.at(call).Unpack(ItemOf(part, state).data(), row);
  } else if (const uint64_t bits = Load<uint64_t>(slot) ^ (part.kind == kMin ? ~uint64_t{0} : 0);
             part.arg->type == Type::kDouble) {
    store.Set(row, FromOrderedBits(bits));
  } else {
    store.Set(row, static_cast<Int>(bits ^ kTopBit));
  }
}

void StateReader::Show(Chunk& chunk) const {
  for (size_t call = 0; call < stores_.size(); ++call) {
    chunk.columns[states_.calls_[call].result->slot] =
        best_.contains(call) ? best_.at(call).last() : stores_[call].view();
  }
}

size_t StateReader::text_bytes() const {
  size_t bytes = 0;
  for (const auto& [call, unpacker] : best_) bytes += unpacker.text_bytes();
  return bytes;
}

void StateReader::Clear() {
  for (auto& [call, unpacker] : best_) unpacker.Clear();
}

}  // namespace muster::sql
