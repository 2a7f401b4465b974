#include "cluster/dealer.h"

namespace muster {

Dealer::Dealer(Cluster& cluster, std::vector<Ledger::Input> inputs, uint64_t split_bytes)
    : cluster_(cluster),
      ledger_(cluster.rank() != 0 ? nullptr
                                  : std::make_unique<Ledger>(std::move(inputs), split_bytes, *cluster.progress(),
                                                             [this](int to, const Deal& deal, std::string_view bytes) {
                                                               Post(to, deal, Buffer(bytes));
                                                             })),
      mailboxes_(cluster.threads()),
      channel_(cluster.network(),
               [this](int source, Buffer message) { return OnMessage(source, std::move(message)); }) {}

void Dealer::TellLedger(const Worker& from, Deal deal, std::string_view payload) {
  Tell(from, kLedger, deal, Buffer(payload));
}

void Dealer::Tell(const Worker& from, int to, Deal deal, Buffer payload) {
  deal.worker = from.id();
  Post(to, deal, std::move(payload));
}

void Dealer::Post(int to, const Deal& deal, Buffer payload) {
  payload.Put(deal);
  payload.Put(to);
  channel_.Send(to == kLedger ? 0 : cluster_.RankOf(to), std::move(payload));
}

int Dealer::OnMessage(int source, Buffer message) {
  const int to = message.Pop<int>();
  const auto deal = message.Pop<Deal>();
  if (to == kLedger) {
    ledger_->Handle(source, deal, message.view());
    return Network::kNoThread;
  }
  const int thread = cluster_.ThreadOf(to);
  mailboxes_.at(thread).Push({deal, std::move(message)});
  return thread;
}

}  // namespace muster
