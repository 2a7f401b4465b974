#include "spectra/display/mirror_server.h"

#include <sys/socket.h>

namespace muster::spectra {
namespace {

enum class MirrorMessage : uint32_t { kMemoryInfo = 1, kRequestUpdate = 2, kFullUpdate = 3, kPartialUpdate = 4 };

struct MirrorHeader {
  uint32_t size;  // With these eight bytes.
  MirrorMessage type;
};

constexpr size_t kMostClients = 32;
constexpr size_t kLongestKey = 256;

// Clients ask again as soon as they can, though the memory changes only five times a second.
constexpr std::chrono::milliseconds kUpdateEvery{200};

bool Receive(const Descriptor& socket, void* out, size_t size) {
  return recv(socket.get(), out, size, MSG_WAITALL) == static_cast<ssize_t>(size);
}

bool SendAll(const Descriptor& socket, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = send(socket.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent <= 0) return false;
    bytes.remove_prefix(sent);
  }
  return true;
}

}  // namespace

MirrorServer::MirrorServer(const DisplayMemory& memory, const std::string& address, int port)
    : memory_(memory), listener_(ListenOn(address, port)), acceptor_([this] { Accept(); }) {}

MirrorServer::~MirrorServer() {
  stopping_ = true;
  shutdown(listener_.socket.get(), SHUT_RDWR);
  acceptor_.join();
  for (const Client& client : clients_) shutdown(client.socket.get(), SHUT_RDWR);
  for (Client& client : clients_) client.thread.join();
}

std::vector<Mirror> MirrorServer::Mirrors() const {
  const std::scoped_lock lock(mutex_);
  std::vector<Mirror> mirrors;
  for (const Client& client : clients_) {
    if (client.mirror) mirrors.push_back(*client.mirror);
  }
  return mirrors;
}

void MirrorServer::Accept() {
  while (!stopping_) {
    Descriptor socket(accept4(listener_.socket.get(), nullptr, nullptr, SOCK_CLOEXEC));
    if (!socket.valid()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));  // It may be out of descriptors.
      continue;
    }
    const int on = 1;
    setsockopt(socket.get(), SOL_SOCKET, SO_KEEPALIVE, &on, sizeof on);
    const std::scoped_lock lock(mutex_);
    clients_.remove_if([](Client& client) { return client.done && (client.thread.join(), true); });
    if (clients_.size() == kMostClients) {
      ++refusals_;
      continue;
    }
    Client& client = clients_.emplace_back(Client{std::move(socket)});
    client.thread = std::thread([this, &client] {
      Converse(client);
      const std::scoped_lock ending(mutex_);
      client.mirror.reset();
      client.done = true;
      shutdown(client.socket.get(), SHUT_RDWR);
    });
  }
}

void MirrorServer::Converse(Client& client) {
  uint64_t header_version = 0;
  std::chrono::steady_clock::time_point next_update;
  for (MirrorHeader header{}; Receive(client.socket, &header, sizeof header);) {
    const size_t body_bytes = header.size - sizeof header;
    if (header.type == MirrorMessage::kRequestUpdate && body_bytes == 0) {
      std::this_thread::sleep_until(next_update);
      next_update = std::chrono::steady_clock::now() + kUpdateEvery;
      if (!SendUpdate(client, header_version)) return;
    } else if (header.type == MirrorMessage::kMemoryInfo && body_bytes > 0 && body_bytes <= kLongestKey) {
      std::string key(body_bytes, '\0');
      if (!Receive(client.socket, key.data(), key.size()) || !Register(client, key)) return;
    } else {
      return;
    }
  }
}

bool MirrorServer::Register(Client& client, const std::string& key) {
  const Mirror mirror{PeerOf(client.socket), key};
  const std::scoped_lock lock(mutex_);
  if (client.mirror || std::ranges::count(clients_, std::optional(mirror), &Client::mirror) > 0) return false;
  client.mirror = mirror;
  return true;
}

// Should the header change while it is being sent, the next update is a full one again.
bool MirrorServer::SendUpdate(const Client& client, uint64_t& header_version) const {
  constexpr size_t kChunkBytes = 128 << 10;
  const DisplayMemory::Extent extent = memory_.extent();
  const bool full = std::exchange(header_version, extent.header_version) != extent.header_version;
  const uint64_t end = DisplayMemory::kHeaderBytes + extent.used_bytes;
  uint64_t at = full ? 0 : DisplayMemory::kHeaderBytes;
  const MirrorHeader header{static_cast<uint32_t>(sizeof header + end - at),
                            full ? MirrorMessage::kFullUpdate : MirrorMessage::kPartialUpdate};
  std::string chunk(reinterpret_cast<const char*>(&header), sizeof header);
  for (size_t kept = chunk.size(); at < end; kept = 0) {
    const size_t bytes = std::min<uint64_t>(kChunkBytes, end - at);
    chunk.resize(kept + bytes);
    memory_.CopyOut(std::exchange(at, at + bytes), bytes, chunk.data() + kept);
    if (!SendAll(client.socket, chunk)) return false;
  }
  return true;
}

}  // namespace muster::spectra
