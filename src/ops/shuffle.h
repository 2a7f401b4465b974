#pragma once

#include "base/hash.h"
#include "cluster/exchange.h"
#include "ops/rows.h"

namespace muster {

// Sends rows to the workers that an operator chooses, gathered into parcels.
class Shuffle {
 public:
  // Collective.
  explicit Shuffle(Cluster& cluster)
      : cluster_(cluster),
        parcel_bytes_(cluster.sizing().parcel_bytes),
        outgoing_(cluster.threads(), cluster.workers()),
        exchange_(cluster, cluster.sizing().window_bytes) {}

  // The worker that all rows with this key go to.
  int OwnerOf(std::string_view key) const {
    return PartOfHash(HashBytes(key) & cluster_.hash_mask(), cluster_.workers());
  }

  void Send(Worker& from, int to, Row row) {
    Buffer& parcel = outgoing_[from][to];
    if (parcel.size() + row.bytes().size() > parcel.capacity()) StartParcel(from, to);
    parcel.Append(row.bytes());
  }

  // Sends what is left. Done once every row of this worker has been taken by its receiver.
  Task Flush(Worker& worker);

  // For Stage::Serve: gives `take` each block that has come for this worker.
  bool Serve(Worker& worker, FunctionRef<void(std::string_view block)> take);

 private:
  void StartParcel(Worker& from, int to);

  Cluster& cluster_;
  const size_t parcel_bytes_;
  PerWorker<std::vector<Buffer>> outgoing_;
  Exchange exchange_;
};

}  // namespace muster
