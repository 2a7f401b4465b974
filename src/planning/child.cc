#include "planning/child.h"

#include <poll.h>

#include "storage/child_process.h"

namespace muster::planning {

Exit RunChild(Worker& worker, const std::vector<std::string>& words, FunctionRef<void(std::string_view)> take_output) {
  constexpr size_t kErrorsKept = 4096;
  Exit exit;
  const auto start = Recorder::Clock::now();
  ChildProcess child(words, {.pipe_errors = true});
  std::array<pollfd, 2> open = {{{child.output().get(), POLLIN, 0}, {child.errors().get(), POLLIN, 0}}};
  for (std::string bytes(size_t{1} << 16, '\0'); open[0].fd >= 0 || open[1].fd >= 0; worker.Poll()) {
    if (poll(open.data(), open.size(), 100) <= 0) continue;
    for (pollfd& one : open) {
      if (one.revents == 0) continue;
      const ssize_t count = read(one.fd, bytes.data(), bytes.size());
      if (count <= 0) {
        one.fd = -1;
      } else if (&one == open.data()) {
        take_output({bytes.data(), static_cast<size_t>(count)});
      } else if (exit.errors.size() < kErrorsKept) {
        exit.errors.append(bytes.data(), count);
      }
    }
  }
  exit.code = child.Wait();
  exit.seconds = std::chrono::duration<double>(Recorder::Clock::now() - start).count();
  return exit;
}

}  // namespace muster::planning
