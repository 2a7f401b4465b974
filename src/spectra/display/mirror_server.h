#pragma once

#include <atomic>
#include <list>
#include <thread>

#include "spectra/display/display_memory.h"
#include "spectra/net/acceptor.h"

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

  int port() const { return acceptor_.port(); }
  std::vector<Mirror> Mirrors() const;

  // How many connections were closed for being too many, since the last call.
  uint64_t TakeRefusals() { return refusals_.exchange(0); }

 private:
  void Serve(const Descriptor& socket, bool too_many);
  void Converse(const Descriptor& socket, std::optional<Mirror>& mirror);
  bool Register(const Mirror& mirror);
  bool SendUpdate(const Descriptor& socket, uint64_t& header_version) const;

  const DisplayMemory& memory_;
  std::atomic<uint64_t> refusals_ = 0;
  mutable std::mutex mutex_;  // Guards mirrors_.
  std::vector<Mirror> mirrors_;
  Acceptor acceptor_;
};

}  // namespace muster::spectra
