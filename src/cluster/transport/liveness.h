#pragma once

#include <atomic>
#include <optional>
#include <vector>

namespace muster {

// Tells when another rank has stopped answering, which MPI would wait out for ever.
//
// A rank questions those it has written to, and rank 0 and the others question each other all the time. The network
// thread answers, so a busy rank is not mistaken for a dead one. Silence is counted in beats of this process rather
// than by the clock, so a job that is suspended as a whole carries on when it is resumed.
class Liveness {
 public:
  static constexpr int kBeatsOfPatience = 10;

  struct Verdict {
    std::vector<int> to_question;
    std::optional<int> lost;  // Has let kBeatsOfPatience beats pass without a word.
    bool alone = false;       // All of several others are silent, so the fault is probably here.
  };

  Liveness(int rank, int ranks) : rank_(rank), peers_(ranks) {}

  // From any thread.
  void HeardFrom(int peer) { peers_[peer].heard.store(true, std::memory_order_relaxed); }
  void WroteTo(int peer) { peers_[peer].written.store(true, std::memory_order_relaxed); }

  // From one thread, at a steady pace.
  Verdict Beat();

 private:
  struct Peer {
    std::atomic<bool> heard = false;  // Both since the last beat.
    std::atomic<bool> written = false;
    bool questioned = false;
    int silent_beats = 0;
  };

  const int rank_;
  std::vector<Peer> peers_;
};

}  // namespace muster
