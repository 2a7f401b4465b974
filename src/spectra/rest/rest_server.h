#pragma once

#include <semaphore>

#include "spectra/rest/access.h"
#include "spectra/rest/trace_queues.h"
#include "spectra/tcl/shell.h"

namespace muster::spectra {

struct Route;

// SpecTcl's REST interface, and the displayer. Requests are carried out from the shell's event loop. Make and destroy
// it on the root's thread.
class RestServer {
 public:
  // `port` and `seek` are as ListenOn's.
  RestServer(Shell& shell, const AccessOptions& options, int port, bool seek);
  ~RestServer();

  int port() const { return http_.port(); }

 private:
  HttpReply Answer(const HttpRequest& request);
  HttpReply Carry(const Route& route, const Query& query, bool may_change);

  // Throws what `action` throws.
  void OnRootThread(FunctionRef<void()> action);

  Shell& shell_;
  const Access access_;
  TraceQueues traces_;
  uint64_t catalog_revision_ = 0;
  const std::shared_ptr<Announce> listening_;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool closing_ = false;
  std::counting_semaphore<> copies_{4};  // Of spectra, being sent.
  HttpServer http_;
};

}  // namespace muster::spectra
