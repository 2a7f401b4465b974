// How the root, the workers and the sink talk.
#pragma once

#include "cluster/exchange.h"
#include "spectra/analysis/analyser.h"
#include "spectra/roles/sink_line.h"

namespace muster::spectra {

// The last bytes of every parcel. The root numbers what it sends, and one worker, the owner, reports on each number to
// the sink, which takes the reports in that order.
struct Order {
  enum class Kind : uint32_t {
    kItems,        // The owner gets all of a block, and the others the items in it that are not events.
    kDefinitions,  // To all.
    kFlush,        // To all: send the counts, unless that has been taking too much of the time.
    kSettle,       // To all: send the counts. Every worker reports on it.
    kSourceEnded,  // To all.
    kEnd,          // To all.
    kCounts,       // From a worker, with no number.
  };

  static Order Of(const Buffer& parcel) { return Load<Order>(parcel.data() + parcel.size() - sizeof(Order)); }
  static std::string_view PayloadOf(const Buffer& parcel) {
    return parcel.view().substr(0, parcel.size() - sizeof(Order));
  }

  Kind kind = Kind::kEnd;
  uint32_t owned = 0;
  uint64_t number = 0;
  Provenance from;
};

// Collective to make.
struct Links {
  explicit Links(Cluster& of_cluster)
      : cluster(of_cluster),
        sink_rank(cluster.ranks() >= 3 ? 1 : 0),
        largest_block(std::clamp<uint64_t>(cluster.sizing().worker_bytes / 64, 4 << 10, 512 << 10)),
        tally_limits{cluster.sizing().worker_bytes / 4, cluster.sizing().parcel_bytes},
        to_workers(cluster, 4 * largest_block),
        to_sink(cluster, cluster.sizing().window_bytes),
        sink_line(cluster.network(), sink_rank) {}

  Cluster& cluster;
  const int sink_rank;
  const size_t largest_block;
  const Tally::Limits tally_limits;
  Exchange to_workers;
  Exchange to_sink;
  SinkLine sink_line;
  Mailbox<Buffer> spare_blocks;  // On rank 0. Fresh memory would cost more than reading into it does.
};

}  // namespace muster::spectra
