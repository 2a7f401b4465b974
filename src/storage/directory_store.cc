#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>

#include <cerrno>
#include <cstdlib>
#include <map>
#include <mutex>

#include <fmt/core.h>

#include "storage/descriptor.h"
#include "storage/spill_store.h"

namespace muster {
namespace {

class DirectoryStore final : public SpillStore {
 public:
  explicit DirectoryStore(const std::string& folder) : SpillStore(folder) {}

  void Drop(const Ticket& ticket) override {
    const std::scoped_lock lock(mutex_);
    free_[SlotBytes(ticket.size)].push_back(ticket.address);
  }

  bool IsInMemory() const override {
    struct statfs status{};
    return statfs(location().c_str(), &status) == 0 && status.f_type == TMPFS_MAGIC;
  }

 private:
  // Blocks are mostly of one size, so rounding it up lets a new block take the place of a dropped one.
  static uint64_t SlotBytes(uint64_t size) {
    const uint64_t unit = std::max<uint64_t>(std::bit_floor(size) / 8, 1);
    return (size + unit - 1) / unit * unit;
  }

  uint64_t Allocate(uint64_t size) {
    const std::scoped_lock lock(mutex_);
    if (!file_.valid()) {
      std::string path = location() + "/muster-spill-XXXXXX";
      file_ = Descriptor(mkostemp(path.data(), O_CLOEXEC));
      if (!file_.valid()) throw SystemError("cannot spill to", location());
      unlink(path.c_str());
    }
    std::vector<uint64_t>& slots = free_[SlotBytes(size)];
    if (slots.empty()) return std::exchange(end_, end_ + SlotBytes(size));
    const uint64_t address = slots.back();
    slots.pop_back();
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
  std::map<uint64_t, std::vector<uint64_t>> free_;  // Addresses, by slot size.
};

}  // namespace

std::unique_ptr<SpillStore> MakeDirectoryStore(const std::string& folder) {
  return std::make_unique<DirectoryStore>(folder);
}

}  // namespace muster
