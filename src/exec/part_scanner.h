#pragma once

#include "exec/scan.h"

namespace muster {

// One worker's side of a scan with a PartReader. Like Scanner, but with nothing to guess or hold back.
class PartScanner final : public Scan::Reader {
 public:
  PartScanner(const Scan::Plan& plan, Dealer& dealer, Worker& worker)
      : plan_(plan), dealer_(dealer), worker_(worker), reader_(std::get<PartFormat>(plan.readers)(worker)) {}

  void AskIfIdle() override;
  bool CanStep() const override { return !dealer_.mailbox(worker_).empty(); }
  void Step() override;

 private:
  void Open(uint64_t input);
  void Read(Deal split, std::string_view layout);

  const Scan::Plan& plan_;
  Dealer& dealer_;
  Worker& worker_;
  std::unique_ptr<PartReader> reader_;
  bool asked_ = false;
};

}  // namespace muster
