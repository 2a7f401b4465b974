#include "spectra/net/acceptor.h"

#include <sys/socket.h>

#include <algorithm>

namespace muster::spectra {

Acceptor::Acceptor(Listener listener, size_t most, int how, Serve serve)
    : listener_(std::move(listener)), most_(most), how_(how), serve_(std::move(serve)), thread_([this] { Accept(); }) {}

Acceptor::~Acceptor() {
  stopping_ = true;
  shutdown(listener_.socket.get(), SHUT_RDWR);
  thread_.join();
  for (const Connection& connection : connections_) shutdown(connection.socket.get(), how_);
  for (Connection& connection : connections_) connection.thread.join();
}

void Acceptor::Accept() {
  while (!stopping_) {
    Descriptor socket(accept4(listener_.socket.get(), nullptr, nullptr, SOCK_CLOEXEC));
    connections_.remove_if([](Connection& one) { return one.done && (one.thread.join(), true); });
    if (!socket.valid()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));  // It may be out of descriptors.
      continue;
    }
    if (connections_.size() >= 2 * most_) continue;
    const int on = 1;
    setsockopt(socket.get(), SOL_SOCKET, SO_KEEPALIVE, &on, sizeof on);
    const bool too_many = std::cmp_greater_equal(std::ranges::count(connections_, false, &Connection::too_many), most_);
    Connection& connection = connections_.emplace_back();
    connection.socket = std::move(socket);
    connection.too_many = too_many;
    connection.thread = std::thread([this, &connection] {
      serve_(connection.socket, connection.too_many);
      connection.done = true;
      shutdown(connection.socket.get(), SHUT_RDWR);
    });
  }
}

}  // namespace muster::spectra
