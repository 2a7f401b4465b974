#include "cluster/collectives.h"

#include "cluster/tree.h"

namespace muster {
namespace {

// Folds the ranks' parts together on the way up; every rank hears what `finish` makes of the whole.
class AllReduce final : public Stage {
 public:
  using Fold = FunctionRef<void(Buffer& into, std::string_view part)>;
  using Finish = FunctionRef<Buffer(Buffer whole)>;

  static std::string Perform(Network& network, Worker& worker, Buffer mine, Fold fold, Finish finish) {
    AllReduce reduce(network, std::move(mine), fold, finish);
    Stage* const stage = &reduce;
    worker.Run({&stage, 1});
    return std::string(reduce.tree_.announcement());
  }

  Task Run(Worker& worker) override {
    Task collect = tree_.Collect(worker, [this](Buffer part) { fold_(value_, part.view()); });
    co_await collect;
    if (tree_.IsTop(worker)) value_ = finish_(std::move(value_));
    tree_.Pass(worker, std::move(value_));
    co_await tree_.Hear();
  }

 private:
  AllReduce(Network& network, Buffer mine, Fold fold, Finish finish)
      : value_(std::move(mine)), fold_(fold), finish_(finish), tree_(network, 1, 0) {}

  Buffer value_;
  Fold fold_;
  Finish finish_;
  Tree tree_;
};

}  // namespace

std::string Decide(Network& network, Worker& worker, std::string_view mine,
                   FunctionRef<Buffer(const std::vector<std::string_view>&)> decide) {
  Buffer labelled;
  labelled.Put(network.rank());
  labelled.PutText(mine);
  const auto concatenate = [](Buffer& into, std::string_view part) { into.Append(part); };
  return AllReduce::Perform(network, worker, std::move(labelled), concatenate, [&](Buffer whole) {
    std::vector<std::string_view> parts(network.ranks());
    for (ByteReader in(whole.view()); !in.done();) {
      const int rank = in.Get<int>();
      parts[rank] = in.GetText();
    }
    return decide(parts);
  });
}

std::vector<std::string> AllGather(Network& network, Worker& worker, std::string_view mine) {
  const std::string all = Decide(network, worker, mine, [](const std::vector<std::string_view>& parts) {
    Buffer out;
    for (const std::string_view part : parts) out.PutText(part);
    return out;
  });
  std::vector<std::string> parts;
  for (ByteReader in(all); !in.done();) parts.emplace_back(in.GetText());
  return parts;
}

std::string Broadcast(Network& network, Worker& worker, std::string_view mine) {
  return Decide(network, worker, network.rank() == 0 ? mine : "",
                [](const std::vector<std::string_view>& parts) { return Buffer(parts.front()); });
}

std::vector<uint64_t> AllSum(Network& network, Worker& worker, std::vector<uint64_t> mine) {
  Buffer packed;
  for (const uint64_t value : mine) packed.Put(value);
  const auto add = [](Buffer& into, std::string_view part) {
    MUSTER_CHECK(into.size() == part.size());
    for (size_t at = 0; at < part.size(); at += sizeof(uint64_t)) {
      Store(into.data() + at, Load<uint64_t>(into.data() + at) + Load<uint64_t>(part.data() + at));
    }
  };
  const std::string sums = AllReduce::Perform(network, worker, std::move(packed), add, std::identity());
  ByteReader in(sums);
  for (uint64_t& value : mine) value = in.Get<uint64_t>();
  return mine;
}

void Barrier(Network& network, Worker& worker) { AllSum(network, worker, {}); }

}  // namespace muster
