#include "job/input_drain.h"

#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include <fmt/core.h>

#include "base/units.h"
#include "cluster/collectives.h"

namespace muster {

InputDrain::InputDrain(Cluster& cluster) {
  struct stat status{};
  const bool is_stream = fstat(STDIN_FILENO, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
  // Ranks that inherited one pipe would take rank 0's bytes from it.
  const std::string mine = fmt::format("{} {} {}", cluster.machine().boot, status.st_dev, status.st_ino);
  has_own_copy_ = Broadcast(cluster.network(), cluster.worker(0), mine) != mine && is_stream;
}

void InputDrain::Start() {
  if (!has_own_copy_ || thread_.joinable()) return;
  thread_ = std::jthread([](const std::stop_token& stop) {
    constexpr int kPatienceMs = 20;
    for (std::string discarded(64 * kKiB, '\0'); !stop.stop_requested();) {
      pollfd readable{.fd = STDIN_FILENO, .events = POLLIN};
      if (poll(&readable, 1, kPatienceMs) <= 0) continue;
      const ssize_t count = read(STDIN_FILENO, discarded.data(), discarded.size());
      if (count == 0 || (count < 0 && errno != EINTR && errno != EAGAIN)) return;
    }
  });
}

}  // namespace muster
