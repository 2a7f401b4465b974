#include "storage/input/peek.h"

#include "cluster/collectives.h"
#include "storage/input/input_contents.h"

namespace muster {

bool Peek(Cluster& cluster, Input& input, size_t bytes, Window& window) {
  Worker& worker = cluster.worker(0);
  const int reader = input.ranks.empty() ? 0 : input.ranks.front();
  Buffer head;
  if (cluster.rank() == reader) {
    if (input.size == kEndOfInput && !input.peeked) input.peeked = std::make_shared<PeekedPipe>();
    InputFile file(worker, input.path, input.size, input.peeked.get());
    file.KeepWhatIsRead();
    InputContents contents(file, input, worker, cluster.budget());
    head.Resize(bytes + 1);
    head.Resize(contents.Read(head.data(), head.size()));
    head.PushText(contents.name());
  }
  head = Buffer(Decide(cluster.network(), worker, head.view(), [&](const auto& all) { return Buffer(all[reader]); }));
  std::string name = head.PopText();
  const bool whole = head.size() <= bytes;
  head.Resize(std::min(head.size(), bytes));
  window.Adopt(std::move(head), std::move(name), 0);
  return whole;
}

}  // namespace muster
