#include "planning/child.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>

#include <csignal>

#include "storage/descriptor.h"

namespace muster::planning {
namespace {

struct Pipe {
  Pipe() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw SystemError("cannot make", "a pipe");
    reading = Descriptor(ends[0]);
    writing = Descriptor(ends[1]);
  }

  Descriptor reading;
  Descriptor writing;
};

pid_t Spawn(const std::vector<std::string>& words, const Pipe& output, const Pipe& errors) {
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (const std::string& word : words) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, output.writing.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors.writing.get(), STDERR_FILENO);
  pid_t child = 0;
  const int failure = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  errno = failure;
  if (failure != 0) throw SystemError("cannot run", words[0]);
  return child;
}

}  // namespace

Exit RunChild(Worker& worker, const std::vector<std::string>& words, FunctionRef<void(std::string_view)> take_output) {
  constexpr size_t kErrorsKept = 4096;
  std::array<Pipe, 2> pipes;
  Exit exit;
  const auto start = Recorder::Clock::now();
  const pid_t child = Spawn(words, pipes[0], pipes[1]);
  for (Pipe& pipe : pipes) pipe.writing = Descriptor();
  int status = 0;
  try {
    std::array<pollfd, 2> open = {{{pipes[0].reading.get(), POLLIN, 0}, {pipes[1].reading.get(), POLLIN, 0}}};
    for (std::string bytes(size_t{1} << 16, '\0'); open[0].fd >= 0 || open[1].fd >= 0; worker.Checkpoint()) {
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
  } catch (...) {
    kill(child, SIGTERM);
    for (Pipe& pipe : pipes) pipe.reading = Descriptor();
    waitpid(child, &status, 0);
    throw;
  }
  waitpid(child, &status, 0);
  exit.seconds = std::chrono::duration<double>(Recorder::Clock::now() - start).count();
  exit.code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  return exit;
}

}  // namespace muster::planning
