// The only file that calls MPI. Errors inside MPI are fatal, as is its default.
#include "cluster/transport/transport.h"

#ifdef MUSTER_WITH_MPI

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdlib>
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

void Await(MPI_Request& request, FunctionRef<void()> waiting) {
  for (int nap_us = 10; !Completed(request); nap_us = std::min(nap_us * 2, 1000)) {
    std::this_thread::sleep_for(std::chrono::microseconds(nap_us));
    waiting();
  }
}

bool Holds(int (*question)(int*)) {
  int answer = 0;
  question(&answer);
  return answer != 0;
}

// This process's part in MPI, which outlasts its jobs. They have a communicator of their own, so that the program
// around them can use the others.
class World {
 public:
  static World& Get() {
    static auto* const world = new World;  // MPI may be ended by the last of the exit handlers.
    return *world;
  }

  MPI_Comm Enter(FunctionRef<void()> waiting) {
    if (in_job_.exchange(true)) throw Error("among several ranks, only one job can run at a time");
    try {
      if (is_broken_) throw Error("an earlier job lost a rank, so MPI cannot be used again");
      if (process_ != getpid()) throw Error("a rank's child cannot take part in its jobs; give --no-launcher");
      Start(waiting);
      if (!Meet(true, waiting)) throw Error("another rank has ended; all ranks must run the same jobs");
    } catch (...) {
      in_job_ = false;
      throw;
    }
    return communicator_;
  }

  void Exit(bool closed) {
    is_broken_ = !closed;
    in_job_ = false;
  }

  void End() const {
    if (is_own_ && process_ == getpid() && !Holds(MPI_Finalized)) MPI_Finalize();
  }

 private:
  void Start(FunctionRef<void()> waiting) {
    if (Holds(MPI_Finalized)) throw Error("this process has ended MPI, which cannot be started again");
    if (communicator_ != MPI_COMM_NULL) return;
    // Serialized, not funneled: the main thread starts and ends MPI, and the network thread makes the other calls.
    int provided = 0;
    if (Holds(MPI_Initialized)) {
      MPI_Query_thread(&provided);
    } else {
      MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
      is_own_ = true;
      std::atexit([] { Get().End(); });
    }
    if (provided < MPI_THREAD_SERIALIZED) {
      throw Error(is_own_ ? "this MPI library was built without thread support"
                          : "MPI was started without threads; call MPI_Init_thread with MPI_THREAD_SERIALIZED");
    }
    if (arrival_ == MPI_REQUEST_NULL) MPI_Ibarrier(MPI_COMM_WORLD, &arrival_);  // Unlike the copying, it can be left.
    Await(arrival_, waiting);
    MPI_Comm_dup(MPI_COMM_WORLD, &communicator_);
    MPI_Comm_set_errhandler(communicator_, MPI_ERRORS_ARE_FATAL);
    // Whoever calls MPI_Finalize, it first deletes the attributes of MPI_COMM_SELF.
    const auto leave = [](MPI_Comm /*self*/, int /*key*/, void* /*value*/, void* /*state*/) {
      Get().Leave();
      return MPI_SUCCESS;
    };
    int key = 0;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, leave, &key, nullptr);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
  }

  void Leave() {
    if (is_broken_ || in_job_ || meeting_ != MPI_REQUEST_NULL) MPI_Abort(MPI_COMM_WORLD, kExitFailure);
    Meet(false, [] {});
  }

  // Ranks meet before each job, however long each takes to get there, and as they leave. Returns whether all stay.
  bool Meet(bool stays, FunctionRef<void()> waiting) {
    if (meeting_ == MPI_REQUEST_NULL) {
      if (all_stay_ == 0) return false;
      all_stay_ = stays ? 1 : 0;
      MPI_Iallreduce(MPI_IN_PLACE, &all_stay_, 1, MPI_INT, MPI_MIN, communicator_, &meeting_);
    }
    Await(meeting_, waiting);
    return all_stay_ != 0;
  }

  std::atomic<bool> in_job_ = false;
  const pid_t process_ = getpid();
  bool is_own_ = false;
  bool is_broken_ = false;
  MPI_Comm communicator_ = MPI_COMM_NULL;
  MPI_Request arrival_ = MPI_REQUEST_NULL;
  MPI_Request meeting_ = MPI_REQUEST_NULL;
  int all_stay_ = 1;
};

class MpiTransport final : public Transport {
 public:
  explicit MpiTransport(FunctionRef<void()> waiting) : communicator_(World::Get().Enter(waiting)) {
    MPI_Comm_rank(communicator_, &rank_);
    MPI_Comm_size(communicator_, &ranks_);
  }
  MpiTransport(const MpiTransport&) = delete;
  MpiTransport& operator=(const MpiTransport&) = delete;
  ~MpiTransport() override {
    if (!closed_) World::Get().Exit(false);
  }

  int rank() const override { return rank_; }
  int ranks() const override { return ranks_; }

  void Send(int to, Buffer frame) override {
    const Buffer& bytes = send_buffers_.emplace_back(std::move(frame));
    // A synchronous send completes only once it is matched, which lets Close tell that nothing is left in flight.
    MPI_Issend(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, to, kTag, communicator_,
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
    MPI_Ibarrier(communicator_, &barrier);
    DiscardUntil([&] { return Completed(barrier) && receives_.empty(); });
    closed_ = true;
    World::Get().Exit(true);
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
      MPI_Improbe(MPI_ANY_SOURCE, kTag, communicator_, &found, &message, &status);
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

  MPI_Comm communicator_;
  bool closed_ = false;
  int rank_ = 0;
  int ranks_ = 1;
  std::vector<MPI_Request> send_requests_;
  std::vector<Buffer> send_buffers_;
  std::list<Receive> receives_;
};

}  // namespace

std::unique_ptr<Transport> MakeMpiTransport(FunctionRef<void()> waiting) {
  return std::make_unique<MpiTransport>(waiting);
}

std::optional<WorldPlace> PlaceInMpi() {
  if (!Holds(MPI_Initialized) || Holds(MPI_Finalized)) return std::nullopt;
  WorldPlace place;
  MPI_Comm_rank(MPI_COMM_WORLD, &place.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &place.ranks);
  return place;
}

void EndMpi() { World::Get().End(); }

void AbortMpi() {
  if (PlaceInMpi()) MPI_Abort(MPI_COMM_WORLD, kExitFailure);
}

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

std::unique_ptr<muster::Transport> muster::MakeMpiTransport(FunctionRef<void()> /*waiting*/) {
  throw Error("started as several ranks, but built without MPI; use --threads, or build with -DMUSTER_WITH_MPI=ON");
}

std::optional<muster::WorldPlace> muster::PlaceInMpi() { return std::nullopt; }
void muster::EndMpi() {}
void muster::AbortMpi() {}
std::optional<std::string> muster::MpiLibrary() { return std::nullopt; }

#endif
