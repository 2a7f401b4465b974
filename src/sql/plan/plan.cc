#include "sql/plan/plan.h"

#include "sql/functions/canonical_json.h"
#include "sql/functions/functions.h"
#include "sql/parse/script.h"
#include "sql/plan/codec.h"

namespace muster::sql {
namespace {

constexpr size_t kMostNodes = 20'000;

template <class T>
void Append(std::vector<T>& to, const std::vector<T>& more) {
  to.insert(to.end(), more.begin(), more.end());
}

// A key that has come before decides nothing.
void AppendOrder(SortKeys& order, const SortKeys& more) {
  for (const SortKey& key : more) {
    if (!Has(ExprsOf(order), key.expr)) order.push_back(key);
  }
}

}  // namespace

SortKeys Ascending(const Exprs& exprs) {
  SortKeys keys;
  for (const Expr* expr : exprs) keys.push_back({expr});
  return keys;
}

Exprs ExprsOf(const SortKeys& keys) {
  Exprs exprs;
  for (const SortKey& key : keys) exprs.push_back(key.expr);
  return exprs;
}

Exprs AggregateCall::inputs() const {
  Exprs all = ExprsOf(order);
  if (arg != nullptr) all.push_back(arg);
  if (guard != nullptr) all.push_back(guard);
  return all;
}

void AggregateCall::ChangeInputs(FunctionRef<const Expr*(const Expr*)> change) {
  if (arg != nullptr) arg = change(arg);
  if (guard != nullptr) guard = change(guard);
  for (SortKey& key : order) key.expr = change(key.expr);
}

void WindowStep::ChangeInputs(FunctionRef<const Expr*(const Expr*)> change) {
  for (const Expr*& key : partition) key = change(key);
  for (SortKey& key : order) key.expr = change(key.expr);
  for (Lag& lag : lags) lag.arg = change(lag.arg);
  for (AggregateCall& call : aggregates) call.ChangeInputs(change);
}

Node* Plan::Add(Node node, const Exprs& results, bool passes_columns) {
  if (nodes_.size() >= kMostNodes) throw Refusal{"the script needs over 20,000 steps, the limit"};
  node.number = nodes_.size();
  Node* const added = &nodes_.emplace_back(std::move(node));
  for (const Node* input : added->inputs) {
    added->bytes = std::max(added->bytes, input->bytes);
    if (passes_columns) Append(added->visible, input->visible);
  }
  if (!results.empty()) added->visible.push_back(added);
  std::ranges::sort(added->visible);
  added->visible.erase(std::unique(added->visible.begin(), added->visible.end()), added->visible.end());
  for (const Expr* result : results) producers_[result] = added;
  return added;
}

bool Plan::Provides(const Node* node, const Expr* column) const {
  const auto producer = producers_.find(column);
  return producer != producers_.end() && std::ranges::binary_search(node->visible, producer->second);
}

Exprs Plan::PassedOn(const Node* node, size_t input, const Exprs& needs) const {
  Exprs wanted;
  for (const Expr* column : needs) {
    const bool from_left = input > 0 && Provides(node->inputs[0], column);
    if (producers_.at(column) != node && Provides(node->inputs[input], column) && !from_left) wanted.push_back(column);
  }
  return wanted;
}

Exprs Plan::NeedsOfInput(const Node* node, size_t input, const Exprs& needs) const {
  Exprs wanted = PassedOn(node, input, needs);
  const auto want = [&](const Expr* expr) { return wanted.emplace_back(expr); };
  const auto want_those_for = [&](const Exprs& results, const Exprs& values) {
    for (size_t i = 0; i < results.size(); ++i) {
      if (Has(needs, results[i])) want(values[i]);
    }
  };
  if (const auto* compute = std::get_if<ComputeStep>(&node->step)) {
    want_those_for(compute->results, compute->values);
    if (compute->filter != nullptr) want(compute->filter);
  } else if (const auto* aggregate = std::get_if<AggregateStep>(&node->step)) {
    Append(wanted, aggregate->keys);
    for (const AggregateCall& call : aggregate->calls) Append(wanted, call.inputs());
  } else if (const auto* join = std::get_if<JoinStep>(&node->step)) {
    Append(wanted, input == 0 ? join->left_keys : join->right_keys);
  } else if (const auto* unnest = std::get_if<UnnestStep>(&node->step)) {
    want(unnest->list);
  } else if (const auto* window = std::get_if<WindowStep>(&node->step)) {
    WindowStep(*window).ChangeInputs(want);
  } else if (const auto* united = std::get_if<UnionStep>(&node->step)) {
    want_those_for(united->results, united->columns[input]);
  } else {
    Append(wanted, ExprsOf(node->order));
  }
  return ColumnsOf(wanted);
}

Node* Plan::Scan(Source& source) {
  const Expr* position = exprs_.Column(Type::kInt, "position");
  ScanStep step{&source, position};
  for (const PathColumn& column : source.path_columns())
    step.path_columns.push_back(exprs_.Column(column.values.type(), column.name));
  Exprs results = step.path_columns;
  results.push_back(position);
  return Add({std::move(step), {}, {{position}}, source.bytes()}, results);
}

const Expr* Plan::Field(const Origin& origin, Reading reading, const Expr* same_as) {
  const Source::Field field{origin.shape, origin.path, reading, origin.shape->declared.value_or(TypeOf(reading))};
  auto& fields = std::get<ScanStep>(origin.scan->step).fields;
  for (const auto& [column, known] : fields) {
    if (known == field && column->same_as == same_as) return column;
  }
  Expr* const column = exprs_.Column(field.type, origin.shape->Path());
  column->origin = origin.shape->declared ? nullptr : Keep(origin);
  column->same_as = same_as;
  producers_[column] = origin.scan;
  fields.emplace_back(column, field);
  return column;
}

std::optional<Origin> Plan::StoredAt(const Expr* column) const {
  const auto producer = producers_.find(column);
  const auto* const scan = producer == producers_.end() ? nullptr : std::get_if<ScanStep>(&producer->second->step);
  if (scan == nullptr) return std::nullopt;
  for (const auto& [own, field] : scan->fields) {
    if (own == column && field.shape->declared)
      return Origin{scan->source, field.shape, const_cast<Node*>(producer->second), field.path};
  }
  return std::nullopt;
}

const Node* Plan::OneRow() { return Add({OneRowStep{}}, {}); }

const Expr* Plan::ResultFor(const Expr* value, bool inputs_stay) {
  Expr* const column = exprs_.CopyOf({value}, Describe(value));
  if (inputs_stay) {
    column->origin = value->origin;
  } else if (value->origin != nullptr) {
    column->origin =
        Keep({value->origin->source, value->origin->shape, nullptr, {}, value->type == Type::kJson ? column : nullptr});
  }
  return column;
}

const Node* Plan::ProjectInputs(const Node* input,
                                FunctionRef<void(FunctionRef<const Expr*(const Expr*)>)> change_inputs) {
  ComputeStep step;
  change_inputs([&](const Expr* value) {
    if (value->is_column()) return value;
    const size_t index = std::ranges::find(step.values, value) - step.values.begin();
    if (index == step.values.size()) {
      step.values.push_back(value);
      step.results.push_back(ResultFor(value, true));
    }
    return step.results[index];
  });
  return step.results.empty() ? input : Add({step, {input}, input->order}, step.results);
}

const Node* Plan::Project(const Node* input, Exprs& values, bool ignores_errors) {
  const Node* const node =
      ProjectInputs(input, [&](auto to_column) { std::ranges::transform(values, values.begin(), to_column); });
  if (node != input) std::get<ComputeStep>(nodes_.back().step).ignores_errors = ignores_errors;
  return node;
}

const Node* Plan::Filter(const Node* input, const Exprs& conditions) {
  if (conditions.empty()) return input;
  const Expr* all =
      conditions.size() == 1 ? conditions[0] : exprs_.Make(Expr::Kind::kAnd, Type::kBool, "AND", conditions);
  return Add({ComputeStep{.filter = all}, {input}, input->order}, {});
}

const Node* Plan::Sort(const Node* input, SortKeys keys) {
  if (keys.empty()) return input;
  input = ProjectInputs(input, [&](auto to_column) {
    for (SortKey& key : keys) key.expr = to_column(key.expr);
  });
  AppendOrder(keys, input->order);
  return Add({ComputeStep{}, {input}, keys}, {});
}

const Node* Plan::Limit(const Node* input, uint64_t offset, uint64_t count) {
  Node* const node = Add({LimitStep{offset, offset + std::min(count, UINT64_MAX - offset)}, {input}, input->order}, {});
  node->bytes = std::min(node->bytes / 64, count) * 64;
  return node;
}

const Node* Plan::Aggregate(const Node* input, Exprs& keys, std::vector<AggregateCall> calls) {
  AggregateStep step{keys, {}, std::move(calls)};
  for (const Expr*& key : step.keys) key = Canonical(key);
  // A group shows such a key as its first row spells it.
  std::vector<bool> respelt;
  for (size_t i = 0; i < keys.size(); ++i) {
    respelt.push_back(step.keys[i] != keys[i]);
    if (!respelt[i]) continue;
    step.calls.push_back({.kind = AggregateCall::Kind::kFirst, .arg = keys[i], .guard = keys[i]});
    step.calls.back().result = keys[i] = ResultFor(keys[i], false);
  }
  input = ProjectInputs(input, [&](auto to_column) {
    std::ranges::transform(step.keys, step.keys.begin(), to_column);
    for (AggregateCall& call : step.calls) call.ChangeInputs(to_column);
  });
  for (size_t i = 0; i < keys.size(); ++i) {
    step.key_results.push_back(ResultFor(respelt[i] ? step.keys[i] : keys[i], false));
    if (!respelt[i]) keys[i] = step.key_results.back();
  }
  Exprs results = step.key_results;
  for (AggregateCall& call : step.calls) {
    const bool has_ties =
        call.kind == AggregateCall::Kind::kFirst || (call.kind == AggregateCall::Kind::kStringAgg && !call.distinct);
    if (has_ties) AppendOrder(call.order, input->order);
    results.push_back(call.result);
  }
  Node* const node = Add({std::move(step), {input}, Ascending(keys)}, results, false);
  node->bytes = keys.empty() ? 0 : node->bytes / 16;
  return node;
}

const Expr* Plan::Packed(const SortKeys& keys) {
  std::string name = "packed_";
  for (const SortKey& key : keys) name += "aAdD"[2 * int{key.descending} + int{key.nulls_first}];
  return exprs_.Make(Expr::Kind::kLenientCall, Type::kText, name, ExprsOf(keys), PackingKernel(keys));
}

const Expr* Plan::Canonical(const Expr* value) {
  if (value->type != Type::kJson) return value;
  return exprs_.Make(Expr::Kind::kCall, Type::kJson, "canonical", {value}, CanonicalJsonKernel());
}

const Expr* Plan::Equal(const Expr* a, const Expr* b) {
  return exprs_.Make(Expr::Kind::kCall, Type::kBool, "=", {Canonical(a), Canonical(b)}, ComparisonKernel("=", a->type));
}

const Node* Plan::Join(JoinKind kind, const Node* left, const Node* right, const Exprs& conditions) {
  const auto is_of = [&](const Node* side, const Expr* expr) {
    return !expr->columns.empty() &&
           std::ranges::all_of(expr->columns, [&](const Expr* column) { return Provides(side, column); });
  };
  JoinStep step{kind};
  Exprs others;
  for (const Expr* condition : conditions) {
    Exprs sides = condition->name == "=" ? condition->args : Exprs();
    if (!sides.empty() && !is_of(right, sides[1])) std::swap(sides[0], sides[1]);
    if (!sides.empty() && is_of(right, sides[1]) && (is_of(left, sides[0]) || sides[0]->columns.empty())) {
      step.left_keys.push_back(sides[0]);
      step.right_keys.push_back(sides[1]);
    } else if (condition != exprs_.Bool(true)) {
      others.push_back(condition);
    }
  }
  if (step.left_keys.empty()) step.left_keys = step.right_keys = {exprs_.Bool(true)};
  if (others.empty()) return JoinOn(kind, left, right, std::move(step));
  const Node* matched = Filter(JoinOn(JoinKind::kInner, left, right, std::move(step)), others);
  return kind == JoinKind::kLeft ? RejoinUnmatched(left, matched) : matched;
}

const Node* Plan::JoinOn(JoinKind kind, const Node* left, const Node* right, JoinStep step) {
  step.kind = kind;
  SortKeys order = left->order;
  if (kind != JoinKind::kSemi) AppendOrder(order, right->order);
  left = Project(left, step.left_keys);
  right = Project(right, step.right_keys);
  if (kind == JoinKind::kInner && left->bytes < right->bytes) {
    std::swap(left, right);
    std::swap(step.left_keys, step.right_keys);
  }
  return Add({std::move(step), {left, right}, order}, {});
}

// The order of `left` tells its rows apart. A column that both sides have is taken from the left.
const Node* Plan::RejoinUnmatched(const Node* left, const Node* matched) {
  const Exprs identity = {Packed(left->order)};
  return JoinOn(JoinKind::kLeft, left, matched, {JoinKind::kLeft, identity, identity});
}

const Node* Plan::Unnest(const Node* input, UnnestStep step) {
  input = ProjectInputs(input, [&](auto to_column) { step.list = to_column(step.list); });
  SortKeys order = input->order;
  order.push_back({step.ordinal});
  return Add({step, {input}, order}, {step.item, step.ordinal});
}

const Node* Plan::Window(const Node* input, WindowStep step) {
  input = ProjectInputs(input, [&](auto to_column) { step.ChangeInputs(to_column); });
  AppendOrder(step.order, input->order);
  step.peers = std::min(step.peers, step.order.size());
  Exprs results;
  for (const auto& [ranking, result] : step.rankings) results.push_back(result);
  for (const WindowStep::Lag& lag : step.lags) results.push_back(lag.result);
  for (AggregateCall& call : step.aggregates) {
    if (call.kind == AggregateCall::Kind::kFirst) AppendOrder(call.order, step.order);
    results.push_back(call.result);
  }
  for (SortKey& key : step.order) key = {key.expr, key.descending != step.backwards, key.nulls_first != step.backwards};
  return Add({std::move(step), {input}, input->order}, results);
}

const Node* Plan::UnionAll(std::vector<const Node*> inputs, std::vector<Exprs> columns, Exprs& results) {
  UnionStep step{{}, std::move(columns)};
  for (size_t i = 0; i < inputs.size(); ++i) {
    Append(step.columns[i], {exprs_.Constant(Type::kInt, static_cast<Int>(i)), Packed(inputs[i]->order)});
    inputs[i] = Project(inputs[i], step.columns[i]);
  }
  for (size_t column = 0; column < step.columns[0].size(); ++column) {
    Exprs values;
    for (const Exprs& branch : step.columns) values.push_back(branch[column]);
    step.results.push_back(exprs_.CopyOf(values, values[0]->name));
  }
  results.assign(step.results.begin(), step.results.end() - 2);
  const SortKeys order = Ascending({step.results.end() - 2, step.results.end()});
  return Add({step, std::move(inputs), order}, step.results, false);
}

}  // namespace muster::sql
