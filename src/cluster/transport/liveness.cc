#include "cluster/transport/liveness.h"

namespace muster {

Liveness::Verdict Liveness::Beat() {
  Verdict verdict{.alone = peers_.size() > 2};
  for (int rank = 0; rank < std::ssize(peers_); ++rank) {
    if (rank == rank_) continue;
    Peer& peer = peers_[rank];
    const bool written = peer.written.exchange(false);
    const bool heard = peer.heard.exchange(false);
    if (peer.questioned && !heard) {
      if (++peer.silent_beats >= kBeatsOfPatience && !verdict.lost) verdict.lost = rank;
      continue;
    }
    verdict.alone = false;
    peer.silent_beats = 0;
    peer.questioned = written || rank == 0 || rank_ == 0;
    if (peer.questioned) verdict.to_question.push_back(rank);
  }
  return verdict;
}

}  // namespace muster
