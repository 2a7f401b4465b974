#include "spectra/rest/http_server.h"

#include <httplib.h>

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"

namespace muster::spectra {
namespace {

constexpr int kMostConnections = 64;
constexpr size_t kMostHeaders = 100;

thread_local bool is_one_too_many = false;

// The library's own pool would leave a connection beyond its size waiting, with no word why.
class Connections final : public httplib::TaskQueue {
  // Later versions of the library return a bool.
  using Enqueued = decltype(std::declval<httplib::TaskQueue>().enqueue({}));

 public:
  Enqueued enqueue(std::function<void()> serve) override {
    const bool too_many = ++open_ > kMostConnections;
    return (too_many ? refusing_ : serving_).enqueue([this, too_many, serve = std::move(serve)] {
      is_one_too_many = too_many;
      serve();
      --open_;
    });
  }
  void shutdown() override {
    serving_.shutdown();
    refusing_.shutdown();
  }

 private:
  std::atomic<int> open_ = 0;
  httplib::ThreadPool serving_{kMostConnections};
  httplib::ThreadPool refusing_{8};
};

HttpReply ReplyTo(const httplib::Request& raw, const HttpServer::Handler& handler) {
  if (is_one_too_many)
    return FailureReply("too many connections", fmt::format("the limit is {}", kMostConnections), 503);
  if (raw.method != "GET") return FailureReply("method not allowed", "every route takes GET", 405);
  if (raw.headers.size() > kMostHeaders)
    return FailureReply("request too large", fmt::format("the limit is {} headers", kMostHeaders), 431);
  HttpRequest request{raw.target, {}, raw.local_addr};
  for (const auto& [name, value] : raw.headers) request.headers[LowerCase(name)] = value;
  return handler(request);
}

void CopyReply(HttpReply reply, httplib::Response& response) {
  response.status = reply.code;
  response.body = std::move(reply.body);
  reply.headers.insert(
      {{"Content-Type", reply.type},
       {"Cache-Control", "no-store"},
       {"X-Content-Type-Options", "nosniff"},
       {"Content-Security-Policy", "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'"}});
  if (reply.code >= 405) reply.headers["Connection"] = "close";
  for (const auto& [name, value] : reply.headers) response.set_header(name, value);
}

}  // namespace

HttpServer::HttpServer(const std::string& address, int port, bool seek, Handler handler)
    : server_(std::make_unique<httplib::Server>()) {
  server_->new_task_queue = [] { return new Connections(); };
  server_->set_tcp_nodelay(true);
  // The default would let two servers share a port.
  server_->set_socket_options([](socket_t socket) {
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  });
  // Stopping waits for these.
  server_->set_keep_alive_timeout(1).set_keep_alive_max_count(1000).set_read_timeout(2).set_write_timeout(3);
  server_->set_pre_routing_handler(
      [handler = std::move(handler)](const httplib::Request& request, httplib::Response& response) {
        CopyReply(ReplyTo(request, handler), response);
        return httplib::Server::HandlerResponse::Handled;
      });
  server_->set_error_handler([](const httplib::Request& /*request*/, httplib::Response& response) {
    if (!response.body.empty()) return;
    CopyReply(response.status == 414
                  ? FailureReply("request too large", "the limit for a URL is 8,192 bytes", 414)
                  : FailureReply("bad request", "a ? or a blank in a value must be percent-encoded", response.status),
              response);
  });

  port_ = port == 0 ? server_->bind_to_any_port(address) : -1;
  for (int tried = port; port != 0 && port_ < 0 && tried <= std::min(seek ? port + 100 : port, UINT16_MAX); ++tried) {
    if (server_->bind_to_port(address, tried)) port_ = tried;
  }
  if (port_ < 0)
    throw Error(
        fmt::format("cannot listen on {} port {}: it is taken, or that is no address of this host", address, port));
  thread_ = std::thread([this] { server_->listen_after_bind(); });
  while (!server_->is_running()) std::this_thread::yield();  // Until then, stop() would do nothing.
}

HttpServer::~HttpServer() {
  server_->stop();
  thread_.join();
}

}  // namespace muster::spectra
