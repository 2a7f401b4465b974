#include "spectra/roles/sink_line.h"

#include "base/encoded.h"

namespace muster::spectra {

SinkLine::SinkLine(Network& network, int sink_rank)
    : sink_rank_(sink_rank), channel_(network, [this](int, Buffer message) {
        OnMessage(std::move(message));
        return Network::kNoThread;  // Both ends doze.
      }) {}

void SinkLine::Post(const Request& request) {
  if (request.kind <= Request::Kind::kSet) ++edits_;
  Buffer message(Encoded(request));
  message.Put(Sort::kRequest);
  channel_.Send(sink_rank_, std::move(message));
}

Buffer SinkLine::Call(Worker& worker, Request request) {
  const uint64_t ticket = request.ticket = ++tickets_;
  Post(request);
  const auto answered = [&] {
    const std::scoped_lock lock(mutex_);
    return replies_.contains(ticket);
  };
  while (!answered()) worker.Doze(answered);
  const std::scoped_lock lock(mutex_);
  auto [sort, reply] = std::move(replies_.extract(ticket).mapped());
  if (sort == Sort::kRefusal) throw Error(std::string(reply.view()));
  return std::move(reply);
}

std::optional<Request> SinkLine::TakeRequest() {
  const std::optional<Buffer> bytes = requests_.Take();
  return bytes ? std::optional(decoded<Request>(bytes->view())) : std::nullopt;
}

void SinkLine::Reply(const Request& request, Buffer reply) {
  if (request.ticket == 0) return;
  reply.Put(request.ticket);
  reply.Put(Sort::kReply);
  channel_.Send(0, std::move(reply));
}

void SinkLine::Refuse(const Request& request, const std::string& cause) {
  if (request.ticket == 0) throw Error(cause);
  Buffer reply(cause);
  reply.Put(request.ticket);
  reply.Put(Sort::kRefusal);
  channel_.Send(0, std::move(reply));
}

void SinkLine::OnMessage(Buffer message) {
  const auto sort = message.Pop<Sort>();
  if (sort == Sort::kRequest) return requests_.Push(std::move(message));
  const auto ticket = message.Pop<uint64_t>();
  const std::scoped_lock lock(mutex_);
  replies_[ticket] = {sort, std::move(message)};
}

}  // namespace muster::spectra
