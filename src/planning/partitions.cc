// Records are first counted by (key, from, group), so that all else is done once for each distinct combination.
// A second aggregate then counts each key's values, and finds the distinct pairs of a worker and a group.
#include "planning/partitions.h"

#include "base/hash.h"
#include "cluster/collectives.h"
#include "ops/aggregate.h"
#include "ops/top_k.h"

namespace muster::planning {
namespace {

constexpr uint64_t kHeaviestKeys = 5;

uint32_t Fnv1a(std::string_view text) {
  uint32_t hash = 2166136261;
  for (const char c : text) hash = (hash ^ static_cast<uint8_t>(c)) * 16777619;
  return hash;
}

// Begins the key of a row of the second aggregate. A key's value follows it or, with a worker count, a group.
struct Label {
  static constexpr uint16_t kNoCount = UINT16_MAX;

  uint16_t key = 0;
  uint16_t count = kNoCount;  // Its index.
  uint32_t worker = 0;
};

// As a sink, it takes the rows of the second aggregate.
class Census final : public RowSink {
 public:
  Census(Cluster& cluster, const Question& question)
      : cluster_(cluster), question_(question), lanes_(cluster.threads()) {
    KeyAnswer empty;
    for (const uint64_t workers : question.worker_counts) empty.partitions.push_back({std::vector<uint64_t>(workers)});
    for (int thread = 0; thread < cluster.threads(); ++thread)
      lanes_.at(thread).answers.assign(question.keys.size(), empty);
  }

  RowSink& AddTo(Graph& graph, const std::function<KeySpeller()>& make_speller) {
    for (int thread = 0; thread < cluster_.threads(); ++thread) lanes_.at(thread).spell = make_speller();
    for (size_t key = 0; key < question_.keys.size(); ++key) {
      const auto keep = [this, key](Worker& worker, uint64_t /*place*/, Row row) {
        const Buffer packed(row.key().substr(sizeof(uint64_t)));
        heaviest_[key].push_back(
            {std::string(lanes_[worker].spell(kShared + key, packed.view())), ~KeyAt(row.key(), 0)});
      };
      rankings_.emplace_back(cluster_.threads(), cluster_,
                             graph.Add<TopK>(graph.runtime(), TopK::Limit{kHeaviestKeys}, keep));
    }
    const auto step = [&](auto member, RowSink& next) -> RowSink& {
      auto& counts = graph.Add<Aggregate>(graph.runtime(), sums_, graph.NextResultRank(), next);
      return graph.Add<Transform>(cluster_, std::bind_front(member, this), counts);
    };
    return step(&Census::Combine, step(&Census::Place, *this));
  }

  void Consume(Worker& worker, std::string_view block) override {
    for (const Row row : Rows(block)) Tally(worker, row);
  }
  void Finish(Worker& worker) override {
    for (PerWorker<RowWriter>& ranking : rankings_) ranking[worker].Finish(worker);
  }

  // Collective.
  std::vector<KeyAnswer> Answers() {
    const auto for_each_count = [](std::vector<KeyAnswer>& answers, auto visit) {
      for (KeyAnswer& answer : answers) {
        visit(answer.distinct);
        for (Partition& partition : answer.partitions) {
          visit(partition.moved);
          visit(partition.intermediate_rows);
          std::ranges::for_each(partition.loads, visit);
        }
      }
    };
    std::vector<uint64_t> sums;
    for (int thread = 0; thread < cluster_.threads(); ++thread) {
      size_t at = 0;
      for_each_count(lanes_.at(thread).answers, [&](uint64_t count) {
        if (at == sums.size()) sums.push_back(0);
        sums[at++] += count;
      });
    }
    sums = AllSum(cluster_.network(), cluster_.worker(0), std::move(sums));
    std::vector<KeyAnswer> answers = std::move(lanes_.at(0).answers);
    size_t at = 0;
    for_each_count(answers, [&](uint64_t& count) { count = sums[at++]; });
    for (size_t key = 0; key < answers.size(); ++key) answers[key].heaviest = std::move(heaviest_[key]);
    return answers;
  }

