#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>

#include <cerrno>
#include <cstdlib>
#include <map>
#include <mutex>
#include <set>

#include <fmt/core.h>

#include "storage/descriptor.h"
#include "storage/spill/spill_store.h"

namespace muster {
namespace {

class DirectoryStore final : public SpillStore {
 public:
  explicit DirectoryStore(const std::string& folder) : SpillStore(folder) {}

  void Drop(const Ticket& ticket) override {
    const std::scoped_lock lock(mutex_);
    uint64_t begin = ticket.address;
    uint64_t end = begin + ticket.size;
    if (const auto after = gaps_.find(end); after != gaps_.end()) end += RemoveGap(after);
    if (auto before = gaps_.lower_bound(begin); before != gaps_.begin()) {
      if (--before; before->first + before->second == begin) begin -= RemoveGap(before);
    }
    if (end == end_) {
      end_ = begin;
    } else {
      AddGap(begin, end - begin);
    }
  }

  bool IsInMemory() const override {
    struct statfs status{};
    return statfs(location().c_str(), &status) == 0 && status.f_type == TMPFS_MAGIC;
  }

 private:
  using Gaps = std::map<uint64_t, uint64_t>;  // Sizes, by address.

  void AddGap(uint64_t address, uint64_t size) {
    gaps_.emplace(address, size);
    gaps_by_size_.emplace(size, address);
  }

  // Returns its size.
  uint64_t RemoveGap(Gaps::iterator gap) {
    const auto [address, size] = *gap;
    gaps_by_size_.erase({size, address});
    gaps_.erase(gap);
    return size;
  }

  // The smallest gap that fits. Neighbouring gaps are joined, so blocks of any size reuse what others have left.
  uint64_t Allocate(uint64_t size) {
    const std::scoped_lock lock(mutex_);
    if (!file_.valid()) {
      std::string path = location() + "/muster-spill-XXXXXX";
      file_ = Descriptor(mkostemp(path.data(), O_CLOEXEC));
      if (!file_.valid()) throw SystemError("cannot spill to", location());
      unlink(path.c_str());
    }
    const auto best = gaps_by_size_.lower_bound({size, 0});
    if (best == gaps_by_size_.end()) return std::exchange(end_, end_ + size);
    const uint64_t address = best->second;
    if (const uint64_t room = RemoveGap(gaps_.find(address)); room > size) AddGap(address + size, room - size);
    return address;
  }

  uint64_t Write(std::string_view block) override {
    const uint64_t address = Allocate(block.size());
    for (size_t done = 0; done < block.size();) {
      const ssize_t count =
          pwrite(file_.get(), block.data() + done, block.size() - done, static_cast<off_t>(address + done));
      if (count < 0 && errno != EINTR) throw SystemError("cannot spill to", location());
      done += std::max<ssize_t>(count, 0);
    }
    return address;
  }

  void Read(const Ticket& ticket, char* out) override {
    for (size_t done = 0; done < ticket.size;) {
      const ssize_t count =
          pread(file_.get(), out + done, ticket.size - done, static_cast<off_t>(ticket.address + done));
      if (count == 0) throw Error(fmt::format("a block spilled to {} was cut short", location()));
      if (count < 0 && errno != EINTR) throw SystemError("cannot read what was spilled to", location());
      done += std::max<ssize_t>(count, 0);
    }
  }

  std::mutex mutex_;
  Descriptor file_;
  uint64_t end_ = 0;
  Gaps gaps_;
  std::set<std::pair<uint64_t, uint64_t>> gaps_by_size_;
};

}  // namespace

std::unique_ptr<SpillStore> MakeDirectoryStore(const std::string& folder) {
  return std::make_unique<DirectoryStore>(folder);
}

}  // namespace muster
