#include "cluster/tree.h"

namespace muster {
namespace {

// Ranks are numbered from the root. Clearing the lowest set bit of that number gives the parent's.
int PlaceInTree(const Network& network, int root) {
  return (network.rank() - root + network.ranks()) % network.ranks();
}

int Parent(const Network& network, int root) {
  const int place = PlaceInTree(network, root);
  return ((place & (place - 1)) + root) % network.ranks();
}

std::vector<int> Children(const Network& network, int root) {
  const int place = PlaceInTree(network, root);
  std::vector<int> children;
  for (int bit = 1; (place & bit) == 0 && place + bit < network.ranks(); bit *= 2) {
    children.push_back((place + bit + root) % network.ranks());
  }
  return children;
}

}  // namespace

Tree::Tree(Network& network, int threads, int root)
    : network_(network),
      threads_(threads),
      root_(root),
      parent_(Parent(network, root)),
      children_(Children(network, root)),
      channel_(network, [this](int, Buffer message) { return OnMessage(std::move(message)); }) {}

Task Tree::Collect(Worker& worker, std::function<void(Buffer)> take) {
  if (worker.thread() != 0) co_return;
  for (size_t missing = threads_ - 1 + children_.size(); missing > 0; --missing) {
    co_await Until([&] { return !parts_.empty(); });
    take(parts_.Take().value());
  }
}

void Tree::Pass(Worker& worker, Buffer part) {
  part.Put(IsTop(worker) ? Direction::kDown : Direction::kUp);
  channel_.Send(worker.thread() == 0 ? parent_ : network_.rank(), std::move(part));
}

Task Tree::Hear() {
  co_await Until([&] { return announced_.load(); });
}

Task Tree::Decide(Worker& worker, Buffer part, std::function<Buffer(std::string_view parts)> decide) {
  Task collect = Collect(worker, [&](Buffer other) { part.Append(other.view()); });
  co_await collect;
  if (IsTop(worker)) part = decide(part.view());
  Pass(worker, std::move(part));
  co_await Hear();
}

Task Tree::Barrier(Worker& worker) {
  return Decide(worker, {}, [](std::string_view) { return Buffer(); });
}

int Tree::OnMessage(Buffer message) {
  if (message.Pop<Direction>() == Direction::kUp) {
    parts_.Push(std::move(message));
    return 0;
  }
  for (const int child : children_) {
    Buffer copy(message.view());
    copy.Put(Direction::kDown);
    channel_.Send(child, std::move(copy));
  }
  announcement_ = std::move(message);
  announced_ = true;
  return Network::kEveryThread;
}

}  // namespace muster
