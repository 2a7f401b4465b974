#include "support/stages.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/random.h"

namespace muster::testing {
namespace {

std::string Show(const Column& column, Type type, size_t row) {
  if (column.IsNull(row)) return "~";
  switch (type.id()) {
    case Type::kUnsigned: return std::to_string(column.Get<uint64_t>(row));
    case Type::kInt: return std::to_string(column.Get<int64_t>(row));
    case Type::kDouble: return fmt::format("{}", column.Get<double>(row));
    default: return std::string(column.GetText(row));
  }
}

class TextRows final : public BatchSink {
 public:
  TextRows(const std::vector<Type>& types, const ScanSetup& setup) : types_(types), setup_(setup) {}

  void Consume(Worker& worker, const Batch& batch) override {
    if (setup_.on_batch) setup_.on_batch(worker);
    for (size_t row = 0; row < batch.rows(); ++row) {
      std::string text;
      for (size_t i = 0; i < types_.size(); ++i) text += (i == 0 ? "" : "|") + Show(batch.columns[i], types_[i], row);
      const std::scoped_lock lock(mutex_);
      MUSTER_CHECK(rows.emplace(std::pair(batch.input, batch.offsets[row]), text).second);
    }
  }
  void Finish(Worker& /*worker*/) override {}

  std::map<std::pair<uint64_t, uint64_t>, std::string> rows;

 private:
  const std::vector<Type>& types_;
  const ScanSetup& setup_;
  std::mutex mutex_;
};

}  // namespace

Task PairSource::Run(Worker& worker) {
  RowWriter writer(cluster_, out_);
  for (size_t i = worker.id(); i < pairs_.size(); i += cluster_.workers()) {
    writer.Add(worker, pairs_[i].first, pairs_[i].second);
  }
  writer.Finish(worker);
  co_return;
}

void PairSink::Consume(Worker& worker, std::string_view block) {
  const std::scoped_lock lock(mutex_);
  for (const Row row : Rows(block)) by_worker_[worker.id()].emplace_back(row.key(), row.value());
}

Pairs PairSink::InWorkerOrder() const {
  Pairs all;
  for (const auto& [worker, pairs] : by_worker_) all.insert(all.end(), pairs.begin(), pairs.end());
  return all;
}

Pairs PairSink::Sorted() const {
  Pairs all = InWorkerOrder();
  std::sort(all.begin(), all.end());
  return all;
}

std::string NumberBytes(uint64_t number) { return std::string(BytesOf(number)); }

Pairs RandomPairs(uint64_t seed, size_t count, size_t keys) {
  Random random(seed);
  Pairs pairs;
  for (size_t i = 0; i < count; ++i) {
    Random of_key(seed + 1 + random.Below(1 + random.Below(keys)));
    std::string key(of_key.Pick(std::array{0, 0, 7, 11, 12, 24, 130}), 'k');
    for (uint64_t more = of_key.Below(9); more > 0; --more) key += of_key.Pick(std::array{'\0', '\1', 'a', '\xFF'});
    pairs.emplace_back(key, NumberBytes(random.Below(1000)));
  }
  return pairs;
}

Scanned ScanFiles(const std::vector<std::string>& paths, const Format& format, const std::vector<Type>& types,
                  const ScanSetup& setup) {
  TextRows sink(types, setup);
  Scanned scanned{TryOn(setup.layout, [&](Runtime runtime) {
    const std::vector<Input> inputs = ListInputs(runtime.cluster, paths, false);
    Graph graph(runtime);
    graph.Add<Scan>(runtime.cluster, inputs, format, setup.split_bytes, std::vector<BatchSink*>{&sink});
    graph.Run();
  })};
  for (const auto& [position, row] : sink.rows) scanned.rows.push_back(row);
  return scanned;
}

Scanned ScanJson(const std::vector<std::string>& paths, const JsonOptions& options, const ScanSetup& setup) {
  std::vector<Type> types;
  types.reserve(options.fields.size());
  for (const JsonField& field : options.fields) types.push_back(field.type);
  return ScanFiles(paths, JsonFormat(options), types, setup);
}

JsonOptions Field(std::string_view path, Type type) { return {.fields = {{{ParseJsonPath(path)}, type}}}; }

}  // namespace muster::testing
