#pragma once

#include <concepts>

#include <muster/detail/steps.h>
#include <muster/later.h>

namespace muster {

namespace detail {
template <class T>
concept Pair = std::same_as<T, std::pair<typename T::first_type, typename T::second_type>>;

template <class Function, class... Arguments>
using Result = std::remove_cvref_t<std::invoke_result_t<const Function&, Arguments...>>;
}  // namespace detail

// A recipe for a sequence of T that is spread over all workers and may be larger than their memory. It is cheap to
// copy, and must not outlive the call of muster::run.
//
// Transformations only describe; nothing is read until an action. Actions are collective: every rank must call the
// same ones in the same order. Each action works the whole recipe out again, from its sources or the last keep().
//
// The functions that you pass are copied, and called on all workers at once: whatever they share must be read-only,
// and what they refer to must live until the last action that needs them. If one throws, the job fails.
//
// Every dataset has an order, which is the same on any number of workers. Keys are ordered member by member.
template <class T>
class Dataset {
 public:
  // Transformations that keep the order. Neighbouring ones run as one loop.

  template <std::invocable<const T&> Function>
  auto map(Function function) const {
    using U = detail::Result<Function, const T&>;
    return step<U>([function = std::move(function)](const T& element, const detail::Position& position, auto& out) {
      out.push(std::invoke(function, element), position);
    });
  }

  template <std::predicate<const T&> Predicate>
  Dataset filter(Predicate keep) const {
    return step<T>([keep = std::move(keep)](const T& element, const detail::Position& position, auto& out) {
      if (std::invoke(keep, element)) out.push(element, position);
    });
  }

  // `function(element, emit)` calls `emit(u)` for each U that it makes. Declare the second parameter `auto emit`.
  template <class U, class Function>
  Dataset<U> flat_map(Function function) const {
    return step<U>([function = std::move(function)](const T& element, const detail::Position& position, auto& out) {
      std::uint64_t count = 0;
      function(element, [&](const U& made) {
        const std::uint64_t index = detail::big_endian(count++);
        out.push(made, {position.lane, {}, &position, detail::bytes_of(index)});
      });
    });
  }

  // This dataset's elements, then the other's.
  Dataset concat(const Dataset& other) const { return with<T>(detail::concat(node_, other.node_), other.depth_); }

  // Transformations that order by key. Equal keys keep their order.

  template <std::invocable<const T&> KeyOf = std::identity>
  Dataset sort(KeyOf key_of = {}) const {
    return with<T>(detail::order_by(node_, std::move(key_of), false));
  }

  template <std::invocable<const T&> KeyOf = std::identity>
  Dataset sort_descending(KeyOf key_of = {}) const {
    return with<T>(detail::order_by(node_, std::move(key_of), true));
  }

  Dataset distinct() const {
    return map([](const T& element) { return std::pair(element, std::tuple()); })
        .reduce_by_key([](std::tuple<> nothing, std::tuple<>) { return nothing; })
        .map([](const auto& pair) { return pair.first; });
  }

  // For pairs of key and value: one pair for each key. `combine(a, b)` makes one value of two, in any order and
  // grouping, so it must be associative and commutative. For sums of doubles use ExactSum.
  template <class Combine>
  Dataset reduce_by_key(Combine combine) const
    requires detail::Pair<T>
  {
    return with<T>(detail::reduce_by_key(node_, std::move(combine)));
  }

  // For pairs of key and value: what `function(key, values)` returns for each key. `values` is a Values<V>&.
  template <class Function>
  auto group_by_key(Function function) const
    requires detail::Pair<T>
  {
    using U = detail::Result<Function, const typename T::first_type&, Values<typename T::second_type>&>;
    return with<U>(detail::group_by_key<U>(node_, std::move(function)));
  }

  // Joins of pairs with equal keys, in this dataset's order and then the other's. Put the smaller on the right. A key
  // that is an empty std::optional matches nothing.

  // (key, (value, other value)) for each match.
  template <class K, class W>
  auto join(const Dataset<std::pair<K, W>>& other) const
    requires detail::Pair<T> && std::same_as<K, typename T::first_type>
  {
    return join_as<detail::JoinKind::kInner, std::pair<typename T::second_type, W>>(other);
  }

  // The same with an optional other value, which is empty for a pair that has no match.
  template <class K, class W>
  auto left_join(const Dataset<std::pair<K, W>>& other) const
    requires detail::Pair<T> && std::same_as<K, typename T::first_type>
  {
    return join_as<detail::JoinKind::kLeft, std::pair<typename T::second_type, std::optional<W>>>(other);
  }

  // The pairs that have a match, each once.
  template <class K, class W>
  Dataset semi_join(const Dataset<std::pair<K, W>>& other) const
    requires detail::Pair<T> && std::same_as<K, typename T::first_type>
  {
    return join_as<detail::JoinKind::kSemi, typename T::second_type>(other);
  }

  // Actions. Results are returned on every rank, except by gather.

