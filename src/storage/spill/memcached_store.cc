#include "storage/spill/spill_store.h"

#ifdef MUSTER_WITH_MEMCACHED

#include <algorithm>
#include <atomic>
#include <mutex>
#include <random>
#include <span>
#include <vector>

#include <fmt/core.h>
#include <libmemcached/memcached.h>

#include "base/function_ref.h"
#include "base/units.h"

namespace muster {
namespace {

constexpr int kTimeoutMs = 4000;

// An item's header and key count towards a server's size limit.
constexpr uint64_t kItemOverhead = 256;
constexpr uint64_t kLargestItem = 256 * kKiB;

using Connection = std::unique_ptr<memcached_st, decltype(&memcached_free)>;

// A block is cut into items named PREFIX:BLOCK:PIECE, which are spread over the servers by their names.
class MemcachedStore final : public SpillStore {
 public:
  MemcachedStore(const std::string& location, std::string_view servers) : SpillStore(location) {
    std::random_device random;
    prefix_ = fmt::format("muster:{:08x}{:08x}", random(), random());
    for (size_t at = 0, comma = 0; comma != std::string_view::npos; at = comma + 1) {
      comma = servers.find(',', at);
      AddServer(servers.substr(at, comma - at));
    }
    item_bytes_ = LargestItemOfAllServers() - kItemOverhead;
  }

  void Drop(const Ticket& ticket) override {
    Lease connection(*this);
    for (uint64_t at = 0; at < ticket.size && !stalled_; at += item_bytes_) {
      const std::string key = Key(ticket.address, at);
      NoteStall(connection.Ask([&](memcached_st* servers) {
        const memcached_return_t status = memcached_delete(servers, key.data(), key.size(), 0);
        return status == MEMCACHED_NOTFOUND ? MEMCACHED_SUCCESS : status;
      }));
    }
  }

 private:
  struct Server {
    std::string host;
    in_port_t port;
  };

  // A connection to every server, for one thread at a time.
  class Lease {
   public:
    explicit Lease(MemcachedStore& store) : store_(store) {
      const std::scoped_lock lock(store.mutex_);
      if (store.idle_.empty()) store.idle_.push_back(Connect(store.servers_));
      connection_ = std::move(store.idle_.back());
      store.idle_.pop_back();
    }
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease() {
      const std::scoped_lock lock(store_.mutex_);
      store_.idle_.push_back(std::move(connection_));
    }

    // A server or a firewall may close a connection that lies idle. libmemcached has many names for that, and then
    // shuns the server for a while, so any failure but a time-out is tried once more on new connections.
    memcached_return_t Ask(FunctionRef<memcached_return_t(memcached_st*)> request) {
      const memcached_return_t status = request(connection_.get());
      if (status == MEMCACHED_SUCCESS || status == MEMCACHED_TIMEOUT) return status;
      connection_ = Connect(store_.servers_);
      return request(connection_.get());
    }

   private:
    MemcachedStore& store_;
    Connection connection_{nullptr, memcached_free};
  };

  static Connection Connect(std::span<const Server> servers) {
    Connection connection(memcached_create(nullptr), memcached_free);
    if (!connection) throw std::bad_alloc();
    memcached_behavior_set(connection.get(), MEMCACHED_BEHAVIOR_TCP_NODELAY, 1);
    memcached_behavior_set(connection.get(), MEMCACHED_BEHAVIOR_CONNECT_TIMEOUT, kTimeoutMs);
    memcached_behavior_set(connection.get(), MEMCACHED_BEHAVIOR_POLL_TIMEOUT, kTimeoutMs);
    for (const Server& server : servers) memcached_server_add(connection.get(), server.host.c_str(), server.port);
    return connection;
  }

  void AddServer(std::string_view address) {
    const size_t colon = address.ends_with(']') ? std::string_view::npos : address.rfind(':');
    std::string_view host = address.substr(0, colon);
    if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
    const uint64_t port =
        colon == std::string_view::npos ? MEMCACHED_DEFAULT_PORT : ParseCount(address.substr(colon + 1)).value_or(0);
    if (host.empty() || port == 0 || port > UINT16_MAX) {
      throw UsageError(fmt::format("--spill takes memcached://HOST:PORT,HOST:PORT,..., not {}", Excerpt(location())));
    }
    servers_.push_back({std::string(host), static_cast<in_port_t>(port)});
  }

