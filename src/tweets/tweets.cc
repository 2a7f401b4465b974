// One scan feeds two aggregates, and those feed three ordered results:
//
//   scan -+- by author: tweets in all, and in each city -+- top authors by tweets   (task 1)
//         |                                              +- top authors by cities   (task 3)
//         +- by place name: tweets ----------------------- all places by tweets     (places.csv, summed for task 2)
#include "tweets/tweets.h"

#include <filesystem>

#include <fmt/core.h>

#include "base/encoded.h"
#include "base/scratch.h"
#include "base/units.h"
#include "cluster/collectives.h"
#include "exec/graph.h"
#include "exec/scan.h"
#include "formats/json/json_reader.h"
#include "ops/aggregate.h"
#include "ops/top_k.h"
#include "storage/input/input_file.h"
#include "tweets/answers.h"
#include "tweets/place_matcher.h"

namespace muster::tweets {
namespace {

constexpr std::string_view kAuthorPath = "data.author_id";
constexpr std::string_view kPlacePath = "includes.places[0].full_name";
constexpr size_t kLongestPlaceName = 1024;
constexpr size_t kAuthorColumn = 0;
constexpr size_t kPlaceColumn = 1;
constexpr size_t kNumberBytes = sizeof(uint64_t);

Format TweetFormat(const Job& job) {
  const auto bare_or_in_row = [](std::string_view path) {
    return std::vector{ParseJsonPath(path), ParseJsonPath(fmt::format("doc.{}", path))};
  };
  return JsonFormat({.fields = {{bare_or_in_row(kAuthorPath), Type::kUnsigned},
                                {bare_or_in_row(kPlacePath), Type::kText, kLongestPlaceName}},
                     .records = job.options().records,
                     .record_keys = {"data", "doc"},
                     .on_error = job.options().on_error});
}

// Counts each tweet for its author and for its place. An author's value is its tweets in all, then a count for each
// city.
class TweetCounter final : public BatchSink {
 public:
  // For each input, two counts: its tweets, and its rows with no tweet in them.
  using Census = std::vector<std::atomic<uint64_t>>;

  TweetCounter(Cluster& cluster, PlaceMatcher& matcher, size_t cities, Census& census, Aggregate& by_author,
               RowSink& by_place)
      : author_bytes_((1 + cities) * kNumberBytes),
        census_(census),
        by_author_(by_author),
        places_(cluster.threads(), cluster, matcher, by_place) {}

  void Consume(Worker& worker, const Batch& batch) override {
    const Column& author = batch.columns[kAuthorColumn];
    const Column& place = batch.columns[kPlaceColumn];
    std::array<std::string_view, kTweetsAtOnce> authors;
    std::array<int, kTweetsAtOnce> cities{};
    uint64_t tweets = 0;
    for (size_t row = 0; row < batch.rows();) {
      size_t count = 0;
      for (; row < batch.rows() && count < kTweetsAtOnce; ++row) {
        if (author.IsNull(row)) continue;
        authors[count] = {author.view().as<char>() + row * kNumberBytes, kNumberBytes};
        cities[count++] = place.IsNull(row) ? PlaceMatcher::kNoCity : places_[worker].Count(worker, place.GetText(row));
      }
      if (count > 0) CountForAuthors(worker, {authors.data(), count}, cities.data());
      tweets += count;
    }
    census_[2 * batch.input] += tweets;
    census_[2 * batch.input + 1] += batch.rows() - tweets;
  }

  void Flush(Worker& worker) { places_[worker].Flush(worker); }

  void Finish(Worker& worker) override {
    by_author_.Finish(worker);
    places_[worker].Finish(worker);
  }

 private:
  static constexpr size_t kTweetsAtOnce = 256;

