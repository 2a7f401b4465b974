// WHERE. Its conditions are tested in turn, each only on the rows that those before it have kept.
#include <numeric>

#include "sql/run/evaluator.h"
#include "sql/run/steps.h"

namespace muster::sql {
namespace {

// The rows of a chunk that are still in.
using RowList = std::span<uint32_t>;

// Keeps the rows for whose cell in `values` the test gives 1.
template <class Test>
RowList KeepByCell(RowList rows, Vector values, Test test) {
  size_t kept = 0;
  const auto keep = [&](uint32_t row, uint32_t cell) {
    rows[kept] = row;
    kept += test(cell);
  };
  if (values.is_flat()) {
    for (const uint32_t row : rows) keep(row, row);
  } else {
    for (const uint32_t row : rows) keep(row, values.selection[row]);
  }
  return rows.first(kept);
}

// All the comparisons of one column of whole numbers, dates or small decimals with constants, as one.
struct RangeTest {
  static std::optional<RangeTest> Of(const Expr* condition) {
    if (condition->kind != Expr::Kind::kCall || condition->args.size() != 2) return std::nullopt;
    const bool is_mirrored = condition->args[0]->is_constant();
    const Expr* const column = condition->args[is_mirrored ? 1 : 0];
    const Expr* const bound = condition->args[is_mirrored ? 0 : 1];
    if (!column->is_column() || CellOf(column->type) != Cell::kInt || !bound->is_constant() || bound->is_null())
      return std::nullopt;
    const Int value = bound->as<Int>();
    const std::string& name = condition->name;
    if (name == "=") return RangeTest{column, {value, value}};
    if (name != "<" && name != "<=" && name != ">" && name != ">=") return std::nullopt;
    if (value == INT64_MIN || value == INT64_MAX) return std::nullopt;
    const Int gap = name.size() == 1 ? 1 : 0;
    return name.starts_with('<') != is_mirrored ? RangeTest{column, {INT64_MIN, value - gap}}
                                                : RangeTest{column, {value + gap, INT64_MAX}};
  }

  RowList Keep(const Chunk& chunk, RowList rows) const {
    if (range.empty()) return {};
    const Vector values = chunk.columns[column->slot];
    const uint64_t least = range.least;
    const uint64_t width = range.most - least;
    return KeepByCell(rows, values, [=](uint32_t cell) {
      return values.present[cell] & int{values.as<uint64_t>()[cell] - least <= width};
    });
  }

  const Expr* column;
  IntRange range;
};

// A filter's conditions, as they are tested: ranges first, and then the others in their order, so that each still
// guards what follows it. Neighbours that read the same columns stay together, and share their work.
struct FilterTests {
  explicit FilterTests(const Expr* filter) {
    constexpr size_t kMostGroups = 8;  // Each has working space of its own.
    std::vector<Exprs> groups;
    for (const Expr* condition : Conjuncts(filter)) {
      if (const std::optional<RangeTest> test = RangeTest::Of(condition)) {
        AddRange(*test);
        continue;
      }
      if (groups.empty() || (groups.size() < kMostGroups && groups.back()[0]->columns != condition->columns))
        groups.emplace_back();
      groups.back().push_back(condition);
    }
    for (const Exprs& group : groups) others.push_back(exprs.AllOf(group));
  }

  void AddRange(const RangeTest& test) {
    const auto same = std::ranges::find(ranges, test.column, &RangeTest::column);
    if (same == ranges.end()) return ranges.push_back(test);
    same->range = {std::max(same->range.least, test.range.least), std::min(same->range.most, test.range.most)};
  }

  ExprPool exprs;
  std::vector<RangeTest> ranges;
  Exprs others;
};

class ConditionTest {
 public:
  ConditionTest(const Wiring& wiring, const Expr* condition, bool skips)
      : columns_(condition->columns), evaluator_(wiring, {condition}, skips), inputs_(SelectionOf(columns_)) {}

