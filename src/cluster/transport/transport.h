#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/buffer.h"
#include "base/function_ref.h"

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

// Collective, and for one job at a time. Starts MPI, unless this process has; throws in a build without it, or if a
// rank has left MPI. `waiting` is called now and then until all ranks have come, and may throw. A transport that is
// destroyed before Close leaves MPI unfit for another.
std::unique_ptr<Transport> MakeMpiTransport(FunctionRef<void()> waiting);

struct WorldPlace {
  int rank = 0;
  int ranks = 1;
};

// In MPI_COMM_WORLD, if this process has started MPI and not ended it.
std::optional<WorldPlace> PlaceInMpi();

// Collective. Ends MPI if MakeMpiTransport started it, which otherwise happens as the process exits.
void EndMpi();

// Ends this process and all ranks, if it is in MPI.
void AbortMpi();

// The name and version of the MPI library, or nothing in a build without one. It does not start MPI.
std::optional<std::string> MpiLibrary();

}  // namespace muster
