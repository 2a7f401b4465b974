#pragma once

#include <atomic>
#include <list>
#include <thread>

#include "spectra/display/display_memory.h"
#include "spectra/display/endpoint.h"

namespace muster::spectra {

// A client that has said where its own copy is.
struct Mirror {
  bool operator==(const Mirror&) const = default;

  std::string host;
  std::string key;
};

// Sends display memory to SpecTcl's mirror clients. Each has a thread, which holds no lock while it waits for the
// network.
class MirrorServer {
 public:
  MirrorServer(const DisplayMemory& memory, const std::string& address, int port);
  MirrorServer(const MirrorServer&) = delete;
  MirrorServer& operator=(const MirrorServer&) = delete;
  ~MirrorServer();

  int port() const { return listener_.port; }
  std::vector<Mirror> Mirrors() const;

  // How many connections were closed for being too many, since the last call.
  uint64_t TakeRefusals() { return refusals_.exchange(0); }

 private:
  struct Client {
    Descriptor socket;
    std::optional<Mirror> mirror;
    bool done = false;
    std::thread thread;
  };

  void Accept();
  void Converse(Client& client);
  bool Register(Client& client, const std::string& key);
  bool SendUpdate(const Client& client, uint64_t& header_version) const;

  const DisplayMemory& memory_;
  const Listener listener_;
  std::atomic<uint64_t> refusals_ = 0;
  std::atomic<bool> stopping_ = false;
  mutable std::mutex mutex_;  // Guards the list, and each client's `mirror` and `done`.
  std::list<Client> clients_;
  std::thread acceptor_;
};

}  // namespace muster::spectra
