#include "sql/optimise/estimates.h"

#include <cmath>
#include <set>

#include "columns/row_codec.h"
#include "sql/plan/program.h"

namespace muster::sql {
namespace {

// Where nothing is known.
constexpr double kUsualSelectivity = 0.25;
constexpr double kUsualItems = 4;
constexpr double kUsualIterations = 100;
constexpr double kUsualFrontier = 1000;

// Equal neighbours count as one draw, since a file is often sorted by its key. Among `draws` from N values, about
// N (1 - e^(-draws / N)) differ.
double DistinctFromSample(const Column& values, double all_rows) {
  std::set<std::string> seen;
  std::string previous;
  double draws = 0;
  for (size_t row = 0; row < values.size(); ++row) {
    const Vector value = values.view().From(row, values.type());
    std::string packed(PackedRows({{0, values.type()}}, {&value, 1}, 1)[0]);
    draws += packed != previous ? 1 : 0;
    seen.insert(previous = std::move(packed));
  }
  const auto differing = static_cast<double>(seen.size());
  double low = differing;
  double high = std::max(all_rows * draws / std::max<double>(static_cast<double>(values.size()), 1), differing);
  while (high > low * 1.01) {
    const double middle = std::sqrt(low * high);
    (middle * -std::expm1(-draws / middle) < differing ? low : high) = middle;
  }
  return high;
}

// What a column of `node` is a copy or a function of, or null.
const Expr* ValueOf(const Node* node, const Expr* column) {
  const auto find = [&](const Exprs& results, const Exprs& values) {
    const auto found = std::ranges::find(results, column);
    return found == results.end() ? nullptr : values[found - results.begin()];
  };
  if (const auto* compute = node->As<ComputeStep>()) return find(compute->results, compute->values);
  const auto* const aggregate = node->As<AggregateStep>();
  return aggregate != nullptr ? find(aggregate->key_results, aggregate->keys) : nullptr;
}

}  // namespace

Estimates::Estimates(const Plan& plan, const Nodes& roots) : plan_(plan) {
  for (const Node* node : NodesBelow(roots)) {
    if (const auto* compute = node->As<ComputeStep>(); compute != nullptr && compute->filter != nullptr)
      decisive_.push_back(compute->filter);
    if (const auto* join = node->As<JoinStep>()) decisive_ = Joined(std::move(decisive_), join->conditions);
    if (const auto* aggregate = node->As<AggregateStep>()) decisive_ = Joined(std::move(decisive_), aggregate->keys);
  }
  decisive_ = ColumnsOf(decisive_);
}

const Estimates::ScanSample& Estimates::SampleOf(const Node* scan) {
  const auto [entry, is_new] = samples_.try_emplace(scan);
  if (!is_new) return entry->second;
  const ScanStep& step = *scan->As<ScanStep>();
  std::vector<Source::Field> fields;
  for (const auto& [column, field] : step.fields) {
    if (!InSet(decisive_, column) || std::ranges::count(fields, field) > 0) continue;
    entry->second.columns.push_back(column);
    fields.push_back(field);
  }
  entry->second.values = step.source->TakeSample(std::move(fields));
  return entry->second;
}

const Node* Estimates::ScanOf(const Expr* expr) {
  const Node* const scan = expr->columns.empty() ? nullptr : plan_.ProducerOf(expr->columns[0]);
  if (scan == nullptr || scan->As<ScanStep>() == nullptr) return nullptr;
  const auto is_sampled = [&](const Expr* column) { return Has(SampleOf(scan).columns, column); };
  return std::ranges::all_of(expr->columns, is_sampled) && SampleOf(scan).values.rows > 0 ? scan : nullptr;
}

double Estimates::ShareOfSample(const Node* scan, const Exprs& conditions) {
  const auto& [columns, values] = SampleOf(scan);
  Program program(conditions, 0);
  Chunk chunk(plan_.exprs().slots());
  double passing = 0;
  for (size_t first = 0, rows = 0; first < values.rows; first += rows) {
    chunk.rows = std::min(values.rows - first, kChunkRows);
    for (size_t i = 0; i < columns.size(); ++i)
      chunk.columns[columns[i]->slot] = values.columns[i].view().From(first, columns[i]->type);
    std::array<uint8_t, kChunkRows> failed{};
    try {
      rows = program.Run(chunk, 0, failed.data());
    } catch (const BadValue&) {
      return kUsualSelectivity;
    }
    for (size_t row = 0; row < rows; ++row) {
      bool passes = true;
      for (size_t i = 0; i < conditions.size(); ++i)
        passes &= Scalar::At(program.result(i), row, Type::kBool).as<Int>() != 0;
      passing += passes ? 1 : 0;
    }
  }
  return std::max(passing, 0.5) / static_cast<double>(values.rows);
}

double Estimates::Distinct(const Expr* expr) {
  if (const auto known = distinct_.find(expr); known != distinct_.end()) return known->second;
  double count = 1;
  const Node* const producer = plan_.ProducerOf(expr);
  if (producer == nullptr) {
    for (const Expr* column : expr->is_column() ? Exprs() : expr->columns) count = std::max(count, Distinct(column));
  } else if (ScanOf(expr) != nullptr) {
    const auto& [columns, values] = SampleOf(producer);
    count = DistinctFromSample(values.columns[std::ranges::find(columns, expr) - columns.begin()], values.all_rows);
  } else {
    const Expr* const value = ValueOf(producer, expr);
    count = value != nullptr ? Distinct(value) : Rows(producer);
  }
  return distinct_[expr] = std::max(count, 1.0);
}

double Estimates::Selectivity(const Exprs& conditions) {
  // Several equalities between two tables are seldom independent: together they are the key of the smaller one.
  struct Keys {
    double largest = 1;
    double product = 1;
    double rows = 1;
  };
  // By their numbers, so that every rank multiplies in the same order.
  std::map<std::pair<size_t, size_t>, Keys> joins;
  std::map<size_t, Exprs> filters;
  double share = 1;
  for (const Expr* condition : conditions) {
    const auto table_of = [&](size_t side) {
      const Exprs& columns = condition->args[side]->columns;
      return columns.empty() ? nullptr : plan_.ProducerOf(columns[0]);
    };
    const bool is_equality = condition->args.size() == 2 && (condition->name == "=" || condition->name == kSame);
    if (const Node* scan = ScanOf(condition)) {
      filters[scan->number].push_back(condition);
    } else if (!is_equality) {
      share *= kUsualSelectivity;
    } else if (const double values = std::max(Distinct(condition->args[0]), Distinct(condition->args[1]));
               table_of(0) == nullptr || table_of(1) == nullptr) {
      share /= values;
    } else {
      Keys& keys = joins[std::minmax(table_of(0)->number, table_of(1)->number)];
      keys = {std::max(keys.largest, values), keys.product * values, std::min(Rows(table_of(0)), Rows(table_of(1)))};
    }
  }
  for (const auto& [number, own] : filters) share *= ShareOfSample(ScanOf(own[0]), own);
  for (const auto& [tables, keys] : joins) share /= std::max(keys.largest, std::min(keys.product, keys.rows));
  return share;
}

double Estimates::CountOfJoin(const Node* node, const JoinStep& step) {
  const double left = Rows(node->inputs[0]);
  const double matches = Rows(node->inputs[1]) * Selectivity(step.conditions);  // Of each left row.
  switch (step.kind) {
    case JoinStep::Kind::kInner: return left * matches;
    case JoinStep::Kind::kLeft: return left * std::max(matches, 1.0);
    case JoinStep::Kind::kFull: return std::max(left * matches, left + Rows(node->inputs[1]));
    case JoinStep::Kind::kSemi: return left * std::min(matches, 1.0);
    case JoinStep::Kind::kAnti: return left * std::max(1 - matches, kUsualSelectivity);
    default: return left;
  }
}

double Estimates::Count(const Node* node) {
  if (node->As<ScanStep>() != nullptr) return SampleOf(node).values.all_rows;
  if (const auto* series = node->As<SeriesStep>()) return static_cast<double>(series->count);
  if (const auto* stored = node->As<StoredStep>())
    return stored->rows->kept ? static_cast<double>(stored->rows->count) : kUsualFrontier;
  if (const auto* join = node->As<JoinStep>()) return CountOfJoin(node, *join);
  double rows = Rows(node->inputs[0]);
  if (const auto* compute = node->As<ComputeStep>(); compute != nullptr && compute->filter != nullptr)
    return rows * Selectivity(Conjuncts(compute->filter));
  if (const auto* limit = node->As<LimitStep>()) return std::min(rows, static_cast<double>(limit->end - limit->offset));
  if (const auto* aggregate = node->As<AggregateStep>()) {
    double groups = 1;
    for (const Expr* key : aggregate->keys) groups *= Distinct(key);
    return std::min(rows, groups);
  }
  if (node->As<UnnestStep>() != nullptr) return rows * kUsualItems;
  if (node->As<RecursiveStep>() != nullptr) return std::max(rows, kUsualFrontier) * kUsualIterations;
  for (const Node* other : std::span(node->inputs).subspan(1)) rows += Rows(other);
  return rows;
}

double Estimates::Rows(const Node* node) {
  // From the leaves up, since a plan may be deeper than the stack.
  for (const Node* below : NodesBelow({node}, [&](const Node* one) { return rows_.contains(one); })) {
    if (!rows_.contains(below)) rows_[below] = std::clamp(Count(below), 1.0, 1e300);
  }
  return rows_.at(node);
}

}  // namespace muster::sql
