#include "support/memcached.h"

#include <arpa/inet.h>
#include <spawn.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <filesystem>
#include <thread>

#include "base/error.h"
#include "storage/descriptor.h"
#include "support/files.h"

namespace muster::testing {

Memcached::Memcached(std::vector<std::string> options) {
  // Given port -1, the server picks a free one and names it in this file. -u counts only for root.
  const TempDir dir;
  std::filesystem::permissions(dir.path(), std::filesystem::perms::all);
  options.insert(options.begin(), {"env", "MEMCACHED_PORT_FILENAME=" + dir / "port", "memcached", "-l", "127.0.0.1",
                                   "-p", "-1", "-U", "0", "-t", "1", "-u", "nobody"});
  std::vector<char*> words(options.size() + 1);
  for (size_t i = 0; i < options.size(); ++i) words[i] = options[i].data();
  MUSTER_CHECK(posix_spawnp(&process_, words[0], nullptr, nullptr, words.data(), environ) == 0);
  while (!std::filesystem::exists(dir / "port")) {
    if (waitpid(process_, nullptr, WNOHANG) != 0) throw Error("memcached did not start");
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  const std::string ports = ReadFile(dir / "port");
  port_ = std::stoi(ports.substr(ports.find(':') + 1));
}

void Memcached::Kill() {
  if (process_ == 0) return;
  kill(process_, SIGKILL);
  waitpid(std::exchange(process_, 0), nullptr, 0);
}

std::string Memcached::Ask(const std::string& request) const {
  const Descriptor connection(socket(AF_INET, SOCK_STREAM, 0));
  const sockaddr_in server{.sin_family = AF_INET, .sin_port = htons(port_), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  MUSTER_CHECK(connect(connection.get(), reinterpret_cast<const sockaddr*>(&server), sizeof server) == 0);
  const std::string text = request + "\r\n";
  MUSTER_CHECK(write(connection.get(), text.data(), text.size()) == std::ssize(text));
  std::string reply;
  std::array<char, 4096> piece{};
  while (!reply.ends_with("END\r\n") && !reply.ends_with("STORED\r\n")) {
    const ssize_t got = read(connection.get(), piece.data(), piece.size());
    MUSTER_CHECK(got > 0);
    reply.append(piece.data(), got);
  }
  return reply;
}

uint64_t Memcached::Statistic(const std::string& name) const {
  const std::string reply = Ask("stats");
  return std::stoull(reply.substr(reply.find("STAT " + name + " ") + name.size() + 6));
}

}  // namespace muster::testing
