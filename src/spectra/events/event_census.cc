// Physics events are counted where they are read. The few items that tell the story of a run go to rank 0, in order.
#include "spectra/events/event_census.h"

#include <fmt/core.h>

#include "cluster/collectives.h"
#include "exec/graph.h"
#include "exec/scan.h"
#include "ops/top_k.h"
#include "storage/input/input_file.h"

namespace muster::spectra {
namespace {

constexpr size_t kMostSources = 65'536;

template <class Value>
Value& EntryOf(std::map<uint32_t, Value>& by_source, uint32_t source) {
  if (const auto known = by_source.find(source); known != by_source.end()) return known->second;
  Value& value = by_source[source];
  if (by_source.size() > kMostSources)
    throw Error("there are over 65,536 source ids, the limit; the data is probably corrupt");
  return value;
}

bool TellsOfTheRun(RingType type) { return type <= RingType::kEventCount && !NameOf(type).empty(); }

class Counter final : public BatchSink {
 public:
  // `story` gets rows of (input, offset), and the item followed by its format. A cut item has only the format.
  Counter(Cluster& cluster, RowSink& story)
      : cluster_(cluster), counts_(cluster.threads()), story_(cluster.threads(), cluster, story) {}

  void Consume(Worker& worker, const Batch& batch) override {
    ItemCounts& counts = counts_[worker];
    uint64_t events = 0;
    for (size_t row = 0; row < batch.rows(); ++row) {
      const std::string_view bytes = batch.columns[kItemColumn].GetText(row);
      const auto format = static_cast<int>(batch.columns[kFormatColumn].Get<uint64_t>(row));
      if (!bytes.empty()) {
        const RingItem item(bytes, format);
        if (item.type() == RingType::kPhysicsEvent) {
          ++events;
          CountEvent(counts, item);
          continue;
        }
        ++counts.by_type[static_cast<uint32_t>(item.type())];
        if (!TellsOfTheRun(item.type())) continue;
      }
      Buffer key;
      PutKey(key, batch.input);
      PutKey(key, batch.offsets[row]);
      story_[worker].Add(worker, key.view(), std::string(bytes) + static_cast<char>(format));
    }
    if (events > 0) counts.by_type[static_cast<uint32_t>(RingType::kPhysicsEvent)] += events;
  }
  void Finish(Worker& worker) override { story_[worker].Finish(worker); }

  // Collective.
  ItemCounts Total() {
    constexpr std::array kCountsByKey = {&ItemCounts::by_type, &ItemCounts::events_by_source,
                                         &ItemCounts::fragments_by_source};
    Buffer mine;
    for (int thread = 0; thread < cluster_.threads(); ++thread) {
      const ItemCounts& counts = counts_.at(thread);
      mine.Put(counts.physics_bytes);
      mine.Put(counts.built_events);
      for (const auto map : kCountsByKey) {
        mine.Put<uint64_t>((counts.*map).size());
        for (const auto& [id, count] : counts.*map) mine.Put(std::array<uint64_t, 2>{id, count});
      }
    }
    ItemCounts total;
    Decide(cluster_.network(), cluster_.worker(0), mine.view(), [&](const std::vector<std::string_view>& ranks) {
      for (const std::string_view bytes : ranks) {
        for (ByteReader in(bytes); !in.done();) {
          total.physics_bytes += in.Get<uint64_t>();
          total.built_events += in.Get<uint64_t>();
          for (const auto map : kCountsByKey) {
            for (auto left = in.Get<uint64_t>(); left > 0; --left) {
              const auto [id, count] = in.Get<std::array<uint64_t, 2>>();
              EntryOf(total.*map, id) += count;
            }
          }
        }
      }
      return Buffer();
    });
    return total;
  }

 private:
  static void CountEvent(ItemCounts& counts, const RingItem& item) {
    const RingFields body = item.body();
    counts.physics_bytes += body.size();
    if (const std::optional<BodyHeader> header = item.body_header()) ++EntryOf(counts.events_by_source, header->source);
    if (!IsBuilt(body)) return;
    ++counts.built_events;
    ForEachFragment(body, [&](const Fragment& fragment) { ++EntryOf(counts.fragments_by_source, fragment.source); });
  }

