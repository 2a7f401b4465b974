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

}  // namespace

MirrorServer::MirrorServer(const DisplayMemory& memory, const std::string& address, int port)
    : memory_(memory),
      acceptor_(ListenOn(address, port), kMostClients, SHUT_RDWR,
                [this](const Descriptor& socket, bool too_many) { Serve(socket, too_many); }) {}

std::vector<Mirror> MirrorServer::Mirrors() const {
  const std::scoped_lock lock(mutex_);
  return mirrors_;
}

void MirrorServer::Serve(const Descriptor& socket, bool too_many) {
  refusals_ += too_many ? 1 : 0;
  std::optional<Mirror> mirror;
  if (!too_many) Converse(socket, mirror);
  const std::scoped_lock lock(mutex_);
  std::erase(mirrors_, mirror);
}

void MirrorServer::Converse(const Descriptor& socket, std::optional<Mirror>& mirror) {
  uint64_t header_version = 0;
  std::chrono::steady_clock::time_point next_update;
  for (MirrorHeader header{}; Receive(socket, &header, sizeof header);) {
    const size_t body_bytes = header.size - sizeof header;
    if (header.type == MirrorMessage::kRequestUpdate && body_bytes == 0) {
      std::this_thread::sleep_until(next_update);
      next_update = std::chrono::steady_clock::now() + kUpdateEvery;
      if (!SendUpdate(socket, header_version)) return;
    } else if (header.type == MirrorMessage::kMemoryInfo && body_bytes > 0 && body_bytes <= kLongestKey) {
      std::string key(body_bytes, '\0');
      if (!Receive(socket, key.data(), key.size()) || mirror) return;
      const Mirror given{PeerOf(socket), key};
      if (!Register(given)) return;
      mirror = given;
    } else {
      return;
    }
  }
}

bool MirrorServer::Register(const Mirror& mirror) {
  const std::scoped_lock lock(mutex_);
  if (std::ranges::count(mirrors_, mirror) > 0) return false;
  mirrors_.push_back(mirror);
  return true;
}

// Should the header change while it is being sent, the next update is a full one again.
bool MirrorServer::SendUpdate(const Descriptor& socket, uint64_t& header_version) const {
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
    if (!SendAll(socket, chunk)) return false;
  }
  return true;
}

}  // namespace muster::spectra
