#pragma once

#include "cluster/transport/mailbox.h"
#include "cluster/worker.h"
#include "spectra/model/histogram.h"

namespace muster::spectra {

// What the root asks of the sink. Each kind reads the fields named beside it.
struct Request {
  enum class Kind : uint8_t {
    kCreate,         // id, axes, cell_type
    kDelete,         // id
    kClear,          // id
    kClearChannels,  // id
    kClearOutliers,  // id
    kSet,            // id, channels
    kRestore,        // id, axes, bytes: as StoredSpectrum::Restore
    kContents,       // id. The reply is the axes as a text, and then the cells.
    kChannel,        // id, channels. The reply is the Count of the first.
    kOutliers,       // id. The reply is Histogram::Outliers.
    kOpenFile,       // id, path, number: the FilterFormat, bytes to begin with
    kCloseFile,      // id
    kPublishFiles,
    kOutcome,      // number. Once all orders below that are done, the reply is the Outcome since the last such reply.
    kBind,         // id, bytes: a BoundSpectrum
    kUnbind,       // id: its slot
    kOpenDisplay,  // number: the bytes for spectra. The reply is the key.
    kRefreshDisplay,
    kOpenMirror,      // path: the address, number: the port. The reply is the port.
    kMirrors,         // The reply is a vector of Mirror.
    kStartDisplayer,  // words
    kPing,
  };

  Kind kind = Kind::kPing;
  uint32_t id = 0;
  uint64_t number = 0;
  std::vector<Axis> axes;
  CellType cell_type = CellType::kLong;
  std::vector<ChannelCount> channels;
  std::string path;
  std::string bytes;
  std::vector<std::string> words;
  uint64_t ticket = 0;  // 0 if it wants no reply.
};

// Requests from rank 0 to the sink, which takes them in order. Thread-safe, and collective to make.
class SinkLine {
 public:
  SinkLine(Network& network, int sink_rank);

  void Post(const Request& request);

  // Waits for the reply. If the sink refuses, throws its Error.
  Buffer Call(Worker& worker, Request request);

  // Grows with each request that changes counts.
  uint64_t edits() const { return edits_; }

  // The sink's end.
  bool HasRequest() const { return !requests_.empty(); }
  std::optional<Request> TakeRequest();
  void Reply(const Request& request, Buffer reply);
  void Refuse(const Request& request, const std::string& cause);

 private:
  enum class Sort : uint8_t { kRequest, kReply, kRefusal };

  void OnMessage(Buffer message);

  const int sink_rank_;
  Mailbox<Buffer> requests_;
  std::atomic<uint64_t> tickets_ = 0;
  std::atomic<uint64_t> edits_ = 0;
  std::mutex mutex_;
  std::map<uint64_t, std::pair<Sort, Buffer>> replies_;
  Channel channel_;
};

}  // namespace muster::spectra
