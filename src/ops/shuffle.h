#pragma once

#include "base/hash.h"
#include "cluster/exchange.h"
#include "ops/rows/rows.h"

namespace muster {

// Sends rows to the partitions that an operator chooses, gathered into parcels. Worker w owns the partitions from
// w * per_worker on. Within a rank a parcel is handed over, not copied.
class Shuffle {
 public:
  // Collective.
  explicit Shuffle(Cluster& cluster, int per_worker = 1);

  // As many as a worker can keep parcels open for, and at least one, up to `most_in_all` for the job.
  static int AffordablePerWorker(const Cluster& cluster, int most_in_all);

  int per_worker() const { return per_worker_; }

  // Before its first row: `from` will send to only so many partitions of each worker, so its parcels can be larger.
  void SendsToOnly(Worker& from, int per_worker) { parcel_bytes_[from] = ParcelBytes(per_worker); }

  // The partition that all rows with this key go to. Its owner does not depend on per_worker.
  int PartitionOf(std::string_view key) const {
    return PartOfHash(HashBytes(key) & cluster_.hash_mask(), cluster_.workers() * per_worker_);
  }

  // Padding follows `row`.
  [[gnu::always_inline]] void Send(Worker& from, int partition, Row row) {
    std::vector<Buffer>& parcels = outgoing_[from];
    if (parcels.empty()) [[unlikely]]
      OpenParcels(from);
    Buffer& parcel = parcels[partition];
    const std::string_view bytes = row.bytes();
    if (parcel.size() + bytes.size() + Exchange::kLabelBytes > parcel.capacity())
      StartParcel(from, partition, bytes.size());
    // The processor does not follow so many streams by itself.
    const char* const end = CopyPadded(parcel.Extend(bytes.size()), bytes);
    Prefetch(end + 64);
    Prefetch(end + 127);
  }

  // Sends what is left. Done once every row of this worker has been taken by its receiver.
  Task Flush(Worker& worker);

  // For Stage::Serve: gives `take` each block that has come for this worker, and which of its partitions it is for.
  bool Serve(Worker& worker, FunctionRef<void(int own_partition, Buffer block)> take);

 private:
  size_t ParcelBytes(int per_worker) const;
  void OpenParcels(Worker& from);
  void SendParcel(Worker& from, int partition);
  void StartParcel(Worker& from, int partition, size_t row_bytes);

  Cluster& cluster_;
  const int per_worker_;
  PerWorker<size_t> parcel_bytes_;
  PerWorker<std::vector<Buffer>> outgoing_;
  Exchange exchange_;
};

}  // namespace muster
