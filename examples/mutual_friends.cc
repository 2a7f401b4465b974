// mutual_friends FILE...: the textbook map, collate, reduce. It copies each list once for every friend; muster friends
// gives the same lines without doing so.
#include <algorithm>

#include <muster/muster.h>

using Id = std::uint64_t;
using Pair = std::pair<Id, Id>;
using List = std::vector<Id>;

int main(int argc, char** argv) {
  return muster::run(argc, argv, [](muster::Context& context) {
    const auto lists = context.edges(context.arguments())
                           .filter([](Pair edge) { return edge.first != edge.second; })
                           .flat_map<Pair>([](Pair edge, auto emit) {
                             emit(edge);
                             emit({edge.second, edge.first});
                           })
                           .distinct()
                           .group_by_key([](Id user, muster::Values<Id>& friends) {
                             List list;
                             for (const Id id : friends) list.push_back(id);
                             return std::pair(user, list);
                           });

    // Map: a user's list, under each pair that the user is in.
    const auto mapped = lists.flat_map<std::pair<Pair, List>>([](const auto& entry, auto emit) {
      for (const Id other : entry.second) emit({std::minmax(entry.first, other), entry.second});
    });

    // Collate and reduce: each pair has two lists.
    const auto lines = mapped.group_by_key([](Pair pair, muster::Values<List>& both) {
      auto list = both.begin();
      const List first = *list;
      List mutual;
      std::ranges::set_intersection(first, *++list, std::back_inserter(mutual));
      std::string line = '[' + std::to_string(pair.first) + ", " + std::to_string(pair.second) + "]:";
      for (const Id id : mutual) line += ' ' + std::to_string(id);
      return line;
    });
    lines.write("-");
  });
}
