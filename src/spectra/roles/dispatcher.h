#pragma once

#include "spectra/roles/source.h"

namespace muster::spectra {

// The root's end of the stream to the workers. Each worker gets what is meant for it in the order of these calls.
class Dispatcher {
 public:
  Dispatcher(Links& links, Worker& root) : links_(links), root_(root) {}

  // The worker with the least left to do, if it is time for its next block. Thread-safe.
  std::optional<int> Idlest(size_t block_bytes) const;

  // Leaves in the block only the items that are not events.
  void Deal(Block& block, int owner);
  void SendToAll(Order::Kind kind, std::string_view payload = {});

  // The number of the next order.
  uint64_t sent() const { return sent_; }

 private:
  void Send(int to, Buffer bytes, Order order);

  Links& links_;
  Worker& root_;
  uint64_t sent_ = 0;
  int last_owner_ = 0;
};

}  // namespace muster::spectra
