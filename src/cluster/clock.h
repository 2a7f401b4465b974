#pragma once

#include "cluster/cluster.h"

namespace muster {

// Collective. What to add to this rank's elapsed_s to get rank 0's. It is off by at most half a message's round trip.
double ClockOffset(Cluster& cluster);

}  // namespace muster
