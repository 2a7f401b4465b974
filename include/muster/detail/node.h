// A dataset is a node that knows how to wire itself into a plan. Elements are pushed from step to step as plain calls,
// and become rows only where they must travel.
#pragma once

#include <stdexcept>

#include <muster/detail/codec.h>
#include <muster/detail/plan.h>

namespace muster::detail {

// Where an element stands in its dataset's order: `before`, then the parent's position, then `after`. It is spelt out
// only by the steps that need it.
struct Position {
  void append_to(Bytes& out) const {
    out.append(before);
    if (parent != nullptr) parent->append_to(out);
    out.append(after);
  }

  Lane lane;
  std::string_view before;
  const Position* parent = nullptr;
  std::string_view after = {};
};

template <class Plain>
std::string_view bytes_of(const Plain& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

// A T for each worker of the rank. Copies share them.
template <class T>
class PerLane {
 public:
  explicit PerLane(Plan& plan) {
    auto slots = std::make_shared<std::vector<Slot>>(plan.threads());
    slots_ = slots->data();
    plan.own(std::move(slots));
  }

  T& operator[](Lane lane) const { return slots_[lane.thread].value; }

 private:
  struct alignas(128) Slot {
    T value{};
  };
  Slot* slots_ = nullptr;
};

// Passes a node's elements to each step that reads it.
template <class T>
class Outlet {
 public:
  struct Reader {
    std::function<void(const T&, const Position&)> take;
    Plan::Finish finish;
  };

  void add(Reader reader) { readers_.push_back(std::move(reader)); }

  void push(const T& element, const Position& position) const {
    for (const Reader& reader : readers_) reader.take(element, position);
  }

  Plan::Finish finisher() const {
    return [this](Lane lane) {
      for (const Reader& reader : readers_) reader.finish(lane);
    };
  }

 private:
  std::vector<Reader> readers_;
};

template <class T>
struct Node {
  // However many steps read a node, it is wired once in a plan: that is how results share a scan.
  void read(Plan& plan, typename Outlet<T>::Reader reader) const {
    if (plan.outlet_of(this) == nullptr) {
      const auto outlet = std::make_shared<Outlet<T>>();
      plan.own(outlet);
      plan.outlet_of(this) = outlet.get();
      wire(plan, *outlet);
    }
    static_cast<Outlet<T>*>(plan.outlet_of(this))->add(std::move(reader));
  }

  // Sends the elements to `inlet` as rows. Both functions append to Bytes, given an element and its position.
  template <class WriteKey, class WriteValue>
  void send(Plan& plan, const Inlet& inlet, WriteKey write_key, WriteValue write_value) const {
    const PerLane<Bytes> blocks(plan);
    const auto flush = [blocks, inlet](Lane lane) {
      if (blocks[lane].size() > 0) inlet.take(lane, blocks[lane].view());
      blocks[lane].truncate(0);
    };
    const auto take = [=, full = plan.block_bytes()](const T& element, const Position& position) {
      Bytes& block = blocks[position.lane];
      std::array<std::uint32_t, 2> sizes{};
      block.extend(sizeof sizes);
      const std::size_t key = block.size();
      write_key(block, element, position);
      const std::size_t value = block.size();
      write_value(block, element, position);
      if (block.size() - key > std::size_t{1} << 30) throw std::length_error("an element exceeds 1 GiB, the limit");
      sizes = {static_cast<std::uint32_t>(value - key), static_cast<std::uint32_t>(block.size() - value)};
      std::memcpy(block.data() + key - sizeof sizes, sizes.data(), sizeof sizes);
      if (block.size() >= full) flush(position.lane);
    };
    plan.on_cut(flush);
    read(plan, {take, [=](Lane lane) {
                  flush(lane);
                  blocks[lane] = {};
                  inlet.finish(lane);
                }});
  }

  // Rows whose keys are the positions.
  void send_in_order(Plan& plan, const Inlet& inlet) const {
    send(
        plan, inlet, [](Bytes& out, const T&, const Position& position) { position.append_to(out); },
        [](Bytes& out, const T& element, const Position&) { detail::encode(out, element); });
  }

  std::function<void(Plan&, const Outlet<T>&)> wire;
};

// Turns rows back into elements, at the positions that their keys give. `parse` fills an element from a key and value.
template <class T, class Parse>
Inlet receive(Plan& plan, const Outlet<T>& out, Parse parse) {
  const auto take_rows = [&out, parse, elements = PerLane<T>(plan)](Lane lane, std::string_view block) {
    for (const char* at = block.data(); at != block.data() + block.size();) {
      const auto [key_size, value_size] = take<std::array<std::uint32_t, 2>>(at);
      parse(at, at + key_size, elements[lane]);
      out.push(elements[lane], {lane, {at, key_size}});
      at += key_size + value_size;
    }
  };
  return {take_rows, out.finisher()};
}

template <class V, class Combine>
Reducer make_reducer(const Combine& combine) {
  const auto combine_bytes = [&combine](Bytes& out, const char* state, const char* value) {
    std::array<V, 2> operands{};
    detail::decode(state, operands[0]);
    detail::decode(value, operands[1]);
    out.truncate(0);
    detail::encode<V>(out, combine(std::move(operands[0]), std::move(operands[1])));
    return out.view();
  };
  Reducer reducer;
  reducer.combine = [=](std::string_view state, std::string_view value) {
    thread_local Bytes combined;
    return combine_bytes(combined, state.data(), value.data());
  };
  if constexpr (Codec<V>::kFixedWidth) {
    reducer.fold_in_place = [=](const Reducer::Fold* folds, std::size_t count) {
      thread_local Bytes scratch;
      Bytes& combined = scratch;
      for (const Reducer::Fold& fold : std::span(folds, count)) {
        const std::string_view bytes = combine_bytes(combined, fold.state, fold.value);
        std::copy_n(bytes.data(), bytes.size(), fold.state);
      }
    };
  }
  return reducer;
}

}  // namespace muster::detail
