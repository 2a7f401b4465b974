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

// A `port` of 0 takes any that is free; with `seek`, so does a taken one, upwards. Throws Error.
Listener ListenOn(const std::string& address, int port, bool seek = false);

// The host at the other end of a connection: by its name, if it has one.
std::string PeerOf(const Descriptor& socket);

// This end, in numbers.
std::string LocalAddressOf(const Descriptor& socket);

// False if the connection has ended.
bool SendAll(const Descriptor& socket, std::string_view bytes);

}  // namespace muster::spectra
