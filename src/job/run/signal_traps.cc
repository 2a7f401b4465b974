#include "job/run/signal_traps.h"

#include <atomic>

namespace muster {
namespace {

std::atomic<int> received_signal = 0;

}  // namespace

SignalTraps::SignalTraps() {
  received_signal = 0;
  const auto note = [](int received) { received_signal = received; };
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) Set(signal, note, false);
  // Schedulers end jobs with these too, but a user's program may have its own use for them.
  for (const int signal : {SIGUSR1, SIGUSR2, SIGXCPU}) Set(signal, note, true);
  // With these ignored the write fails instead, and the job cleans up after itself.
  for (const int signal : {SIGPIPE, SIGXFSZ}) Set(signal, SIG_IGN, false);
}

// A handler that the program has set meanwhile stays.
SignalTraps::~SignalTraps() {
  for (const auto& [signal, handler, before] : traps_) {
    struct sigaction now{};
    if (sigaction(signal, nullptr, &now) == 0 && now.sa_handler == handler) sigaction(signal, &before, nullptr);
  }
}

void SignalTraps::Set(int signal, void (*handler)(int), bool only_if_default) {
  struct sigaction before{};
  sigaction(signal, nullptr, &before);
  if (before.sa_handler == SIG_IGN) return;  // As under nohup.
  if (only_if_default && before.sa_handler != SIG_DFL) return;
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigaction(signal, &action, nullptr);
  traps_.push_back({signal, handler, before});
}

std::optional<SignalTraps::Received> SignalTraps::Take() {
  switch (received_signal.exchange(0)) {
    case SIGINT: return Received{"SIGINT"};
    case SIGHUP: return Received{"SIGHUP"};
    case SIGUSR2: return Received{"SIGUSR2"};
    case SIGTERM: return Received{"SIGTERM", true};
    case SIGUSR1: return Received{"SIGUSR1", true};
    case SIGXCPU: return Received{"SIGXCPU", true};
    default: return std::nullopt;
  }
}

}  // namespace muster
