#include "spectra/net/endpoint.h"

#include <arpa/inet.h>
#include <netdb.h>

#include <array>
#include <memory>

#include <fmt/core.h>

#include "base/error.h"

namespace muster::spectra {
namespace {

// The host and the port that getsockname or getpeername gives.
std::pair<std::string, int> EndOf(const Descriptor& socket, int (*get_name)(int, sockaddr*, socklen_t*),
                                  int flags = NI_NUMERICHOST) {
  sockaddr_storage address{};
  socklen_t size = sizeof address;
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  get_name(socket.get(), reinterpret_cast<sockaddr*>(&address), &size);
  getnameinfo(reinterpret_cast<sockaddr*>(&address), size, host.data(), host.size(), port.data(), port.size(),
              flags | NI_NUMERICSERV);
  return {host.data(), std::atoi(port.data())};
}

}  // namespace

bool IsLoopback(const std::string& address) {
  in_addr four{};
  in6_addr six{};
  if (inet_pton(AF_INET, address.c_str(), &four) == 1) return ntohl(four.s_addr) >> 24 == 127;
  if (inet_pton(AF_INET6, address.c_str(), &six) != 1) return address == "localhost";
  return IN6_IS_ADDR_LOOPBACK(&six) || (IN6_IS_ADDR_V4MAPPED(&six) && six.s6_addr[12] == 127);
}

Listener ListenOn(const std::string& address, int port, bool seek) {
  for (const int last = seek ? std::min(port + 100, UINT16_MAX) : port; port < last; ++port) {
    try {
      return ListenOn(address, port);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the last says why.
    }
  }
  const addrinfo hints{.ai_flags = AI_PASSIVE, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int fault = getaddrinfo(address.c_str(), std::to_string(port).c_str(), &hints, &found)) {
    throw Error(fmt::format("cannot listen on {}: {}", address, gai_strerror(fault)));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owned(found, freeaddrinfo);
  Listener listener{Descriptor(socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0))};
  const int on = 1;
  setsockopt(listener.socket.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  if (bind(listener.socket.get(), found->ai_addr, found->ai_addrlen) != 0 ||
      listen(listener.socket.get(), SOMAXCONN) != 0) {
    throw SystemError("cannot listen on", fmt::format("{} port {}", address, port));
  }
  listener.port = EndOf(listener.socket, getsockname).second;
  return listener;
}

std::string PeerOf(const Descriptor& socket) { return EndOf(socket, getpeername, 0).first; }
std::string LocalAddressOf(const Descriptor& socket) { return EndOf(socket, getsockname).first; }

bool SendAll(const Descriptor& socket, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = send(socket.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent <= 0) return false;
    bytes.remove_prefix(sent);
  }
  return true;
}

}  // namespace muster::spectra
