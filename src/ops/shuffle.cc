#include "ops/shuffle.h"

namespace muster {

void Shuffle::StartParcel(Worker& from, int to) {
  Buffer& parcel = outgoing_[from][to];
  if (!parcel.empty()) exchange_.Send(from, to, std::exchange(parcel, {}));
  parcel.Reserve(parcel_bytes_);
}

Task Shuffle::Flush(Worker& worker) {
  // Each worker starts with another receiver.
  for (int step = 0; step < cluster_.workers(); ++step) {
    const int to = (worker.id() + step) % cluster_.workers();
    Buffer parcel = std::exchange(outgoing_[worker][to], {});
    if (!parcel.empty()) exchange_.Send(worker, to, std::move(parcel));
  }
  co_await Until([&] { return exchange_.Drained(worker); });
}

bool Shuffle::Serve(Worker& worker, FunctionRef<void(std::string_view block)> take) {
  bool served = false;
  while (const std::optional<Exchange::Parcel> parcel = exchange_.Receive(worker.thread())) {
    const PhaseScope phase(worker.recorder(), Phase::kReceive);
    take(parcel->bytes.view());
    exchange_.Acknowledge(*parcel);
    served = true;
  }
  return served;
}

}  // namespace muster
