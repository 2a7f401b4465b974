// Sources and sinks for tests.
#pragma once

#include <mutex>

#include "exec/graph.h"
#include "exec/scan.h"
#include "formats/json/json_reader.h"
#include "support/layouts.h"

namespace muster::testing {

using Pair = std::pair<std::string, std::string>;
using Pairs = std::vector<Pair>;

// Deals rows to the workers in turn.
class PairSource final : public Stage {
 public:
  PairSource(Cluster& cluster, const Pairs& pairs, RowSink& out) : cluster_(cluster), pairs_(pairs), out_(out) {}
  Task Run(Worker& worker) override;

 private:
  Cluster& cluster_;
  const Pairs& pairs_;
  RowSink& out_;
};

// Takes the rows of all ranks.
class PairSink final : public RowSink {
 public:
  void Consume(Worker& worker, std::string_view block) override;
  void Finish(Worker& /*worker*/) override { ++finished_; }

  int finished() const { return finished_; }
  const Pairs& of_worker(int id) { return by_worker_[id]; }
  Pairs InWorkerOrder() const;
  Pairs Sorted() const;

 private:
  std::mutex mutex_;
  std::map<int, Pairs> by_worker_;
  std::atomic<int> finished_ = 0;
};

// `count` rows with keys of many lengths and long common beginnings, drawn from about `keys`, and numbers for values.
Pairs RandomPairs(uint64_t seed, size_t count, size_t keys);

std::string NumberBytes(uint64_t number);

struct Scanned : Outcome {
  std::vector<std::string> rows;  // In input order; fields are joined by '|', and a null is "~".
};

struct ScanSetup {
  Layout layout;
  uint64_t split_bytes = 0;
  std::function<void(Worker&)> on_batch;
};

Scanned ScanFiles(const std::vector<std::string>& paths, const Format& format, const std::vector<Type>& types,
                  const ScanSetup& setup);
Scanned ScanJson(const std::vector<std::string>& paths, const JsonOptions& options, const ScanSetup& setup = {});

// Options that read one field.
JsonOptions Field(std::string_view path, Type type = Type::kText);

}  // namespace muster::testing
