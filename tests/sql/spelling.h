#pragma once

#include <string>

namespace muster::testing {

// What `spell` makes of 0 to count - 1.
template <class Spell>
std::string ListOf(int count, std::string_view separator, Spell spell) {
  std::string list = spell(0);
  for (int i = 1; i < count; ++i) list += std::string(separator) + spell(i);
  return list;
}

}  // namespace muster::testing
