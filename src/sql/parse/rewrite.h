// One pass over a script's tokens turns DuckDB's forms into ones that PostgreSQL's grammar takes, and refuses by name
// what muster does not do.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace muster::sql {

// What GROUP BY ALL, ORDER BY ALL and FROM 'file' are rewritten with.
inline constexpr std::string_view kAllMarker = "\1all";
inline constexpr std::string_view kReadAnything = "\1read";
// And [1, 2], {'a': 1} and MAP {'a': 1}, as calls. The last two have each key before its value.
inline constexpr std::string_view kListFunction = "list_value";
inline constexpr std::string_view kStructFunction = "struct of";
inline constexpr std::string_view kMapFunction = "map of";
// Begins the name that stands for a list of literal_list.h. The list's text is the rest.
inline constexpr std::string_view kLiteralsMarker = "\1in";

struct Rewritten {
  // The byte of the script that the token at `place` came from.
  size_t Original(size_t place) const;

  // A name in the parse tree, as it was written. Names travel as numbers, since PostgreSQL lower-cases and cuts them.
  std::string Name(std::string_view parsed) const;

  std::string text;
  std::vector<std::pair<size_t, size_t>> places;  // Of each token: in `text`, and in the script.
  std::vector<std::string> names;
  size_t script_size = 0;
};

// Throws Refusal.
Rewritten Rewrite(const std::string& script);

}  // namespace muster::sql
