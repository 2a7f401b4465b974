// page_rank FILE...: the ten highest-ranked nodes of a directed graph, after twenty rounds.
#include <cinttypes>
#include <cstdio>

#include <muster/muster.h>

using muster::ExactSum;
using Id = std::uint64_t;
using Rank = std::pair<Id, double>;
using Share = std::pair<Id, ExactSum>;

constexpr double kDamping = 0.85;

int main(int argc, char** argv) {
  return muster::run(argc, argv, [](muster::Context& context) {
    // Every node, with the nodes that it links to.
    using Link = std::pair<Id, std::optional<Id>>;
    const auto links = context.edges(context.arguments())
                           .flat_map<Link>([](auto edge, auto emit) {
                             emit(edge);
                             emit({edge.second, std::nullopt});
                           })
                           .distinct()
                           .group_by_key([](Id node, auto& targets) {
                             std::vector<Id> list;
                             for (const std::optional<Id>& target : targets) {
                               if (target) list.push_back(*target);
                             }
                             return std::pair(node, list);
                           })
                           .keep();
    const auto nodes = static_cast<double>(links.count());

    auto ranks = links.map([&](const auto& node) { return Rank(node.first, 1 / nodes); });
    for (int round = 0; round < 20; ++round) {
      const auto ranked = links.join(ranks);
      // A node without links shares its rank with all. Put off, this sum comes from the same join as the shares.
      const auto unlinked = ranked.filter([](const auto& node) { return node.second.first.empty(); })
                                .map([](const auto& node) { return ExactSum(node.second.second); })
                                .reduce(muster::later, ExactSum(), std::plus());
      const auto shares = ranked.flat_map<Share>([](const auto& node, auto emit) {
        const auto& [targets, rank] = node.second;
        emit({node.first, ExactSum()});
        for (const Id target : targets) emit({target, ExactSum(rank / static_cast<double>(targets.size()))});
      });
      const auto received = shares.reduce_by_key(std::plus()).keep();
      const double base = (1 - kDamping + kDamping * unlinked.get().value()) / nodes;
      ranks =
          received.map([=](const Share& share) { return Rank(share.first, base + kDamping * share.second.value()); });
    }

    for (const auto& [node, rank] : ranks.top_k(10, &Rank::second)) {
      if (context.rank() == 0) std::printf("%" PRIu64 " %.17g\n", node, rank);
    }
  });
}