 private:
  struct Lane {
    KeySpeller spell;
    std::vector<KeyAnswer> answers;
    std::array<std::string_view, 2> shared;  // The present record's `from` and group.
    size_t turn = 0;                         // Which of the record's rows comes next.
    Buffer key;
  };

  // A record's rows are its `from`, its group, and then its keys.
  void Combine(Worker& worker, Row row, RowWriter& out) {
    Lane& lane = lanes_[worker];
    const size_t turn = std::exchange(lane.turn, lane.turn + 1 == kShared + question_.keys.size() ? 0 : lane.turn + 1);
    if (turn < kShared) {
      lane.shared[turn] = row.key();
      return;
    }
    lane.key.Clear();
    lane.key.Put(static_cast<uint16_t>(turn - kShared));
    for (const std::string_view part : {row.key(), lane.shared[0], lane.shared[1]}) lane.key.PutText(part);
    out.Add(worker, lane.key.view(), BytesOf(uint64_t{1}));
  }

  void Place(Worker& worker, Row row, RowWriter& out) {
    Lane& lane = lanes_[worker];
    ByteReader in(row.key());
    const auto key = in.Get<uint16_t>();
    const std::string_view value = in.GetText();
    const std::string_view from = in.GetText();
    const std::string_view group = in.GetText();
    const auto rows = Load<uint64_t>(row.value().data());
    const auto emit = [&](Label label, std::string_view rest) {
      lane.key.Clear();
      lane.key.Put(label);
      lane.key.Append(rest);
      out.Add(worker, lane.key.view(), row.value());
    };
    emit({key}, value);
    const uint64_t hash = HashOf(lane, kShared + key, value);
    const uint64_t hash_now = question_.from ? HashOf(lane, 0, from) : hash;
    for (size_t count = 0; count < question_.worker_counts.size(); ++count) {
      Partition& partition = lane.answers[key].partitions[count];
      const uint32_t owner = OwnerOf(hash, partition.loads.size());
      partition.loads[owner] += rows;
      partition.moved += owner == OwnerOf(hash_now, partition.loads.size()) ? 0 : rows;
      if (question_.group_by) emit({key, static_cast<uint16_t>(count), owner}, group);
    }
  }

  void Tally(Worker& worker, Row row) {
    Lane& lane = lanes_[worker];
    const auto label = Load<Label>(row.key().data());
    if (label.count != Label::kNoCount) {
      ++lane.answers[label.key].partitions[label.count].intermediate_rows;
      return;
    }
    ++lane.answers[label.key].distinct;
    lane.key.Clear();
    PutKey(lane.key, ~Load<uint64_t>(row.value().data()));
    lane.key.Append(row.key().substr(sizeof label));
    rankings_[label.key][worker].Add(worker, lane.key.view(), {});
  }

  uint64_t HashOf(Lane& lane, size_t asked, std::string_view packed) const {
    return question_.hash == Hash::kEngine ? HashBytes(packed) : Fnv1a(lane.spell(asked, packed));
  }
  uint32_t OwnerOf(uint64_t hash, size_t workers) const {
    return question_.hash == Hash::kEngine ? PartOfHash(hash, static_cast<int>(workers)) : hash % workers;
  }

  static constexpr size_t kShared = 2;

  Cluster& cluster_;
  const Question& question_;
  const SumCombiner sums_{1};
  PerWorker<Lane> lanes_;
  std::deque<PerWorker<RowWriter>> rankings_;  // For each key.
  std::vector<std::vector<KeyCount>> heaviest_{question_.keys.size()};
};

}  // namespace

std::vector<KeyAnswer> CountPartitions(Cluster& cluster, const KeySource& source, const Question& question) {
  std::vector<KeyColumns> asked = {question.from.value_or(KeyColumns()), question.group_by.value_or(KeyColumns())};
  asked.insert(asked.end(), question.keys.begin(), question.keys.end());
  std::optional<Census> census;
  source(asked, [&](Graph& graph, const std::function<KeySpeller()>& make_speller) -> RowSink& {
    return census.emplace(cluster, question).AddTo(graph, make_speller);
  });
  return census->Answers();
}

}  // namespace muster::planning
