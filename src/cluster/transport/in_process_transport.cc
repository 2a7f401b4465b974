#include "cluster/transport/mailbox.h"
#include "cluster/transport/transport.h"

namespace muster {
namespace {

using Mailboxes = std::vector<Mailbox<Frame>>;

class InProcessTransport final : public Transport {
 public:
  InProcessTransport(std::shared_ptr<Mailboxes> mailboxes, int rank) : mailboxes_(std::move(mailboxes)), rank_(rank) {}

  int rank() const override { return rank_; }
  int ranks() const override { return static_cast<int>(mailboxes_->size()); }
  void Send(int to, Buffer frame) override { (*mailboxes_)[to].Push({rank_, std::move(frame)}); }
  std::optional<Frame> Poll() override { return (*mailboxes_)[rank_].Take(); }
  void Close() override {}

 private:
  std::shared_ptr<Mailboxes> mailboxes_;
  int rank_;
};

}  // namespace

std::vector<std::unique_ptr<Transport>> MakeInProcessTransports(int ranks) {
  const auto mailboxes = std::make_shared<Mailboxes>(ranks);
  std::vector<std::unique_ptr<Transport>> transports(ranks);
  for (int rank = 0; rank < ranks; ++rank) transports[rank] = std::make_unique<InProcessTransport>(mailboxes, rank);
  return transports;
}

}  // namespace muster
