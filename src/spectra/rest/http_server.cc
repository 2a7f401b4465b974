// Boost.Beast parses the requests.
#include "spectra/rest/http_server.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <variant>

#include <fmt/core.h>

#include "base/text.h"
#include "base/units.h"

namespace muster::spectra {
namespace {

namespace http = boost::beast::http;

constexpr size_t kMostConnections = 64;
constexpr size_t kLongestUrl = kMiB;
constexpr size_t kMostHeaders = 100;
constexpr size_t kMostHeaderBytes = 32 * kKiB;
constexpr std::string_view kBlankLine = "\r\n\r\n";

// A silent or slow client must not keep one of the connections.
constexpr timeval kLongestSilence{3, 0};
constexpr std::chrono::seconds kLongestRequest{30};

class HttpConnection {
 public:
  explicit HttpConnection(const Descriptor& socket) : socket_(socket) {
    const int on = 1;
    setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO})
      setsockopt(socket.get(), SOL_SOCKET, option, &kLongestSilence, sizeof kLongestSilence);
  }

  void Serve(const HttpServer::Handler& handler, bool too_many) {
    if (too_many)
      return Refuse(FailureReply("too many connections", fmt::format("the limit is {}", kMostConnections), 503));
    for (bool keeps_alive = true; keeps_alive;) {
      deadline_ = std::chrono::steady_clock::now() + kLongestRequest;
      size_t end = 0;
      for (size_t searched = 0; (end = received_.find(kBlankLine, searched)) == std::string::npos;) {
        searched = received_.size() - std::min(received_.size(), kBlankLine.size());
        if (received_.size() > kLongestUrl + kMostHeaderBytes) break;
        if (!Receive()) return;
      }
      const std::string_view head =
          std::string_view(received_).substr(0, std::min(end, received_.size()) + kBlankLine.size());
      std::variant<HttpRequest, HttpReply> parsed = Parse(head, keeps_alive);
      if (auto* refusal = std::get_if<HttpReply>(&parsed)) return Refuse(std::move(*refusal));
      received_.erase(0, head.size());
      if (!Send(handler(std::get<HttpRequest>(parsed)), keeps_alive)) return;
    }
  }

 private:
  bool Receive() {
    std::array<char, 16 * kKiB> bytes{};
    const ssize_t got = recv(socket_.get(), bytes.data(), bytes.size(), 0);
    if (got <= 0 || std::chrono::steady_clock::now() > deadline_) return false;
    received_.append(bytes.data(), got);
    return true;
  }

  std::variant<HttpRequest, HttpReply> Parse(std::string_view head, bool& keeps_alive) const {
    const size_t first_line = std::min(head.find('\r'), head.size());
    if (first_line > kLongestUrl) return FailureReply("request too large", "the limit for a URL is 1 MiB", 414);
    if (head.size() - first_line > kMostHeaderBytes ||
        std::cmp_greater(std::ranges::count(head, '\n'), kMostHeaders + 2))
      return FailureReply("request too large", "the limit is 100 headers, of 32 KiB in all", 431);
    http::request_parser<http::empty_body> parser;
    parser.header_limit(head.size() + 1);
    boost::beast::error_code fault;
    parser.put(boost::asio::const_buffer(head.data(), head.size()), fault);
    const auto& parsed = parser.get();
    if (!head.starts_with("GET ")) return FailureReply("method not allowed", "every route takes GET", 405);
    if (fault || !parser.is_done())
      return FailureReply("bad request", "a blank in a value must be percent-encoded, and a request has no body", 400);
    keeps_alive = parsed.keep_alive();
    HttpRequest request{std::string(parsed.target()), {}, LocalAddressOf(socket_)};
    for (const auto& field : parsed)
      request.headers[LowerCase(std::string(field.name_string()))] = std::string(field.value());
    return request;
  }

  bool Send(HttpReply reply, bool keeps_alive) const {
    reply.headers.insert(
        {{"Content-Type", reply.type},
         {"Content-Length", std::to_string(reply.body.size())},
         {"Connection", keeps_alive ? "keep-alive" : "close"},
         {"Cache-Control", "no-store"},
         {"X-Content-Type-Options", "nosniff"},
         {"Content-Security-Policy", "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'"}});
    std::string head = fmt::format("HTTP/1.1 {} {}\r\n", reply.code,
                                   std::string(http::obsolete_reason(http::int_to_status(reply.code))));
    for (const auto& [name, value] : reply.headers) head += fmt::format("{}: {}\r\n", name, value);
    return SendAll(socket_, head + "\r\n") && SendAll(socket_, reply.body);
  }

  // Closing with bytes unread would reset the connection, and the client might never see the reply.
  void Refuse(HttpReply reply) {
    Send(std::move(reply), false);
    shutdown(socket_.get(), SHUT_WR);
    deadline_ = std::chrono::steady_clock::now() + std::chrono::seconds(kLongestSilence.tv_sec);
    while (Receive()) received_.clear();
  }

  const Descriptor& socket_;
  std::string received_;
  std::chrono::steady_clock::time_point deadline_;
};

}  // namespace

HttpServer::HttpServer(Listener listener, Handler handler)
    : acceptor_(std::move(listener), kMostConnections, SHUT_RD,
                [handler = std::move(handler)](const Descriptor& socket, bool too_many) {
                  HttpConnection(socket).Serve(handler, too_many);
                }) {}

}  // namespace muster::spectra
