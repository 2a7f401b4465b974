#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <thread>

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

struct HttpReply {
  int code = 200;
  std::string body;
  std::string type = "application/json; charset=utf-8";
  std::map<std::string, std::string> headers;
};

// In the form of SpecTcl's failures.
HttpReply FailureReply(const std::string& status, const std::string& detail, int code = 200);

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
