#include "sql/plan/plan.h"

#include "sql/functions/canonical_json.h"
#include "sql/functions/functions.h"
#include "sql/parse/refusal.h"
#include "sql/plan/codec.h"

namespace muster::sql {
namespace {

// The optimiser's copies count too. A statement within the limit on tables is far from it.
constexpr size_t kMostNodes = 200'000;

template <class T>
void Append(std::vector<T>& to, const std::vector<T>& more) {
  to.insert(to.end(), more.begin(), more.end());
}

// How many of a step's inputs have their columns passed on.
size_t PassingInputs(const Node& node) {
  if (const auto* united = node.As<UnionStep>()) return united->passing;
  if (const auto* join = node.As<JoinStep>()) return join->kind >= JoinStep::Kind::kSemi ? 1 : 2;
  if (const auto* join = node.As<HashJoinStep>()) return join->kind == JoinKind::kSemi ? 1 : 2;
  return node.As<AggregateStep>() != nullptr || node.As<RecursiveStep>() != nullptr ? 0 : node.inputs.size();
}

}  // namespace

Node* Plan::Add(Step step, Nodes inputs, SortKeys order) {
  if (nodes_.size() >= kMostNodes) throw Refusal{"the script needs over 200,000 steps, the limit"};
  const size_t number = nodes_.size();
  Node& node = nodes_.emplace_back(Node{std::move(step), std::move(inputs), std::move(order), number});
  node.results = ColumnsOf(ResultsOf(node.step));
  for (const Expr* result : node.results) node.visible.push_back(producers_.try_emplace(result, &node).first->second);
  for (size_t i = 0; i < PassingInputs(node); ++i) Append(node.visible, node.inputs[i]->visible);
  std::ranges::sort(node.visible);
  node.visible = Nodes(node.visible.begin(), std::unique(node.visible.begin(), node.visible.end()));
  node.free = FreeColumnsOf(node);
  return &node;
}

Exprs Plan::FreeColumnsOf(const Node& node) const {
  const auto* const join = node.As<JoinStep>();
  Exprs read = join != nullptr ? Joined(join->conditions, join->arguments) : Exprs();
  if (const auto* compute = node.As<ComputeStep>())
    read = compute->filter != nullptr ? Exprs{compute->filter} : compute->values;
  read = ColumnsOf(read);
  for (const Node* input : node.inputs)
    std::erase_if(read, [&](const Expr* column) { return Provides(input, column); });
  const bool binds_right = join != nullptr && !join->parameters.empty();
  for (size_t i = 0; i < (binds_right ? 1 : node.inputs.size()); ++i) read = Union(read, node.inputs[i]->free);
  return read;
}

const Node* Plan::ProducerOf(const Expr* column) const {
  const auto producer = producers_.find(column);
  return producer == producers_.end() ? nullptr : producer->second;
}

bool Plan::Provides(const Node* node, const Expr* expr) const {
  return std::ranges::all_of(
      expr->columns, [&](const Expr* column) { return std::ranges::binary_search(node->visible, ProducerOf(column)); });
}

Exprs Plan::PassedOn(const Node* node, size_t input, const Exprs& needs) const {
  Exprs wanted;
  if (input >= PassingInputs(*node)) return wanted;
  for (const Expr* column : needs) {
    // Where both sides of a join have a column, it is taken from the left.
    const bool from_left = input > 0 && node->As<UnionStep>() == nullptr && Provides(node->inputs[0], column);
    if (!InSet(node->results, column) && Provides(node->inputs[input], column) && !from_left) wanted.push_back(column);
  }
  return wanted;
}

Exprs Plan::NeedsOfInput(const Node* node, size_t input, const Exprs& needs) const {
  Exprs wanted = PassedOn(node, input, needs);
  const auto want = [&](const Expr* expr) { return wanted.emplace_back(expr); };
  const auto want_those_for = [&](const Exprs& results, const Exprs& values) {
    for (size_t i = 0; i < results.size(); ++i) {
      if (InSet(needs, results[i])) want(values[i]);
    }
  };
  if (const auto* compute = node->As<ComputeStep>()) {
    want_those_for(compute->results, compute->values);
    if (compute->filter != nullptr) want(compute->filter);
  } else if (const auto* aggregate = node->As<AggregateStep>()) {
    Append(wanted, aggregate->keys);
    for (const AggregateCall& call : aggregate->calls) Append(wanted, call.inputs());
  } else if (const auto* join = node->As<HashJoinStep>()) {
    Append(wanted, input == 0 ? join->left_keys : join->right_keys);
  } else if (const auto* unnest = node->As<UnnestStep>()) {
    want(unnest->list);
  } else if (const auto* window = node->As<WindowStep>()) {
    WindowStep(*window).ChangeInputs(want);
  } else if (const auto* united = node->As<UnionStep>()) {
    want_those_for(united->results, united->columns[input]);
  } else if (const auto* recursive = node->As<RecursiveStep>()) {
    Append(wanted, recursive->columns[input]);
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
  return Add(std::move(step), {}, {{position}});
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

const Node* Plan::Series(uint64_t count) {
  const Expr* const position = exprs_.Column(Type::kInt, "position");
  return Add(SeriesStep{position, count}, {}, count > 1 ? Ascending({position}) : SortKeys());
}

const Expr* Plan::Detached(Expr* column, Source* source, Shape* shape) {
  if (source != nullptr)
    column->origin = Keep({source, shape, nullptr, {}, column->type == Type::kJson ? column : nullptr});
  return column;
}

const Expr* Plan::ResultFor(const Expr* value, bool inputs_stay) {
  Expr* const column = exprs_.CopyOf({value}, Describe(value));
  if (!inputs_stay && value->origin != nullptr) return Detached(column, value->origin->source, value->origin->shape);
  column->origin = value->origin;
  return column;
}

const Node* Plan::ProjectInputs(const Node* input, FunctionRef<void(ChangeExpr)> change_inputs) {
  ComputeStep step;
  std::map<const Expr*, const Expr*> results;
  change_inputs([&](const Expr* value) {
    const bool is_own = Provides(input, value);
    if (value->is_column() && is_own) return value;
    const Expr*& result = results[value];
    if (result == nullptr) {
      step.values.push_back(value);
      result = step.results.emplace_back(ResultFor(value, is_own));
    }
    return result;
  });
  return step.results.empty() ? input : Add(std::move(step), {input}, input->order);
}

const Node* Plan::Project(const Node* input, Exprs& values, bool ignores_errors) {
  const Node* const node =
      ProjectInputs(input, [&](auto to_column) { std::ranges::transform(values, values.begin(), to_column); });
  if (node != input) std::get<ComputeStep>(nodes_.back().step).ignores_errors = ignores_errors;
  return node;
}

const Node* Plan::Copy(const Node* input, Exprs& values) {
  ComputeStep step{.values = values};
  for (const Expr*& value : values) value = step.results.emplace_back(Detached(value));
  return Add(std::move(step), {input}, input->order);
}

const Node* Plan::Filter(const Node* input, const Exprs& conditions) {
  const Expr* const all = exprs_.AllOf(conditions);
  return all == exprs_.Bool(true) ? input : Add(ComputeStep{.filter = all}, {input}, input->order);
}

const Node* Plan::Sort(const Node* input, SortKeys keys) {
  input = ProjectInputs(input, [&](auto to_column) {
    for (SortKey& key : keys) key.expr = to_column(key.expr);
  });
  return Add(ComputeStep{}, {input}, Followed(std::move(keys), input->order));
}

const Node* Plan::Limit(const Node* input, uint64_t offset, uint64_t count) {
  return Add(LimitStep{offset, offset + std::min(count, UINT64_MAX - offset)}, {input}, input->order);
}

const Node* Plan::Aggregate(const Node* input, Exprs& keys, std::vector<AggregateCall> calls, bool as_spelt) {
  using enum AggregateCall::Kind;
  AggregateStep step{keys, {}, std::move(calls)};
  // A group shows such a key as its first row spells it.
  std::vector<bool> respelt;
  for (size_t i = 0; i < keys.size(); ++i) {
    if (!as_spelt) step.keys[i] = Canonical(keys[i]);
    respelt.push_back(step.keys[i] != keys[i]);
    if (!respelt[i]) continue;
    step.calls.push_back({.kind = kFirst, .arg = keys[i], .guard = keys[i]});
    step.calls.back().result = keys[i] = Detached(keys[i]);
  }
  input = ProjectInputs(input, [&](auto to_column) {
    std::ranges::transform(step.keys, step.keys.begin(), to_column);
    for (AggregateCall& call : step.calls) call.ChangeInputs(to_column);
  });
  for (size_t i = 0; i < keys.size(); ++i) {
    step.key_results.push_back(Detached(respelt[i] ? step.keys[i] : keys[i]));
    if (!respelt[i]) keys[i] = step.key_results.back();
  }
  for (AggregateCall& call : step.calls) {
    const bool has_ties = call.kind == kFirst || call.kind == kMode ||
                          ((call.kind == kStringAgg || call.kind == kList) && !call.distinct);
    if (has_ties) call.order = Followed(call.order, call.ties_go_to_last ? Reversed(input->order) : input->order);
  }
  return Add(std::move(step), {input}, Ascending(keys));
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

const Expr* Plan::Same(const Expr* a, const Expr* b) {
  return exprs_.Make(Expr::Kind::kLenientCall, Type::kBool, std::string(kSame), {a, b}, SamenessKernel(a->type));
}

const Node* Plan::Join(const Node* left, const Node* right, JoinStep step) {
  if (step.parameters.empty()) step.parameters = step.arguments = right->free;
  const bool is_correlated = step.parameters != step.arguments ||
                             std::ranges::any_of(step.parameters, [&](const Expr* one) { return Provides(left, one); });
  if (!is_correlated) step.parameters = step.arguments = {};
  step.conditions = Conjuncts(exprs_.AllOf(step.conditions));
  std::erase(step.conditions, exprs_.Bool(true));
  SortKeys order = step.kind >= JoinStep::Kind::kSemi ? left->order : Followed(left->order, right->order);
  return Add(std::move(step), {left, right}, std::move(order));
}

const Node* Plan::Unnest(const Node* input, UnnestStep step) {
  input = ProjectInputs(input, [&](auto to_column) { step.list = to_column(step.list); });
  return Add(step, {input}, Followed(input->order, {{step.ordinal}}));
}

const Node* Plan::Window(const Node* input, WindowStep step) {
  input = ProjectInputs(input, [&](auto to_column) { step.ChangeInputs(to_column); });
  step.order = Followed(std::move(step.order), input->order);
  step.peers = std::min(step.peers, step.order.size());
  for (AggregateCall& call : step.aggregates) {
    if (call.kind == AggregateCall::Kind::kFirst)
      call.order = Followed(call.order, call.ties_go_to_last ? Reversed(step.order) : step.order);
  }
  if (step.backwards) step.order = Reversed(step.order);
  return Add(std::move(step), {input}, input->order);
}

const Node* Plan::NumberRows(const Node* input, Exprs partition, SortKeys order, const Expr*& number) {
  number = exprs_.Column(Type::kInt, "row_number");
  const size_t peers = order.size();
  return Window(input, {.partition = std::move(partition),
                        .order = std::move(order),
                        .peers = peers,
                        .rankings = {{WindowStep::Ranking::kRowNumber, number}}});
}

const Node* Plan::UnionAll(Nodes inputs, std::vector<Exprs> columns, Exprs& results, size_t passing) {
  UnionStep step{{}, std::move(columns), passing};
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
  SortKeys order = Ascending({step.results.end() - 2, step.results.end()});
  return Add(std::move(step), std::move(inputs), std::move(order));
}

}  // namespace muster::sql
