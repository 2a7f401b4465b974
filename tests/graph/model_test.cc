// Every question of muster friends against plain sets, on in-process ranks with budgets that force hubs and passes.
#include <algorithm>
#include <set>

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "base/random.h"
#include "formats/edges/edge_reader.h"
#include "graph/friends.h"
#include "graph/list_join.h"
#include "support/files.h"
#include "support/layouts.h"

namespace muster::testing {
namespace {

// Users are numbers; `Name` spells them in the same order.
using Name = std::string (*)(int);

class Model {
 public:
  Model(bool directed, Name name) : name_(name) {
    Random random(directed ? 1 : 2);
    for (int row = 0; row < 2500; ++row) {
      const auto pick = [&] { return static_cast<int>(random.Percent(25) ? 70 * random.Below(3) : random.Below(200)); };
      const int a = pick();
      const int b = pick();
      text += name(a) + "," + name(b) + "\n";
      if (a != b) follows_[a].insert(b);
      if (a != b && !directed) follows_[b].insert(a);
    }
  }

  std::string Line(int a, int b, bool csv) const {
    std::string names;
    for (const int id : Mutual(a, b)) names += " " + name_(id);
    if (!csv) return fmt::format("[{}, {}]:{}\n", name_(a), name_(b), names);
    return fmt::format("{},{},{},{}\n", name_(a), name_(b), Mutual(a, b).size(), names.erase(0, 1));
  }

  std::string Lines(bool csv) const {
    std::string lines = csv ? "a,b,count,mutual\n" : "";
    ForEachPair([&](int a, int b) { lines += Line(a, b, csv); });
    return lines;
  }

  std::string PairsAndMutual() const {
    size_t pairs = 0;
    size_t mutual = 0;
    ForEachPair([&](int a, int b) { pairs += 1, mutual += Mutual(a, b).size(); });
    return fmt::format("pairs {}\nmutual {}\n", pairs, mutual);
  }

  std::string Suggestions(size_t k) const {
    std::string lines = "user,candidate,count\n";
    for (int user = 0; user < 200; ++user) {
      std::vector<std::pair<ptrdiff_t, int>> best;
      for (int other = 0; other < 200; ++other) {
        const auto count = std::ssize(Mutual(user, other));
        if (other != user && count > 0 && !Friends(user, other)) best.emplace_back(-count, other);
      }
      std::sort(best.begin(), best.end());
      best.resize(std::min(k, best.size()));
      for (const auto& [count, other] : best) lines += fmt::format("{},{},{}\n", name_(user), name_(other), -count);
    }
    return lines;
  }

  std::string text;

 private:
  bool Friends(int a, int b) const { return follows_[a].contains(b) && follows_[b].contains(a); }

  std::vector<int> Mutual(int a, int b) const {
    std::vector<int> mutual;
    std::ranges::set_intersection(follows_[a], follows_[b], std::back_inserter(mutual));
    return mutual;
  }

  void ForEachPair(const std::function<void(int, int)>& visit) const {
    for (int a = 0; a < 200; ++a) {
      for (const int b : follows_[a]) {
        if (a < b && Friends(a, b)) visit(a, b);
      }
    }
  }

  Name name_;
  std::array<std::set<int>, 200> follows_;
};

std::string RunFriends(const Layout& layout, graph::Options options, const TempDir& dir, bool in_parts = false) {
  const TempDir out;
  options.inputs = {dir / "edges"};
  options.out = in_parts ? out / "" : out / "file";
  RunOn(layout, [&](Runtime runtime) {
    Console console("test");
    Job job(runtime, {.split_bytes = 3000}, console);
    graph::FindFriends(job, options);
    job.PublishOutputs();
  });
  std::string text;
  for (const std::string& name : NamesIn(out.path())) {
    text += ReadFile(out / name);
    EXPECT_TRUE(text.empty() || text.back() == '\n');
  }
  return text;
}

// Whether the graph has hubs on this layout, and whether its lists take several passes.
template <class Id>
std::pair<bool, bool> PathsTaken(const Layout& layout, const TempDir& dir, bool directed) {
  std::pair<bool, bool> taken;
  RunOn(layout, [&](Runtime runtime) {
    Console console("test");
    Job job(runtime, {}, console);
    std::vector<Input> inputs = job.ListInputs({dir / "edges"});
    graph::EdgeStore edges(runtime);
    const Format format = EdgeFormat({});
    Graph reading(runtime);
    reading.Add<Scan>(runtime.cluster, inputs, format, 3000, std::vector<BatchSink*>{&edges});
    reading.Run();
    graph::Adjacency<Id> adjacency(runtime, edges, edges.TakeCensus(), directed);
    const graph::ListJoin<Id> join(runtime, adjacency, graph::ListJoin<Id>::Need::kFriendsFollowees);
    if (job.is_first_rank()) taken = {!adjacency.hubs.empty(), !join.single_pass()};
  });
  return taken;
}

template <class Id>
void ExpectAgreesWithTheModel(Name name) {
  constexpr Layout kTightest{1, 1, 8 * kKiB};
  std::vector<Layout> layouts(kHarshLayouts.begin(), kHarshLayouts.end());
  layouts.push_back(kTightest);
  for (const bool directed : {false, true}) {
    const Model model(directed, name);
    const TempDir dir;
    dir.Write("edges", model.text);
    EXPECT_EQ(PathsTaken<Id>(kHarshLayouts[0], dir, directed), std::pair(false, false));
    EXPECT_EQ(PathsTaken<Id>(kTightest, dir, directed), std::pair(true, true));
    const std::array expected = {model.Lines(false), model.Lines(true), model.PairsAndMutual(), model.Suggestions(3)};
    for (const Layout& layout : layouts) {
      SCOPED_TRACE(::testing::Message() << layout << (directed ? ", directed" : ""));
      EXPECT_EQ(RunFriends(layout, {.directed = directed}, dir), expected[0]);
      EXPECT_EQ(RunFriends(layout, {.directed = directed, .format = graph::OutputFormat::kCsv}, dir, true),
                expected[1]);
      EXPECT_NE(RunFriends(layout, {.directed = directed, .count = true}, dir).find(expected[2]), std::string::npos);
      EXPECT_EQ(RunFriends(layout, {.directed = directed, .suggest = 3}, dir), expected[3]);
      EXPECT_EQ(RunFriends(layout, {.directed = directed, .pair = {{name(70), name(9)}}}, dir),
                model.Line(9, 70, false));
    }
  }
}

TEST(FriendsModel, SmallIds) {
  ExpectAgreesWithTheModel<uint32_t>([](int id) { return std::to_string(id); });
}

TEST(FriendsModel, IdsOfUpTo64Bits) {
  ExpectAgreesWithTheModel<uint64_t>([](int id) { return std::to_string(id < 100 ? id : UINT64_MAX - 199 + id); });
}

TEST(FriendsModel, NegativeIds) {
  ExpectAgreesWithTheModel<uint64_t>([](int id) { return std::to_string(id == 0 ? INT64_MIN : id - 100); });
}

TEST(FriendsModel, TextIds) {
  ExpectAgreesWithTheModel<std::string_view>(
      [](int id) { return fmt::format("{:03}{}", id, id == 7 ? std::string(40, 'x') : ""); });
}

}  // namespace
}  // namespace muster::testing
