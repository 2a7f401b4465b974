#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/buffer.h"

namespace muster {

struct Frame {
  int source = 0;
  Buffer bytes;
};

// Carries frames between ranks. Frames from one rank to another arrive in the order they were sent.
// It is used by one thread at a time, and only Close waits for other ranks.
class Transport {
 public:
  virtual ~Transport() = default;

  virtual int rank() const = 0;
  virtual int ranks() const = 0;

  virtual void Send(int to, Buffer frame) = 0;

  // Moves transfers along, and returns a frame from any rank if one has arrived.
  virtual std::optional<Frame> Poll() = 0;

  // Collective. Discards what is still in flight and leaves the job.
  virtual void Close() = 0;
};

// `ranks` connected transports inside this process: one for a run on threads, more for tests.
std::vector<std::unique_ptr<Transport>> MakeInProcessTransports(int ranks);

// Starts MPI. At most once in a process; throws in a build without MPI.
std::unique_ptr<Transport> MakeMpiTransport();

// The name and version of the MPI library, or nothing in a build without one. It does not start MPI.
std::optional<std::string> MpiLibrary();

}  // namespace muster
