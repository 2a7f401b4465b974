#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <thread>

#include "spectra/rest/http_reply.h"

namespace httplib {
class Server;
}

namespace muster::spectra {

struct HttpRequest {
  // Empty if it is absent. `name` is in lower case.
  std::string Header(const std::string& name) const { return headers.contains(name) ? headers.at(name) : ""; }

  std::string target;  // The path and the query, as they were sent.
  std::map<std::string, std::string> headers;
  std::string local_address;
};

// Answers GET requests, each connection on a thread of its own. It wraps cpp-httplib.
class HttpServer {
 public:
  using Handler = std::function<HttpReply(const HttpRequest&)>;

  // A `port` of 0 takes any that is free; with `seek`, so does a taken one, upwards. Throws Error.
  HttpServer(const std::string& address, int port, bool seek, Handler handler);
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;

  // Waits for the handlers that are running.
  ~HttpServer();

  int port() const { return port_; }

 private:
  std::unique_ptr<httplib::Server> server_;
  int port_ = 0;
  std::thread thread_;
};

}  // namespace muster::spectra
