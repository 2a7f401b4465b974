#pragma once

#include "cluster/cluster.h"
#include "cluster/ledger.h"
#include "cluster/transport/mailbox.h"

namespace muster {

// Carries the deals of one scan between the workers and the ledger. The ledger answers from the network thread, so
// nobody waits for one of rank 0's workers.
class Dealer {
 public:
  struct Message {
    Deal deal;
    Buffer payload;
  };

  // Collective. Only rank 0's `inputs` and `split_bytes` count.
  Dealer(Cluster& cluster, std::vector<Ledger::Input> inputs, uint64_t split_bytes);

  // Both fill in `deal.worker`.
  void TellLedger(const Worker& from, Deal deal, std::string_view payload = {});
  void Tell(const Worker& from, int to, Deal deal, Buffer payload = {});

  Mailbox<Message>& mailbox(const Worker& worker) { return mailboxes_[worker]; }

  // Null on all ranks but the first. Only for while no deal is under way.
  Ledger* ledger() const { return ledger_.get(); }

 private:
  static constexpr int kLedger = -1;

  void Post(int to, const Deal& deal, Buffer payload);
  int OnMessage(int source, Buffer message);

  Cluster& cluster_;
  std::unique_ptr<Ledger> ledger_;
  PerWorker<Mailbox<Message>> mailboxes_;
  Channel channel_;
};

}  // namespace muster
