#include <sys/resource.h>

#include <csignal>
#include <thread>

#include <gmock/gmock.h>

#include "base/random.h"
#include "storage/spill/spill_store.h"
#include "support/files.h"
#include "support/memcached.h"

namespace muster::testing {
namespace {

using ::testing::HasSubstr;

std::string FailureOf(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

void ExpectKeepsBlocks(SpillStore& store) {
  Recorder recorder;
  Random random(1);
  std::vector<std::pair<SpillStore::Ticket, std::string>> held;
  const auto check_and_drop = [&](size_t i) {
    Buffer block;
    store.Get(recorder, held[i].first, block);
    EXPECT_TRUE(block.view() == held[i].second);
    store.Drop(held[i].first);
    held.erase(held.begin() + static_cast<ptrdiff_t>(i));
  };
  for (int i = 0; i < 200; ++i) {
    const std::string block = Repeat(std::to_string(random.Next()), i % 50 == 0 ? 150'000 : random.Between(1, 300));
    held.emplace_back(store.Put(recorder, block), block);
    if (random.Percent(40)) check_and_drop(random.Below(held.size()));
  }
  while (!held.empty()) check_and_drop(0);
}

TEST(DirectoryStore, KeepsBlocksAndShowsNoFile) {
  const TempDir dir;
  const auto store = OpenSpillStore(dir.path());
  ExpectKeepsBlocks(*store);
  EXPECT_THAT(NamesIn(dir.path()), ::testing::IsEmpty());
}

TEST(DirectoryStore, BlocksOfAnySizeReuseTheSpaceOfDroppedOnes) {
  const TempDir dir;
  const auto store = OpenSpillStore(dir.path());
  Recorder recorder;
  std::vector<SpillStore::Ticket> small(101);
  for (SpillStore::Ticket& ticket : small) ticket = store->Put(recorder, std::string(100, 's'));
  for (int i = 0; i < 100; ++i) store->Drop(small[i * 37 % 100]);
  const SpillStore::Ticket large = store->Put(recorder, std::string(9990, 'L'));
  EXPECT_EQ(large.address, 0U);
  EXPECT_EQ(store->Put(recorder, "0123456789").address, 9990U);
  EXPECT_EQ(store->Put(recorder, "next").address, 10'100U);
  Buffer block;
  store->Get(recorder, small.back(), block);
  EXPECT_EQ(block.view(), std::string(100, 's'));
}

TEST(DirectoryStore, AFullDiskIsAnError) {
  const TempDir dir;
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit small{1 << 20, before.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  Recorder recorder;
  const std::string failure = FailureOf([&] { OpenSpillStore(dir.path())->Put(recorder, std::string(2 << 20, 'x')); });
  setrlimit(RLIMIT_FSIZE, &before);
  EXPECT_THAT(failure, HasSubstr("cannot spill to " + dir.path()));
}

#ifdef MUSTER_WITH_MEMCACHED

TEST(MemcachedStore, KeepsToTheSmallestItemLimitAndLeavesNothing) {
  const Memcached usual;
  const Memcached small({"-I", "32k", "-o", "slab_chunk_max=16384"});
  ExpectKeepsBlocks(*OpenSpillStore(usual.url() + "," + small.address()));
  for (const Memcached* server : {&usual, &small}) {
    EXPECT_GT(server->Statistic("total_items"), 0U);
    EXPECT_EQ(server->Statistic("curr_items"), 0U);
  }
}

TEST(MemcachedStore, RunsDoNotShareKeysAndDamageIsFound) {
  const Memcached server;
  Recorder recorder;
  Buffer block;
  const auto store = OpenSpillStore(server.url());
  const SpillStore::Ticket ticket = store->Put(recorder, "ours");
  std::string key = server.Ask("lru_crawler metadump hash");
  OpenSpillStore(server.url())->Put(recorder, "other");
  store->Get(recorder, ticket, block);
  EXPECT_EQ(block.view(), "ours");

  key = key.substr(4, key.find(' ') - 4);
  for (size_t at = 0; (at = key.find("%3A")) != std::string::npos;) key.replace(at, 3, ":");
  ASSERT_EQ(server.Ask("replace " + key + " 0 0 4\r\noars"), "STORED\r\n");
  EXPECT_THAT(FailureOf([&] { store->Get(recorder, ticket, block); }), HasSubstr("came back damaged"));
}

TEST(MemcachedStore, AConnectionThatTheServerClosedIsMadeAgain) {
  const Memcached server({"-o", "idle_timeout=1"});
  Recorder recorder;
  const auto writer = OpenSpillStore(server.url());
  const auto reader = OpenSpillStore(server.url());
  const auto dropper = OpenSpillStore(server.url());
  writer->Put(recorder, "first");
  const SpillStore::Ticket kept = reader->Put(recorder, "kept");
  const SpillStore::Ticket dropped = dropper->Put(recorder, "dropped");
  while (server.Statistic("idle_kicks") < 3) std::this_thread::sleep_for(std::chrono::milliseconds(50));

  dropper->Drop(dropped);
  EXPECT_EQ(server.Statistic("curr_items"), 2U);
  Buffer block;
  EXPECT_EQ(FailureOf([&] { reader->Get(recorder, kept, block); }), "");
  EXPECT_EQ(block.view(), "kept");
  EXPECT_EQ(FailureOf([&] { writer->Put(recorder, std::string(200'000, 'x')); }), "");
  EXPECT_EQ(server.Statistic("curr_items"), 3U);
}

TEST(MemcachedStore, EvictionAFullServerAndADeadOneAreErrors) {
  Recorder recorder;
  Buffer block;
  const auto overfill = [&](const Memcached& server) {
    const auto store = OpenSpillStore(server.url());
    const SpillStore::Ticket first = store->Put(recorder, std::string(60'000, 'x'));
    for (int i = 0; i < 300; ++i) store->Put(recorder, std::string(60'000, 'x'));
    store->Get(recorder, first, block);
  };
  EXPECT_THAT(FailureOf([&] { overfill(Memcached({"-m", "4"})); }), HasSubstr("was evicted"));
  EXPECT_THAT(FailureOf([&] { overfill(Memcached({"-m", "4", "-M"})); }), HasSubstr("a server is full"));

  std::signal(SIGPIPE, SIG_IGN);
  Memcached server;
  const auto store = OpenSpillStore(server.url());
  const SpillStore::Ticket ticket = store->Put(recorder, "block");
  server.Kill();
  EXPECT_THAT(FailureOf([&] { store->Get(recorder, ticket, block); }), HasSubstr("a server failed"));
  EXPECT_THAT(FailureOf([&] { OpenSpillStore(server.url()); }), HasSubstr("no memcached server answers at 127.0.0.1:"));
  EXPECT_THAT(FailureOf([&] { OpenSpillStore("memcached://127.0.0.1:x"); }), HasSubstr("--spill takes"));
}

#endif

}  // namespace
}  // namespace muster::testing