  // `spare` is working space.
  RowList Keep(Worker& worker, Chunk& chunk, RowList rows, Chunk& spare) {
    if (columns_.size() == 1 && KnowsVerdictsOn(chunk.columns[columns_[0]->slot], rows.size(), spare))
      return KeepByCell(rows, chunk.columns[columns_[0]->slot],
                        [known = verdicts_.data()](uint32_t cell) { return known[cell]; });
    // Flattening a column of the chunk itself would cost later steps its dictionary.
    std::ranges::copy(rows, inputs_.List(rows.size()));
    const auto is_flat = [&](const Expr* column) { return chunk.columns[column->slot].is_flat(); };
    const bool in_place = rows.size() == chunk.rows && std::ranges::all_of(columns_, is_flat);
    if (!in_place) inputs_.Apply(chunk, rows.size(), spare);
    size_t kept = 0;
    for (size_t first = 0, count = 0; first < rows.size(); first += count) {
      count = evaluator_.Run(worker, in_place ? chunk : spare, first);
      if (count == 0) return {};
      const Vector holds = evaluator_.program().result(0);
      const size_t stride = holds.is_flat() ? 1 : 0;
      for (size_t i = 0; i < count; ++i) {
        rows[kept] = rows[first + i];
        kept += holds.present[i * stride] & holds.as<Int>()[i * stride] & ~evaluator_.skipped(i);
      }
    }
    return rows.first(kept);
  }

 private:
  // The entries of a file's dictionary are tested in place of its rows, once as many rows have come.
  bool KnowsVerdictsOn(Vector values, size_t rows, Chunk& spare) {
    if (values.entries == 0) return false;
    if (std::exchange(serial_, values.serial) != values.serial) {
      verdicts_.Clear();
      rows_met_ = 0;
    }
    const bool was_tried = rows_met_ >= values.entries;
    rows_met_ += rows;
    if (was_tried || rows_met_ < values.entries) return verdicts_.size() == values.entries;
    try {
      while (verdicts_.size() < values.entries) {
        spare.columns[columns_[0]->slot] =
            Vector{values.cells, values.present}.From(verdicts_.size(), columns_[0]->type);
        spare.rows = std::min(values.entries - verdicts_.size(), kChunkRows);
        const size_t count = evaluator_.program().Run(spare, 0, nullptr);
        const Vector holds = evaluator_.program().result(0);
        for (size_t i = 0; i < count; ++i) verdicts_.Push(holds.present[i] & holds.as<Int>()[i]);
      }
      return true;
    } catch (const BadValue&) {  // No row need have that entry.
      return false;
    }
  }

  const Exprs columns_;
  Evaluator evaluator_;
  Selection inputs_;
  uint32_t serial_ = 0;
  uint64_t rows_met_ = 0;
  Array<uint8_t> verdicts_;
};

class FilterLane {
 public:
  FilterLane(const Wiring& wiring, const FilterTests* tests, const Exprs& passed, bool skips, ChunkSink* next)
      : ranges_(tests->ranges), passed_(SelectionOf(passed)), out_(wiring.slots), next_(*next) {
    for (const Expr* condition : tests->others) others_.emplace_back(wiring, condition, skips);
  }

  void Consume(Worker& worker, Chunk& chunk) {
    RowList rows(passed_.List(chunk.rows), chunk.rows);
    std::iota(rows.begin(), rows.end(), 0);
    for (const RangeTest& test : ranges_) rows = test.Keep(chunk, rows);
    for (ConditionTest& test : others_) rows = rows.empty() ? rows : test.Keep(worker, chunk, rows, out_);
    if (rows.empty()) return;
    if (rows.size() == chunk.rows) return next_.Consume(worker, chunk);
    passed_.Apply(chunk, rows.size(), out_);
    next_.Consume(worker, out_);
  }
  void Finish(Worker& worker) { next_.Finish(worker); }

 private:
  const std::vector<RangeTest>& ranges_;
  std::deque<ConditionTest> others_;
  Selection passed_;
  Chunk out_;
  ChunkSink& next_;
};

}  // namespace

ChunkSink& AddFilter(const Wiring& wiring, const Expr* condition, const Exprs& passed, bool skips, ChunkSink& next) {
  return wiring.AddChunkSink<FilterLane>(&wiring.graph.Add<FilterTests>(condition), passed, skips, &next);
}

}  // namespace muster::sql
