#include "cluster/clock.h"

#include <cmath>

#include "cluster/collectives.h"
#include "cluster/transport/mailbox.h"

namespace muster {

double ClockOffset(Cluster& cluster) {
  constexpr int kQuestions = 5;
  struct Answer {
    double theirs;
    double arrived;
  };
  Mailbox<Answer> answers;
  Channel channel(cluster.network(), [&](int source, Buffer message) -> int {
    if (cluster.rank() != 0) {
      answers.Push({message.Pop<double>(), cluster.elapsed_s()});
    } else {
      message.Put(cluster.elapsed_s());
      channel.Send(source, std::move(message));
    }
    return 0;
  });

  // The quickest round trip leaves the least doubt about when the answer was given.
  double offset = 0;
  double quickest = HUGE_VAL;
  for (int question = 0; question < kQuestions && cluster.rank() != 0; ++question) {
    const double asked = cluster.elapsed_s();
    channel.Send(0, {});
    cluster.worker(0).WaitUntil([&] { return !answers.empty(); });
    const auto [theirs, arrived] = *answers.Take();
    if (arrived - asked >= quickest) continue;
    quickest = arrived - asked;
    offset = theirs - (asked + arrived) / 2;
  }
  Barrier(cluster.network(), cluster.worker(0));
  return offset;
}

}  // namespace muster