  // Also shows at the start that every server answers.
  uint64_t LargestItemOfAllServers() const {
    uint64_t largest = kLargestItem;
    const auto on_setting = [](const memcached_instance_st*, const char* name, size_t name_size, const char* value,
                               size_t value_size, void* context) {
      if (std::string_view(name, name_size) == "item_size_max") {
        auto& limit = *static_cast<uint64_t*>(context);
        limit = std::min(limit, ParseCount({value, value_size}).value_or(limit));
      }
      return MEMCACHED_SUCCESS;
    };
    for (const Server& server : servers_) {
      const memcached_return_t status =
          memcached_stat_execute(Connect({&server, 1}).get(), "settings", on_setting, &largest);
      if (memcached_failed(status)) {
        throw Error(fmt::format("cannot spill to {}: no memcached server answers at {}:{}", location(), server.host,
                                server.port));
      }
    }
    return largest;
  }

  std::string Key(uint64_t block, uint64_t at) const {
    return fmt::format("{}:{}:{}", prefix_, block, at / item_bytes_);
  }

  // After one time-out, cleaning up would wait as long again for every block.
  void NoteStall(memcached_return_t status) {
    if (status == MEMCACHED_TIMEOUT) stalled_ = true;
  }

  [[noreturn]] void Fail(memcached_return_t status) {
    NoteStall(status);
    if (status == MEMCACHED_NOTFOUND) {
      throw Error(
          fmt::format("a block spilled to {} was evicted; give the servers more memory (memcached -m)", location()));
    }
    const bool full =
        status == MEMCACHED_SERVER_MEMORY_ALLOCATION_FAILURE || status == MEMCACHED_MEMORY_ALLOCATION_FAILURE;
    throw Error(fmt::format("cannot spill to {}: {} ({})", location(),
                            full ? "a server is full; give it more memory with memcached -m" : "a server failed",
                            memcached_strerror(nullptr, status)));
  }

  uint64_t Write(std::string_view block) override {
    const uint64_t address = next_block_++;
    Lease connection(*this);
    for (uint64_t at = 0; at < block.size(); at += item_bytes_) {
      const std::string key = Key(address, at);
      const std::string_view item = block.substr(at, item_bytes_);
      const memcached_return_t status = connection.Ask([&](memcached_st* servers) {
        return memcached_set(servers, key.data(), key.size(), item.data(), item.size(), 0, 0);
      });
      if (status == MEMCACHED_SUCCESS) continue;
      Drop({.address = address, .size = at});
      Fail(status);
    }
    return address;
  }

  void Read(const Ticket& ticket, char* out) override {
    Lease connection(*this);
    for (uint64_t at = 0; at < ticket.size; at += item_bytes_) {
      const std::string key = Key(ticket.address, at);
      size_t size = 0;
      std::unique_ptr<char, decltype(&std::free)> item(nullptr, std::free);
      const memcached_return_t status = connection.Ask([&](memcached_st* servers) {
        uint32_t flags = 0;
        memcached_return_t result = MEMCACHED_SUCCESS;
        item.reset(memcached_get(servers, key.data(), key.size(), &size, &flags, &result));
        return result;
      });
      if (status != MEMCACHED_SUCCESS) Fail(status);
      if (size != std::min(item_bytes_, ticket.size - at)) FailDamaged();
      std::copy_n(item.get(), size, out + at);
    }
  }

  std::string prefix_;
  std::vector<Server> servers_;
  uint64_t item_bytes_ = 0;
  std::atomic<uint64_t> next_block_ = 0;
  std::atomic<bool> stalled_ = false;
  std::mutex mutex_;
  std::vector<Connection> idle_;
};

}  // namespace

std::unique_ptr<SpillStore> MakeMemcachedStore(const std::string& location) {
  return std::make_unique<MemcachedStore>(location, std::string_view(location).substr(kMemcachedScheme.size()));
}

}  // namespace muster

#else

std::unique_ptr<muster::SpillStore> muster::MakeMemcachedStore(const std::string& /*location*/) {
  throw UsageError("built without memcached; give --spill a folder, or build with -DMUSTER_WITH_MEMCACHED=ON");
}

#endif
