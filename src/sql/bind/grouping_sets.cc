#include "sql/bind/grouping_sets.h"

#include <algorithm>

#include "sql/parse/refusal.h"

namespace muster::sql {
namespace {

using Sets = std::vector<Exprs>;

void LimitSets(size_t count, size_t at) {
  constexpr size_t kMostSets = 256;
  if (count > kMostSets) throw Refusal{"this GROUP BY has over 256 grouping sets, the limit", at};
}

Sets Product(const Sets& a, const Sets& b, size_t at) {
  LimitSets(a.size() * b.size(), at);
  Sets sets;
  for (const Exprs& first : a) {
    for (const Exprs& second : b) sets.push_back(Joined(first, second));
  }
  return sets;
}

bool NamesSets(const Term& term) { return term.Calls("rollup") || term.Calls("cube") || term.Calls("grouping sets"); }

Sets SetsOf(const Term& term, FunctionRef<Exprs(const Term&)> bind) {
  if (term.Calls(kRowFunction)) return GroupingSetsOf(term.args, bind);
  if (!NamesSets(term)) return {bind(term)};
  Sets sets(term.Calls("grouping sets") ? 0 : 1);
  for (const Term& arg : term.args) {
    Sets own = SetsOf(arg, bind);
    if (term.Calls("grouping sets")) {
      sets.insert(sets.end(), own.begin(), own.end());
    } else if (own.size() > 1) {
      throw Refusal{"ROLLUP and CUBE take keys, or keys in brackets", arg.at};
    } else if (term.Calls("cube")) {
      sets = Product(sets, {own[0], {}}, term.at);
    } else {
      sets.insert(sets.begin(), Joined(sets.front(), own[0]));
    }
    LimitSets(sets.size(), term.at);
  }
  return sets;
}

}  // namespace

bool HasGroupingSets(const Terms& group) { return std::ranges::any_of(group, NamesSets); }

Sets GroupingSetsOf(const Terms& group, FunctionRef<Exprs(const Term&)> bind) {
  Sets sets(1);
  for (const Term& term : group) sets = Product(sets, SetsOf(term, bind), term.at);
  return sets;
}

}  // namespace muster::sql
