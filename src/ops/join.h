#pragma once

#include <map>

#include "cluster/tree.h"
#include "ops/local_join.h"
#include "ops/rows/key_sample.h"
#include "ops/shuffle.h"

namespace muster {

// Matches left rows with right rows that have the same key. An empty key is null: it matches nothing, and its row is
// never sent anywhere.
//
// Both sides wait where they arrive until all workers have compared sizes and samples. A small right side is then
// broadcast, and the left stays put. Otherwise rows go to the owner of their key; but the rows of a key that is hot on
// one side are dealt round all workers, and its rows on the other side are broadcast.
class Join final : public Stage {
 public:
  class Consumer {
   public:
    virtual ~Consumer() = default;
    // In no particular order.
    virtual void Take(Worker& worker, Row left, std::optional<std::string_view> right) = 0;
    virtual void Finish(Worker& worker) = 0;
  };

  // Collective.
  Join(Runtime runtime, JoinKind kind, Consumer& consumer, KeyNames names = {});

  RowSink& left() { return left_; }
  RowSink& right() { return right_; }

  Task Run(Worker& worker) override;
  bool Serve(Worker& worker) override;

 private:
  class Side final : public RowSink {
   public:
    struct Part {
      explicit Part(Runtime runtime) : unsent(runtime), sample(runtime.cluster), received(runtime) {}

      RowLog unsent;
      KeySample sample;
      bool finished = false;
      RowLog received;
    };

    explicit Side(Runtime runtime) : parts(runtime.cluster.threads(), runtime), shuffle(runtime.cluster) {}

    void Consume(Worker& worker, std::string_view block) override;
    void Finish(Worker& worker) override { parts[worker].finished = true; }
    bool Serve(Worker& worker);
    void Broadcast(Worker& worker, int workers, Row row);

    PerWorker<Part> parts;
    Shuffle shuffle;
  };

  enum class Hot : uint8_t { kOnLeft, kOnRight };
  struct Plan {
    explicit Plan(std::string_view announced);
    std::optional<Hot> HeatOf(std::string_view key) const;

    bool broadcast_right = false;
    std::map<std::string_view, Hot> hot_keys;
  };

  Buffer MakePlan(std::string_view reports) const;
  void SendLeft(Worker& worker, const Plan& plan);
  void SendRight(Worker& worker, const Plan& plan);
  void JoinReceived(Worker& worker, const Plan& plan);

  Runtime runtime_;
  const JoinKind kind_;
  Consumer& consumer_;
  const KeyNames names_;
  Side left_;
  Side right_;
  Tree plan_;
  Tree all_sent_;
};

}  // namespace muster
