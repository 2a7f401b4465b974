#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace muster::testing {

// A memcached server of the test's own, on a free loopback port.
class Memcached {
 public:
  explicit Memcached(std::vector<std::string> options = {"-m", "512"});
  Memcached(const Memcached&) = delete;
  Memcached& operator=(const Memcached&) = delete;
  ~Memcached() { Kill(); }

  std::string address() const { return "127.0.0.1:" + std::to_string(port_); }
  std::string url() const { return "memcached://" + address(); }
  void Kill();

  // Sends lines of the text protocol, and returns the replies.
  std::string Ask(const std::string& request) const;
  uint64_t Statistic(const std::string& name) const;

 private:
  pid_t process_ = 0;
  int port_ = 0;
};

}  // namespace muster::testing
