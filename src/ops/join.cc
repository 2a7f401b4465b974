#include "ops/join.h"

#include <algorithm>

#include "base/units.h"

namespace muster {
namespace {

constexpr uint64_t kLargestBroadcast = 16 * kMiB;

}  // namespace

void Join::Side::Consume(Worker& worker, std::string_view block) {
  Part& part = parts[worker];
  for (const Row row : Rows(block)) {
    if (!row.key().empty()) part.sample.Add(row.key());
  }
  part.unsent.Add(worker, block);
}

bool Join::Side::Serve(Worker& worker) {
  return shuffle.Serve(worker, [&](int, Buffer block) { parts[worker].received.Adopt(worker, std::move(block)); });
}

void Join::Side::Broadcast(Worker& worker, int workers, Row row) {
  for (int to = 0; to < workers; ++to) shuffle.Send(worker, to, row);
}

Join::Plan::Plan(std::string_view announced) {
  ByteReader in(announced);
  broadcast_right = in.Get<bool>();
  while (!in.done()) {
    const std::string_view key = in.GetText();
    hot_keys[key] = in.Get<Hot>();
  }
}

std::optional<Join::Hot> Join::Plan::HeatOf(std::string_view key) const {
  const auto hot = hot_keys.find(key);
  return hot == hot_keys.end() ? std::nullopt : std::optional(hot->second);
}

Join::Join(Runtime runtime, JoinKind kind, Consumer& consumer, KeyNames names)
    : runtime_(runtime),
      kind_(kind),
      consumer_(consumer),
      names_(std::move(names)),
      left_(runtime),
      right_(runtime),
      plan_(runtime.cluster.network(), runtime.cluster.threads(), 0),
      all_sent_(runtime.cluster.network(), runtime.cluster.threads(), 0) {}

bool Join::Serve(Worker& worker) {
  const bool served = left_.Serve(worker);
  return right_.Serve(worker) || served;
}

Task Join::Run(Worker& worker) {
  co_await Until([&] { return left_.parts[worker].finished && right_.parts[worker].finished; });
  Buffer report;
  for (Side::Part* part : {&left_.parts[worker], &right_.parts[worker]}) {
    Buffer sample;
    part->sample.AppendTo(sample);
    part->sample.Report(worker, names_, true);
    report.Put(part->unsent.bytes());
    report.PutText(sample.view());
  }
  Task agree = plan_.Decide(worker, std::move(report), [this](std::string_view all) { return MakePlan(all); });
  co_await agree;

  const Plan plan(plan_.announcement());
  SendRight(worker, plan);
  SendLeft(worker, plan);
  co_await right_.shuffle.Flush(worker);
  co_await left_.shuffle.Flush(worker);
  co_await all_sent_.Barrier(worker);
  JoinReceived(worker, plan);
  consumer_.Finish(worker);
}

Buffer Join::MakePlan(std::string_view reports) const {
  std::array<uint64_t, 2> bytes{};
  std::array<Buffer, 2> samples;
  for (ByteReader in(reports); !in.done();) {
    for (const size_t side : {0, 1}) {
      bytes[side] += in.Get<uint64_t>();
      samples[side].Append(in.GetText());
    }
  }
  const Cluster& cluster = runtime_.cluster;
  const bool broadcast_right = bytes[1] <= std::min(kLargestBroadcast, cluster.sizing().worker_bytes / 64) &&
                               bytes[1] * cluster.workers() <= bytes[0] + bytes[1];
  Buffer plan;
  plan.Put(broadcast_right);
  if (broadcast_right) return plan;

  std::map<std::string_view, std::array<double, 2>> rows;
  double total = 0;
  for (const size_t side : {0, 1}) {
    for (const KeySample::Weighted& key : KeySample::Merge(samples[side].view())) {
      rows[key.key][side] = key.rows;
      total += key.rows;
    }
  }
  for (const auto& [key, count] : rows) {
    // Hot is a quarter of a worker's fair share. A key that the sample cut short may stand for many.
    if (std::max(count[0], count[1]) * 4 * cluster.workers() <= total || key.size() == KeySample::kKeyBytes) continue;
    plan.PutText(key);
    plan.Put(count[0] >= count[1] ? Hot::kOnLeft : Hot::kOnRight);
  }
  return plan;
}

void Join::SendLeft(Worker& worker, const Plan& plan) {
  const PhaseScope phase(worker.recorder(), Phase::kSend);
  const int workers = runtime_.cluster.workers();
  int turn = worker.id();
  left_.parts[worker].unsent.Drain(worker, [&](std::string_view block) {
    for (const Row row : Rows(block)) {
      const std::optional<Hot> hot = plan.HeatOf(row.key());
      if (row.key().empty()) {
        if (kind_ == JoinKind::kLeft) consumer_.Take(worker, row, std::nullopt);
      } else if (plan.broadcast_right) {
        left_.parts[worker].received.Add(worker, row.bytes());
      } else if (!hot) {
        left_.shuffle.Send(worker, left_.shuffle.PartitionOf(row.key()), row);
      } else if (hot == Hot::kOnLeft) {
        left_.shuffle.Send(worker, turn = (turn + 1) % workers, row);
      } else if (kind_ == JoinKind::kSemi) {
        consumer_.Take(worker, row, std::nullopt);  // The sample has seen its match.
      } else {
        left_.Broadcast(worker, workers, row);
      }
    }
  });
}

void Join::SendRight(Worker& worker, const Plan& plan) {
  const PhaseScope phase(worker.recorder(), Phase::kSend);
  const int workers = runtime_.cluster.workers();
  int turn = worker.id();
  right_.parts[worker].unsent.Drain(worker, [&](std::string_view block) {
    for (const Row row : Rows(block)) {
      if (row.key().empty()) continue;
      const std::optional<Hot> hot = plan.HeatOf(row.key());
      if (plan.broadcast_right || hot == Hot::kOnLeft) {
        right_.Broadcast(worker, workers, row);
      } else if (!hot) {
        right_.shuffle.Send(worker, right_.shuffle.PartitionOf(row.key()), row);
      } else if (kind_ != JoinKind::kSemi) {
        right_.shuffle.Send(worker, turn = (turn + 1) % workers, row);
      }
    }
  });
}

void Join::JoinReceived(Worker& worker, const Plan& plan) {
  const auto emit = [&](Row left, std::optional<std::string_view> right) {
    // A broadcast left row has matches, even if this worker was dealt none of them.
    if (right || plan.HeatOf(left.key()) != Hot::kOnRight) consumer_.Take(worker, left, right);
  };
  JoinLocally(runtime_, worker, kind_, left_.parts[worker].received, right_.parts[worker].received, emit);
}

}  // namespace muster
