#include "ops/shuffle.h"

#include <algorithm>

namespace muster {

Shuffle::Shuffle(Cluster& cluster, int per_worker)
    : cluster_(cluster),
      per_worker_(per_worker),
      parcel_bytes_(cluster.threads(), ParcelBytes(per_worker)),
      outgoing_(cluster.threads()),
      exchange_(cluster, cluster.sizing().window_bytes) {}

// Smaller parcels would be too many to keep track of, once they are spilled.
int Shuffle::AffordablePerWorker(const Cluster& cluster, int most_in_all) {
  const uint64_t block_bytes = cluster.sizing().block_bytes;
  const uint64_t affordable = cluster.sizing().open_parcel_bytes / std::min<uint64_t>(block_bytes, 16 << 10);
  return std::max(1, static_cast<int>(std::min<uint64_t>(affordable, most_in_all)) / cluster.workers());
}

size_t Shuffle::ParcelBytes(int per_worker) const {
  const Sizing& sizing = cluster_.sizing();
  return std::min<uint64_t>(sizing.parcel_bytes, sizing.open_parcel_bytes / cluster_.workers() / per_worker);
}

void Shuffle::OpenParcels(Worker& from) {
  outgoing_[from].resize(static_cast<size_t>(cluster_.workers()) * per_worker_);
}

void Shuffle::SendParcel(Worker& from, int partition) {
  Buffer parcel = std::exchange(outgoing_[from][partition], {});
  if (parcel.empty()) return;
  parcel.Put(partition % per_worker_);
  exchange_.Send(from, partition / per_worker_, std::move(parcel));
}

void Shuffle::StartParcel(Worker& from, int partition, size_t row_bytes) {
  SendParcel(from, partition);
  outgoing_[from][partition].Reserve(std::max(parcel_bytes_[from], row_bytes + Exchange::kLabelBytes));
}

Task Shuffle::Flush(Worker& worker) {
  // Each worker starts with another receiver.
  const int partitions = static_cast<int>(outgoing_[worker].size());
  for (int step = 0; step < partitions; ++step) SendParcel(worker, (worker.id() * per_worker_ + step) % partitions);
  outgoing_[worker] = std::vector<Buffer>();
  co_await Until([&] { return exchange_.Drained(worker); });
}

bool Shuffle::Serve(Worker& worker, FunctionRef<void(int own_partition, Buffer block)> take) {
  bool served = false;
  while (std::optional<Exchange::Parcel> parcel = exchange_.Receive(worker.thread())) {
    const PhaseScope phase(worker.recorder(), Phase::kReceive);
    const int partition = parcel->bytes.Pop<int>();
    take(partition, std::move(parcel->bytes));
    exchange_.Acknowledge(*parcel);
    served = true;
  }
  return served;
}

}  // namespace muster
