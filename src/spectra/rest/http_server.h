#pragma once

#include <functional>
#include <map>
#include <string>

#include "spectra/net/acceptor.h"
#include "spectra/rest/http_reply.h"

namespace muster::spectra {

struct HttpRequest {
  // Empty if it is absent. `name` is in lower case.
  std::string Header(const std::string& name) const { return headers.contains(name) ? headers.at(name) : ""; }

  std::string target;  // The path and the query, as they were sent.
  std::map<std::string, std::string> headers;
  std::string local_address;
};

// Answers GET requests, each connection on a thread of its own. Its destructor waits for the handlers that are running.
class HttpServer {
 public:
  using Handler = std::function<HttpReply(const HttpRequest&)>;

  HttpServer(Listener listener, Handler handler);

  int port() const { return acceptor_.port(); }

 private:
  Acceptor acceptor_;
};

}  // namespace muster::spectra
