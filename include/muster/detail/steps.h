// The nodes behind Dataset's operations.
#pragma once

#include <muster/detail/node.h>
#include <muster/values.h>

namespace muster::detail {

template <class T>
using NodePtr = std::shared_ptr<const Node<T>>;

template <class T, class Wire>
NodePtr<T> make_node(Wire wire) {
  return std::make_shared<const Node<T>>(Node<T>{std::move(wire)});
}

// `each(element, position, out)` pushes what it makes of an element.
template <class U, class T, class Step>
NodePtr<U> step(const NodePtr<T>& input, Step each) {
  return make_node<U>([input, each = std::move(each)](Plan& plan, const Outlet<U>& out) {
    input->read(plan,
                {[&](const T& element, const Position& position) { each(element, position, out); }, out.finisher()});
  });
}

template <class T>
NodePtr<T> concat(const NodePtr<T>& first, const NodePtr<T>& second) {
  return make_node<T>([first, second](Plan& plan, const Outlet<T>& out) {
    const auto finish = [finished = PerLane<int>(plan), finish_out = out.finisher()](Lane lane) {
      if (++finished[lane] == 2) finish_out(lane);
    };
    const auto read = [&](const Node<T>& input, std::string_view mark) {
      const auto take_element = [&out, mark](const T& element, const Position& position) {
        out.push(element, {position.lane, mark, &position});
      };
      input.read(plan, {take_element, finish});
    };
    read(*first, "1");
    read(*second, "2");
  });
}

template <class T>
NodePtr<T> replay(const std::shared_ptr<Kept>& kept) {
  return make_node<T>([kept](Plan& plan, const Outlet<T>& out) {
    plan.replay(*kept,
                receive(plan, out, [](const char*, const char* value, T& element) { detail::decode(value, element); }));
  });
}

template <class T>
void send_lines(Plan& plan, const Node<T>& node, const std::string& path) {
  node.send(
      plan, plan.write(path), [](Bytes& row, const T&, const Position& position) { position.append_to(row); },
      [](Bytes& row, const T& line, const Position&) {
        row.append(line);
        row.put('\n');
      });
}

template <class K, class V, class Combine>
NodePtr<std::pair<K, V>> reduce_by_key(const NodePtr<std::pair<K, V>>& input, Combine combine) {
  using Pair = std::pair<K, V>;
  return make_node<Pair>([input, combine = std::move(combine)](Plan& plan, const Outlet<Pair>& out) {
    const Inlet reduced = receive(plan, out, [](const char* key, const char* value, Pair& pair) {
      detail::decode(key, pair.first);
      detail::decode(value, pair.second);
    });
    input->send(
        plan, plan.aggregate(make_reducer<V>(combine), reduced),
        [](Bytes& row, const Pair& pair, const Position&) { detail::encode(row, pair.first); },
        [](Bytes& row, const Pair& pair, const Position&) { detail::encode(row, pair.second); });
  });
}

template <class T>
constexpr bool is_optional = false;
template <class T>
constexpr bool is_optional<std::optional<T>> = true;

template <class T>
std::string text_of(const T& value) {
  if constexpr (std::is_arithmetic_v<T>) {
    return std::to_string(value);
  } else if constexpr (std::is_enum_v<T>) {
    return detail::text_of(static_cast<std::underlying_type_t<T>>(value));
  } else if constexpr (std::is_same_v<T, std::string>) {
    return '"' + value + '"';
  } else if constexpr (is_optional<T>) {
    return value ? detail::text_of(*value) : "null";
  } else {
    std::string text;
    const auto add = [&](const auto&... parts) {
      ((text += (text.empty() ? "" : ", ") + detail::text_of(parts)), ...);
    };
    if constexpr (requires { std::tuple_size<T>::value; }) {
      std::apply(add, value);
    } else if constexpr (std::is_aggregate_v<T>) {
      std::apply(add, tie_fields(value));
    } else if constexpr (requires { typename T::value_type; }) {
      for (const typename T::value_type& item : value) add(item);
    }
    return '(' + text + ')';
  }
}

template <class K>
std::string name_of_key(std::string_view key) {
  return detail::text_of(decoded<K>(key));
}

template <class U, class K, class V, class Function>
NodePtr<U> group_by_key(const NodePtr<std::pair<K, V>>& input, Function function) {
  using Pair = std::pair<K, V>;
  return make_node<U>([input, function = std::move(function)](Plan& plan, const Outlet<U>& out) {
    const auto take_group = [&](Lane lane, std::string_view key, const NextValue& next) {
      const K group = decoded<K>(key);
      Values<V> values(next);
      out.push(function(group, values), {lane, key});
    };
    const auto write_key = [](Bytes& row, const Pair& pair, const Position& position) {
      const std::size_t start = row.size();
      detail::encode(row, pair.first);
      const auto group_bytes = static_cast<std::uint32_t>(row.size() - start);
      position.append_to(row);
      row.put(group_bytes);
    };
    input->send(plan, plan.group(take_group, out.finisher(), name_of_key<K>), write_key,
                [](Bytes& row, const Pair& pair, const Position&) { detail::encode(row, pair.second); });
  });
}

template <class K>
bool is_null(const K& /*key*/) {
  return false;
}
template <class K>
bool is_null(const std::optional<K>& key) {
  return !key;
}

// A side of a join travels as its key, or nothing if that is null; then its value, followed by its position.
template <class K, class V>
void send_to_join(Plan& plan, const Node<std::pair<K, V>>& side, const Inlet& inlet) {
  const auto write_key = [](Bytes& row, const std::pair<K, V>& pair, const Position&) {
    if (detail::is_null(pair.first)) return;
    detail::encode(row, pair.first);
    row.put('\0');
  };
  side.send(plan, inlet, write_key, [](Bytes& row, const std::pair<K, V>& pair, const Position& position) {
    detail::encode(row, pair.second);
    position.append_to(row);
  });
}

// Decodes the value, and returns the position.
template <class V>
std::string_view parse_side(std::string_view bytes, V& value) {
  const char* at = bytes.data();
  detail::decode(at, value);
  return bytes.substr(at - bytes.data());
}

// `Joined` is the value of the result: V, a pair of V and W, or a pair of V and an optional W.
template <JoinKind kKind, class Joined, class K, class V, class W>
NodePtr<std::pair<K, Joined>> join(const NodePtr<std::pair<K, V>>& left, const NodePtr<std::pair<K, W>>& right) {
  return make_node<std::pair<K, Joined>>([left, right](Plan& plan, const Outlet<std::pair<K, Joined>>& out) {
    const auto take_match = [&out](Lane lane, std::string_view key, std::string_view ours,
                                   std::optional<std::string_view> theirs) {
      std::pair<K, Joined> joined{key.empty() ? K{} : decoded<K>(key), {}};
      Position position{lane, {}};
      if constexpr (kKind == JoinKind::kSemi) {
        position.before = parse_side(ours, joined.second);
      } else {
        position.before = parse_side(ours, joined.second.first);
        if (theirs) {
          W match{};
          position.after = parse_side(*theirs, match);
          joined.second.second = std::move(match);
        }
      }
      out.push(joined, position);
    };
    const auto [left_inlet, right_inlet] = plan.join(kKind, take_match, out.finisher(), name_of_key<K>);
    send_to_join(plan, *left, left_inlet);
    send_to_join(plan, *right, right_inlet);
  });
}

// Ordering moves nothing: it only puts a key before each element's position. Whatever needs the order sorts by that.
template <class T, class KeyOf>
NodePtr<T> order_by(const NodePtr<T>& input, KeyOf key_of, bool descending) {
  return make_node<T>([input, key_of = std::move(key_of), descending](Plan& plan, const Outlet<T>& out) {
    const auto take_element = [&, keys = PerLane<Bytes>(plan)](const T& element, const Position& position) {
      Bytes& key = keys[position.lane];
      key.truncate(0);
      detail::encode(key, std::invoke(key_of, element));
      for (std::size_t i = 0; descending && i < key.size(); ++i) key.data()[i] ^= '\xFF';
      out.push(element, {position.lane, key.view(), &position});
    };
    input->read(plan, {take_element, out.finisher()});
  });
}

}  // namespace muster::detail
