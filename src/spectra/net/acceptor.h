#pragma once

#include <atomic>
#include <functional>
#include <list>
#include <thread>

#include "spectra/net/endpoint.h"

namespace muster::spectra {

// Serves each connection on a thread of its own.
class Acceptor {
 public:
  // One that is `too_many` is to be told so, and ended.
  using Serve = std::function<void(const Descriptor& socket, bool too_many)>;

  // To stop, it shuts the connections down as `how` says, such as SHUT_RD, and waits for their threads.
  Acceptor(Listener listener, size_t most, int how, Serve serve);
  Acceptor(const Acceptor&) = delete;
  Acceptor& operator=(const Acceptor&) = delete;
  ~Acceptor();

  int port() const { return listener_.port; }

 private:
  struct Connection {
    Descriptor socket;
    bool too_many = false;
    std::atomic<bool> done = false;
    std::thread thread;
  };

  void Accept();

  const Listener listener_;
  const size_t most_;
  const int how_;
  const Serve serve_;
  std::atomic<bool> stopping_ = false;
  std::list<Connection> connections_;
  std::thread thread_;
};

}  // namespace muster::spectra
