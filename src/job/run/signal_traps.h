#pragma once

#include <csignal>
#include <optional>
#include <string_view>
#include <vector>

namespace muster {

// Takes the signals that would end a job's process, and gives them back when it is destroyed. One at a time.
class SignalTraps {
 public:
  struct Received {
    std::string_view name;
    bool is_of_scheduler = false;  // It says that the job's time is up, rather than that it is not wanted.
  };

  SignalTraps();
  SignalTraps(const SignalTraps&) = delete;
  SignalTraps& operator=(const SignalTraps&) = delete;
  ~SignalTraps();

  // The last one since the last call.
  static std::optional<Received> Take();

 private:
  struct Trap {
    int signal;
    void (*handler)(int);
    struct sigaction before;
  };

  void Set(int signal, void (*handler)(int), bool only_if_default);

  std::vector<Trap> traps_;
};

}  // namespace muster
