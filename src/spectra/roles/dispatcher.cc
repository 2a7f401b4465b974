#include "spectra/roles/dispatcher.h"

namespace muster::spectra {

std::optional<int> Dispatcher::Idlest(size_t block_bytes) const {
  // A worker has the block that it is busy with and up to two more. Among equals they take turns.
  const int workers = links_.cluster.workers();
  uint64_t least = 2 * block_bytes;
  std::optional<int> idlest;
  for (int turn = 1; turn <= workers && least > 0; ++turn) {
    const int worker = (last_owner_ + turn) % workers;
    if (const uint64_t bytes = links_.to_workers.InFlight(root_, worker); bytes < least) {
      least = bytes;
      idlest = worker;
    }
  }
  return idlest;
}

void Dispatcher::Deal(Block& block, int owner) {
  Buffer others;
  for (const uint32_t at : block.others)
    others.Append(block.items.view().substr(at, RingHeader(block.items.data() + at).size));
  Send(owner, std::move(block.items), {Order::Kind::kItems, 1, sent_, block.from});
  for (int to = 0; to < links_.cluster.workers() && !others.empty(); ++to) {
    if (to != owner) Send(to, Buffer(others.view()), {Order::Kind::kItems, 0, sent_, block.from});
  }
  ++sent_;
  last_owner_ = owner;
  block.items = std::move(others);
}

void Dispatcher::SendToAll(Order::Kind kind, std::string_view payload) {
  for (int to = 0; to < links_.cluster.workers(); ++to) {
    Send(to, Buffer(payload), {kind, to == 0 || kind == Order::Kind::kSettle ? 1U : 0U, sent_});
  }
  ++sent_;
}

void Dispatcher::Send(int to, Buffer bytes, Order order) {
  bytes.Put(order);
  links_.to_workers.Send(root_, to, std::move(bytes));
}

}  // namespace muster::spectra
