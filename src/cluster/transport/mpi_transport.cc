// The only file that calls MPI. Errors inside MPI are fatal, as is its default.
#include "cluster/transport/transport.h"

#ifdef MUSTER_WITH_MPI

#include <algorithm>
#include <chrono>
#include <list>
#include <thread>

#include <mpi.h>

namespace muster {
namespace {

bool Completed(MPI_Request& request) {
  int done = 0;
  MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  return done != 0;
}

class MpiTransport final : public Transport {
 public:
  MpiTransport() {
    // Serialized, not funneled: the main thread starts and ends MPI, and the network thread makes every other call.
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
    if (provided < MPI_THREAD_SERIALIZED) throw Error("this MPI library was built without thread support");
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks_);
  }

  int rank() const override { return rank_; }
  int ranks() const override { return ranks_; }

  void Send(int to, Buffer frame) override {
    const Buffer& bytes = send_buffers_.emplace_back(std::move(frame));
    // A synchronous send completes only once it is matched, which lets Close tell that nothing is left in flight.
    MPI_Issend(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, to, kTag, MPI_COMM_WORLD,
               &send_requests_.emplace_back());
  }

  std::optional<Frame> Poll() override {
    ReleaseCompletedSends();
    StartReceives();
    // A transfer that is under way holds back later frames of its own source only.
    std::vector<int> held_back;
    for (auto receive = receives_.begin(); receive != receives_.end(); ++receive) {
      const int source = receive->frame.source;
      if (std::find(held_back.begin(), held_back.end(), source) != held_back.end()) continue;
      if (Completed(receive->request)) {
        Frame frame = std::move(receive->frame);
        receives_.erase(receive);
        return frame;
      }
      held_back.push_back(source);
    }
    return std::nullopt;
  }

  void Close() override {
    DiscardUntil([&] { return send_requests_.empty(); });
    MPI_Request barrier{};
    MPI_Ibarrier(MPI_COMM_WORLD, &barrier);
    DiscardUntil([&] { return Completed(barrier) && receives_.empty(); });
    MPI_Finalize();
  }

 private:
  static constexpr int kTag = 0;

  struct Receive {
    Frame frame;
    MPI_Request request{};
  };

  void ReleaseCompletedSends() {
    if (send_requests_.empty()) return;
    int completed = 0;
    std::vector<int> indices(send_requests_.size());
    MPI_Testsome(static_cast<int>(send_requests_.size()), send_requests_.data(), &completed, indices.data(),
                 MPI_STATUSES_IGNORE);
    for (size_t i = send_requests_.size(); i-- > 0;) {
      if (send_requests_[i] != MPI_REQUEST_NULL) continue;
      std::swap(send_requests_[i], send_requests_.back());
      std::swap(send_buffers_[i], send_buffers_.back());
      send_requests_.pop_back();
      send_buffers_.pop_back();
    }
  }

  void StartReceives() {
    // A probe that finds nothing runs MPI's progress engine, so a second one may find what that took in.
    for (int misses = 0; misses < 2;) {
      int found = 0;
      MPI_Message message{};
      MPI_Status status;
      MPI_Improbe(MPI_ANY_SOURCE, kTag, MPI_COMM_WORLD, &found, &message, &status);
      if (found == 0) {
        ++misses;
        continue;
      }
      int size = 0;
      MPI_Get_count(&status, MPI_BYTE, &size);
      Receive& receive = receives_.emplace_back();
      receive.frame.source = status.MPI_SOURCE;
      MPI_Imrecv(receive.frame.bytes.Extend(size), size, MPI_BYTE, &message, &receive.request);
    }
  }

  template <class Condition>
  void DiscardUntil(Condition reached) {
    while (!reached()) {
      if (!Poll()) std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
  }

  int rank_ = 0;
  int ranks_ = 1;
  std::vector<MPI_Request> send_requests_;
  std::vector<Buffer> send_buffers_;
  std::list<Receive> receives_;
};

}  // namespace

std::unique_ptr<Transport> MakeMpiTransport() { return std::make_unique<MpiTransport>(); }

std::optional<std::string> MpiLibrary() {
  std::string text(MPI_MAX_LIBRARY_VERSION_STRING, '\0');
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  // Build details follow: after a comma in Open MPI's, on further lines in MPICH's.
  text.resize(text.find_first_of(std::string_view(",\n\0", 3)));
  std::ranges::replace(text, '\t', ' ');
  return text;
}

}  // namespace muster

#else

std::unique_ptr<muster::Transport> muster::MakeMpiTransport() {
  throw Error("started as several ranks, but built without MPI; use --threads, or build with -DMUSTER_WITH_MPI=ON");
}

std::optional<std::string> muster::MpiLibrary() { return std::nullopt; }

#endif
