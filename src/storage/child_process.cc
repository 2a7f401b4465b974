#include "storage/child_process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <array>
#include <csignal>

#include "base/error.h"

namespace muster {
namespace {

// Returns the end for writing.
Descriptor OpenPipe(Descriptor& reading) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw SystemError("cannot make", "a pipe");
  reading = Descriptor(ends[0]);
  return Descriptor(ends[1]);
}

}  // namespace

ChildProcess::ChildProcess(const std::vector<std::string>& words, Options options) : own_group_(options.own_group) {
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (const std::string& word : words) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  const Descriptor output = OpenPipe(output_);
  const Descriptor errors = options.pipe_errors ? OpenPipe(errors_) : Descriptor();

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, output.get(), STDOUT_FILENO);
  if (errors.valid()) posix_spawn_file_actions_adddup2(&actions, errors.get(), STDERR_FILENO);
  // Jobs ignore SIGPIPE, which a child would inherit.
  sigset_t restored;
  sigemptyset(&restored);
  sigaddset(&restored, SIGPIPE);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &restored);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | (own_group_ ? POSIX_SPAWN_SETPGROUP : 0));
  const int failure = posix_spawnp(&pid_, arguments[0], &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  errno = failure;
  if (failure != 0) throw SystemError("cannot run", words[0]);
}

ChildProcess::~ChildProcess() {
  if (pid_ == 0) return;
  kill(own_group_ ? -pid_ : pid_, SIGTERM);
  kill(own_group_ ? -pid_ : pid_, SIGCONT);  // It may have been stopped for reading the terminal.
  output_ = Descriptor();
  errors_ = Descriptor();
  Wait();
}

int ChildProcess::Wait() {
  int status = 0;
  waitpid(std::exchange(pid_, 0), &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

}  // namespace muster