  Cluster& cluster_;
  PerWorker<ItemCounts> counts_;
  PerWorker<RowWriter> story_;
};

// Follows the runs through their items, in order.
class Story {
 public:
  Story(Job& job, const EventInputs& events, EventCensus& census) : job_(job), events_(events), census_(census) {}

  void Take(Row row) {
    const uint64_t input = KeyAt(row.key(), 0);
    const uint64_t offset = KeyAt(row.key(), sizeof input);
    const std::string_view bytes = row.value().substr(0, row.value().size() - 1);
    const std::string name = DisplayName(events_.inputs[input].path);
    if (std::exchange(input_, input) != input) format_ = static_cast<uint8_t>(row.value().back());
    if (bytes.empty()) {
      ++census_.truncated_inputs;
      return job_.Warn(CutShortWarning(name, offset));
    }
    try {
      Follow({bytes, format_});
    } catch (const Unreadable& corrupt) {
      throw InputError(name, offset, corrupt.what());
    }
  }

 private:
  void Follow(const RingItem& item) {
    using enum RingType;
    if (item.type() == kRingFormat) {
      const int declared = item.AsRingFormat();
      if (events_.options.format == 0) format_ = declared;
      census_.format_declared |= declared == census_.format;
    } else if (item.type() <= kResumeRun) {
      ChangeState(item);
    } else if (item.type() == kAbnormalEnd) {
      Current().died = true;
    } else if (item.type() == kEventCount) {
      const EventCount count = item.AsEventCount();
      EntryOf(Reached(count.elapsed_s).triggers, item.original_source().value_or(0)) = count.triggers;
    } else if (item.type() == kScalers || item.type() == kTimestampedScalers) {
      const Scalers scalers = item.AsScalers();
      scalers.AddTo(EntryOf(Reached(scalers.end_s).scalers, item.original_source().value_or(0)));
    } else {
      item.AsStrings();  // Only to check them.
    }
  }

  void ChangeState(const RingItem& item) {
    const StateChange change = item.AsStateChange();
    const bool begins = item.type() == RingType::kBeginRun;
    const Run& before = Current();
    if (before.number && (before.number != change.run || (begins && (before.ended || before.died))))
      census_.runs.emplace_back();
    Run& run = Reached(change.elapsed_s);
    if (!std::exchange(run.number, change.run)) run.title = change.title;
    if (begins) {
      run.began = run.began.value_or(change.unix_time);
      ++run.open_sources;
    } else if (item.type() == RingType::kEndRun) {
      run.end_s = std::max(run.end_s, change.elapsed_s);
      run.ended = --run.open_sources <= 0;
    }
  }

  Run& Current() { return census_.runs.empty() ? census_.runs.emplace_back() : census_.runs.back(); }
  Run& Reached(double elapsed_s) {
    Current().latest_s = std::max(Current().latest_s, elapsed_s);
    return Current();
  }

  Job& job_;
  const EventInputs& events_;
  EventCensus& census_;
  uint64_t input_ = UINT64_MAX;
  int format_ = 0;
};

}  // namespace

EventCensus TakeCensus(Job& job, const EventInputs& events) {
  EventCensus census{.format = events.options.format_of_first};
  Story story(job, events, census);
  Graph graph(job.runtime());
  auto& in_order = graph.Add<TopK>(job.runtime(), TopK::Limit{}, [&](Worker&, uint64_t, Row row) { story.Take(row); });
  auto& counter = graph.Add<Counter>(job.cluster(), in_order);
  graph.Add<Scan>(job.cluster(), events.inputs, RingFormat(events.options), job.options().split_bytes,
                  std::vector<BatchSink*>{&counter});
  graph.Run();
  census.counts = counter.Total();
  return census;
}

}  // namespace muster::spectra