  void CountForAuthors(Worker& worker, std::span<const std::string_view> authors, const int* cities) {
    std::array<char*, kTweetsAtOnce> counts{};
    Scratch rows;
    if (!by_author_.FindStates(worker, authors, author_bytes_, counts.data())) {
      rows->Reserve(authors.size() * (Row::kHeaderBytes + kNumberBytes + author_bytes_));
      for (size_t i = 0; i < authors.size(); ++i) {
        counts[i] = AppendRow(*rows, authors[i], author_bytes_);
        std::memset(counts[i], 0, author_bytes_);
      }
    }
    const auto add_one = [](char* count) { Store(count, Load<uint64_t>(count) + 1); };
    for (size_t i = 0; i < authors.size(); ++i) {
      add_one(counts[i]);
      if (cities[i] != PlaceMatcher::kNoCity) add_one(counts[i] + (1 + cities[i]) * kNumberBytes);
    }
    if (!rows->empty()) by_author_.Consume(worker, rows->view());
  }

  const size_t author_bytes_;
  Census& census_;
  Aggregate& by_author_;
  PerWorker<PlaceCounter> places_;
};

Graph::State StateOf(TweetCounter::Census& census) {
  return {[&census] { return Encoded(std::vector<uint64_t>(census.begin(), census.end())); },
          [&census](std::string_view saved) {
            for (size_t i = 0; const uint64_t count : decoded<std::vector<uint64_t>>(saved)) census[i++] += count;
          }};
}

uint64_t IdOf(Row author) { return Load<uint64_t>(author.key().data()); }

// Takes author rows. Keys are (tweets, descending; author).
RowSink& AddBusiestAuthors(Graph& graph, uint64_t top, Answers* answers) {
  auto& ranked = graph.Add<TopK>(graph.runtime(), TopK::Limit{.k = top, .tie_bytes = kNumberBytes},
                                 [answers](Worker& worker, uint64_t place, Row row) {
                                   answers->AddBusiestAuthor(worker, place, KeyAt(row.key(), 8), ~KeyAt(row.key(), 0));
                                 });
  const auto rekey = [](Worker& worker, Row author, RowWriter& out) {
    const std::array key = {BigEndian(~Load<uint64_t>(author.value().data())), BigEndian(IdOf(author))};
    out.Add(worker, BytesOf(key), "");
  };
  return graph.Add<Transform>(graph.cluster(), rekey, ranked);
}

// Takes author rows. Keys are (cities, descending; tweets in cities, descending; author).
RowSink& AddTravelledAuthors(Graph& graph, uint64_t top, Answers* answers) {
  auto& ranked =
      graph.Add<TopK>(graph.runtime(), TopK::Limit{.k = top}, [answers](Worker& worker, uint64_t place, Row row) {
        std::vector<uint64_t> tweets(row.value().size() / kNumberBytes);
        std::memcpy(tweets.data(), row.value().data(), row.value().size());
        answers->AddTravelledAuthor(worker, place, KeyAt(row.key(), 16), tweets);
      });
  const auto rekey = [](Worker& worker, Row author, RowWriter& out) {
    const std::string_view by_city = author.value().substr(kNumberBytes);
    uint64_t cities = 0;
    uint64_t tweets = 0;
    for (size_t at = 0; at < by_city.size(); at += kNumberBytes) {
      const auto count = Load<uint64_t>(by_city.data() + at);
      cities += count > 0 ? 1 : 0;
      tweets += count;
    }
    const std::array key = {BigEndian(~cities), BigEndian(~tweets), BigEndian(IdOf(author))};
    if (cities > 0) out.Add(worker, BytesOf(key), by_city);
  };
  return graph.Add<Transform>(graph.cluster(), rekey, ranked);
}

// Takes place rows. Keys are (tweets, descending; name).
RowSink& AddPlaces(Graph& graph, PlaceMatcher& matcher, Answers* answers) {
  auto& ranked =
      graph.Add<TopK>(graph.runtime(), TopK::Limit{}, [&matcher, answers](Worker& worker, uint64_t, Row row) {
        const std::string_view name = row.key().substr(kNumberBytes);
        answers->AddPlace(worker, name, ~KeyAt(row.key(), 0), matcher.Match(name).match);
      });
  const auto rekey = [](Worker& worker, Row place, RowWriter& out) {
    Buffer key;
    PutKey(key, ~Load<uint64_t>(place.value().data()));
    key.Append(place.key());
    out.Add(worker, key.view(), "");
  };
  return graph.Add<Transform>(graph.cluster(), rekey, ranked);
}

// Collective. Refuses an input that is not a dump of tweets, and returns how many tweets there are.
uint64_t CheckCensus(Job& job, const std::vector<Input>& inputs, const TweetCounter::Census& census) {
  const std::vector<uint64_t> counts = AllSum(job.network(), job.main_worker(), {census.begin(), census.end()});
  uint64_t tweets = 0;
  uint64_t others = 0;
  for (size_t input = 0; input < inputs.size(); ++input) {
    tweets += counts[2 * input];
    others += counts[2 * input + 1];
  }
  for (size_t input = 0; input < inputs.size(); ++input) {
    if (counts[2 * input] > 0) continue;
    const std::string complaint =
        fmt::format("{}: no tweet in {}: looked for {} and doc.{}", DisplayName(inputs[input].path),
                    FormatCountOf(counts[2 * input + 1], "record"), kAuthorPath, kAuthorPath);
    // An empty piece among others is harmless.
    if (counts[2 * input + 1] == 0 && tweets > 0) {
      job.Warn(complaint);
    } else {
      throw Error(complaint + (counts[2 * input + 1] > 0 ? "; --records KEY names a wrapper's array" : ""));
    }
  }
  if (others > 0) job.Note(FormatCountOf(others, "row") + " with no tweet");
  return tweets;
}

}  // namespace

void Analyse(Job& job, const Options& options) {
  Cluster& cluster = job.cluster();
  std::vector<Input> inputs = job.ListInputs(options.inputs);
  job.ProtectInput(options.gazetteer);
  // A folder of tweets often holds their gazetteer too. Names are compared, so that all ranks agree.
  const auto is_gazetteer = [&](const Input& input) {
    return std::filesystem::path(input.path).lexically_normal() ==
           std::filesystem::path(options.gazetteer).lexically_normal();
  };
  if (inputs.size() > 1) std::erase_if(inputs, is_gazetteer);
  const Gazetteer gazetteer = LoadGazetteer(cluster, options.gazetteer);
  if (job.checkpoint() != nullptr) job.RequireUnchanged("the gazetteer", Encoded(gazetteer));
  const std::vector<std::string> city_codes = CityCodes(gazetteer);
  const auto rule = options.rule == Rule::kState ? MakeStateRule(gazetteer) : MakeOriginalRule(gazetteer);
  PlaceMatcher matcher(cluster, *rule, city_codes);
  const auto for_host = job.gives_tables() ? std::make_unique<AnswerTables>(job) : nullptr;
  const auto answers =
      job.is_first_rank() ? std::make_unique<Answers>(job, options.folder, city_codes, for_host.get()) : nullptr;

  const SumCombiner author_sums(1 + city_codes.size());
  const SumCombiner place_sums(1);
  TweetCounter::Census census(2 * inputs.size());
  Graph graph(job.runtime(), job.checkpoint());
  auto& rankings = graph.Add<Tee>(std::vector{&AddBusiestAuthors(graph, options.top, answers.get()),
                                              &AddTravelledAuthors(graph, options.top, answers.get())});
  auto& by_author = graph.Add<Aggregate>(job.runtime(), author_sums, graph.NextResultRank(), rankings);
  RowSink& places = AddPlaces(graph, matcher, answers.get());
  auto& by_place = graph.Add<Aggregate>(job.runtime(), place_sums, graph.NextResultRank(), places);
  auto& counter = graph.Add<TweetCounter>(cluster, matcher, city_codes.size(), census, by_author, by_place);
  graph.Add<Scan>(cluster, inputs, TweetFormat(job), job.options().split_bytes, std::vector<BatchSink*>{&counter});
  graph.SaveInput(by_author);
  graph.SaveInput(by_place);
  graph.SaveState(StateOf(census));
  graph.FlushAtCuts([&](Worker& worker) { counter.Flush(worker); });
  graph.Run(Graph::Effects::kUnsaved);

  const uint64_t tweets = CheckCensus(job, inputs, census);
  if (answers) answers->Finish(tweets);
  job.PublishOutputs();  // First, so that the files appear even if nobody reads the tables to their end.
  if (answers && !for_host) answers->PrintTables();
}

}  // namespace muster::tweets
