#include "sql/run/schedule.h"

#include <climits>
#include <ranges>

namespace muster::sql {
namespace {

template <class Step>
bool Is(const Node* node) {
  return std::holds_alternative<Step>(node->step);
}

// Each step calls the next, and most have a chunk's worth of working space on the stack. In KiB.
constexpr int kMostStack = 2048;
int StackOf(const Node* node) { return Is<ComputeStep>(node) || Is<UnionStep>(node) ? 1 : 32; }

}  // namespace

Schedule::Schedule(const Plan& plan, const std::vector<std::pair<const Node*, Exprs>>& results,
                   const StoredNodes& stored)
    : stored_(stored) {
  for (const auto& [node, needs] : results) {
    nodes_.push_back(node);
    entries_[node].needs = Union(entries_[node].needs, needs);
    entries_[node].is_result = true;
  }
  nodes_ = NodesBelow(nodes_, [&](const Node* node) { return stored.contains(node); });
  std::ranges::reverse(nodes_);
  for (const Node* node : nodes_) {
    const Entry& entry = entries_[node];
    for (size_t i = 0; i < CountInputs(node); ++i) {
      Entry& input = entries_[node->inputs[i]];
      input.needs = Union(input.needs, plan.NeedsOfInput(node, i, entry.needs));
      input.uses.push_back({node, i});
      input.round = std::max(input.round, entry.round + LeadOf(node, i));
      if (LeadOf(node, i) == 0) input.stack = std::max(input.stack, entry.stack + StackOf(node));
    }
    first_round_ = std::max(first_round_, entry.round);
  }
  MoveRoundsForward();
}

int Schedule::LeadOf(const Node* node, size_t input) const {
  return Is<LimitStep>(node) || (Is<HashJoinStep>(node) && input == 1) || entries_.at(node).stack > kMostStack ? 1 : 0;
}

void Schedule::MoveRoundsForward() {
  std::map<const Source*, int> source_rounds;
  for (const auto& [node, entry] : entries_) {
    if (const auto* scan = std::get_if<ScanStep>(&node->step); scan != nullptr && !stored_.contains(node))
      source_rounds[scan->source] = std::max(source_rounds[scan->source], entry.round);
  }
  for (const Node* node : std::views::reverse(nodes_)) {
    Entry& entry = entries_[node];
    if (const auto* scan = std::get_if<ScanStep>(&node->step); scan != nullptr && !stored_.contains(node)) {
      if (scan->source->typing() != TableSource::Typing::kDeclared) entry.round = source_rounds[scan->source];
      entry.has_records = true;
    } else if (CountInputs(node) > 0) {
      entry.round = INT_MAX;
      for (size_t i = 0; i < CountInputs(node); ++i)
        entry.round = std::min(entry.round, entries_[node->inputs[i]].round - LeadOf(node, i));
      entry.has_records = (Is<ComputeStep>(node) || Is<UnnestStep>(node)) && entries_[node->inputs[0]].has_records;
    }
  }
}

size_t Schedule::CountOperators(int round) const {
  size_t count = 0;
  for (const auto& [node, entry] : entries_) {
    if (entry.round != round) continue;
    count += std::ranges::count_if(entry.uses, [&](Use use) { return entries_.at(use.consumer).round != round; });
    count += entry.is_result || Is<HashJoinStep>(node) || Is<WindowStep>(node) ? 1 : 0;
    if (const auto* step = std::get_if<AggregateStep>(&node->step)) {
      count += 1 + std::ranges::count_if(step->calls,
                                         [](const auto& call) { return call.distinct || call.needs_sorting(); });
    }
  }
  return count;
}

std::vector<const Node*> Schedule::ScansOf(const Source& source) const {
  std::vector<const Node*> scans;
  std::ranges::copy_if(nodes_, std::back_inserter(scans), [&](const Node* node) {
    return Is<ScanStep>(node) && !stored_.contains(node) && std::get<ScanStep>(node->step).source == &source;
  });
  return scans;
}

Nodes Schedule::StreamAfter(const Node* node) const {
  Nodes stream;
  while (entries_.at(node).uses.size() == 1 && !entries_.at(node).is_result) {
    const auto [consumer, input] = entries_.at(node).uses[0];
    if (input != 0 || (!Is<ComputeStep>(consumer) && !Is<HashJoinStep>(consumer))) break;
    stream.push_back(node = consumer);
  }
  return stream;
}

uint64_t Schedule::RowsWantedOf(const Node* node) const {
  const SortKeys& order = node->order;
  while (entries_.at(node).uses.size() == 1 && !entries_.at(node).is_result) {
    node = entries_.at(node).uses[0].consumer;
    if (const auto* limit = node->As<LimitStep>(); limit != nullptr && node->order == order) return limit->end;
    const auto* const compute = node->As<ComputeStep>();
    if (compute == nullptr || compute->filter != nullptr || compute->ignores_errors) break;
  }
  return UINT64_MAX;
}

const Node* Schedule::LimitOn(const Source& source) const {
  const std::vector<const Node*> scans = ScansOf(source);
  if (scans.size() != 1) return nullptr;
  for (const Node* node = scans[0]; entries_.at(node).uses.size() == 1;) {
    const auto [consumer, input] = entries_.at(node).uses[0];
    node = consumer;
    if (Is<LimitStep>(node)) return !node->order.empty() && node->order[0] == scans[0]->order[0] ? node : nullptr;
    const auto* join = std::get_if<HashJoinStep>(&node->step);
    if (join != nullptr ? input == 1 && join->kind != JoinKind::kInner
                        : !Is<ComputeStep>(node) && !Is<UnnestStep>(node))
      break;
  }
  return nullptr;
}

}  // namespace muster::sql
