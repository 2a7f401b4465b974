// Listening sockets and their addresses.
#pragma once

#include <string>

#include "storage/descriptor.h"

namespace muster::spectra {

inline constexpr std::string_view kLoopback = "127.0.0.1";

// Of an address in numbers, or the name localhost.
bool IsLoopback(const std::string& address);

struct Listener {
  Descriptor socket;
  int port = 0;
};

// A `port` of 0 takes any that is free. Throws Error.
Listener ListenOn(const std::string& address, int port);

// The other end of a connection, in numbers.
std::string PeerOf(const Descriptor& socket);

}  // namespace muster::spectra