  std::uint64_t count() const { return count(later).take(); }
  Later<std::uint64_t> count(LaterTag /*later*/) const {
    return map([](const T&) { return std::uint64_t{1}; }).reduce(later, 0, std::plus());
  }

  // Combines `initial` and all elements, as reduce_by_key does.
  template <class Combine>
  T reduce(const T& initial, Combine combine) const {
    return reduce(later, initial, std::move(combine)).take();
  }
  template <class Combine>
  Later<T> reduce(LaterTag /*later*/, const T& initial, Combine combine) const {
    const auto one = map([](const T& element) { return std::pair(std::tuple(), element); }).reduce_by_key(combine);
    return one.template fetch<T>("reduce", kAll, true, [=](auto all) -> T {
      return all.empty() ? initial : combine(T(initial), std::move(all.front().second));
    });
  }

  // All elements, in order. The job fails if they need more than an eighth of the budget.
  std::vector<T> collect() const { return collect(later).take(); }
  Later<std::vector<T>> collect(LaterTag /*later*/) const {
    return fetch<std::vector<T>>("collect", kAll, true, kAsIs);
  }

  // collect on rank 0; empty on the others.
  std::vector<T> gather() const { return fetch<std::vector<T>>("gather", kAll, false, kAsIs).take(); }

  // The k elements with the largest keys, largest first. Of equal ones, the earlier win.
  template <std::invocable<const T&> KeyOf = std::identity>
  std::vector<T> top_k(std::uint64_t k, KeyOf key_of = {}) const {
    return top_k(later, k, std::move(key_of)).take();
  }
  template <std::invocable<const T&> KeyOf = std::identity>
  Later<std::vector<T>> top_k(LaterTag /*later*/, std::uint64_t k, KeyOf key_of = {}) const {
    return with<T>(detail::order_by(node_, std::move(key_of), true))
        .template fetch<std::vector<T>>("top_k", k, true, kAsIs);
  }

  // For text: a line for each element, in order. "-" is standard output. If `path` ends in a slash, each rank writes
  // its own numbered part of that folder. Files appear whole or not at all.
  void write(const std::string& path) const
    requires std::convertible_to<const T&, std::string_view>
  {
    write(later, path);
    session_->run_actions();
  }
  void write(LaterTag /*later*/, const std::string& path) const
    requires std::convertible_to<const T&, std::string_view>
  {
    session_->add_action("write", [node = node_, path](detail::Plan& plan) { detail::send_lines(plan, *node, path); });
  }

  // Works the elements out now, and keeps them, in memory or spilled, for as long as the result or anything made from
  // it lives. Use it on what several actions read, and in each round of an iteration.
  Dataset keep() const {
    const auto kept = std::make_shared<std::shared_ptr<detail::Kept>>();
    session_->add_action("keep",
                         [node = node_, kept](detail::Plan& plan) { node->send_in_order(plan, plan.keep(*kept)); });
    session_->run_actions();
    return {*session_, detail::replay<T>(*kept)};
  }

 private:
  friend class Context;
  template <class>
  friend class Dataset;

  static constexpr std::uint64_t kAll = UINT64_MAX;
  static constexpr std::size_t kMostSteps = 2000;  // Each is a call on the stack.
  static constexpr auto kAsIs = [](auto all) { return all; };

  Dataset(detail::Session& session, detail::NodePtr<T> node, std::size_t depth = 0)
      : session_(&session), node_(std::move(node)), depth_(depth) {
    if (depth > kMostSteps) throw std::length_error("a dataset may be 2,000 steps deep; keep() it on the way");
  }

  template <class U>
  Dataset<U> with(detail::NodePtr<U> node, std::size_t other_depth = 0) const {
    return {*session_, std::move(node), std::max(depth_, other_depth) + 1};
  }

  template <class U, class Step>
  Dataset<U> step(Step each) const {
    return with<U>(detail::step<U>(node_, std::move(each)));
  }

  template <detail::JoinKind kKind, class Joined, class Other>
  auto join_as(const Other& other) const {
    return with(detail::join<kKind, Joined>(node_, other.node_), other.depth_);
  }

  // The first `limit` elements, as `finish` makes them into a result.
  template <class R, class Finish>
  Later<R> fetch(std::string_view name, std::uint64_t limit, bool everywhere, const Finish& finish) const {
    Later<R> result(*session_);
    const auto done = [finish, target = result.result_](std::uint64_t count, std::string_view values) {
      std::vector<T> all;
      all.reserve(count);
      for (const char* at = values.data(); count > 0; --count) {
        T element{};
        detail::decode(at, element);
        all.push_back(std::move(element));
      }
      target->emplace(finish(std::move(all)));
    };
    session_->add_action(name, [=, node = node_](detail::Plan& plan) {
      node->send_in_order(plan, plan.gather(limit, sizeof(T), everywhere, done));
    });
    return result;
  }

  detail::Session* session_;
  detail::NodePtr<T> node_;
  std::size_t depth_;
};

}  // namespace muster
