// Tcl's lists and numbers as strings, and the words of a command.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"

namespace muster::spectra {

using Strings = std::vector<std::string>;

std::string List(const Strings& elements);
Strings SplitList(const std::string& list);

// Tcl's globs. A pattern also matches itself, whatever characters it has.
bool Matches(const std::string& name, const std::string& pattern);

// The keys of a map by name that match, in order.
template <class Map>
Strings MatchingNames(const Map& map, const std::string& pattern) {
  if (pattern.find_first_of("*?[\\") == std::string::npos) return map.contains(pattern) ? Strings{pattern} : Strings();
  Strings names;
  for (const auto& entry : map) {
    if (Matches(entry.first, pattern)) names.push_back(entry.first);
  }
  return names;
}

// Readies the library, if nothing has yet.
void StartTcl();

// With a leading ~ expanded, as Tcl's own commands do.
std::string NativePath(const std::string& path);

// Nothing is evaluated, and a leading 0 does not mean octal.
std::optional<double> ParseReal(std::string_view text);

// As Tcl writes a double: it reads back exactly.
std::string RealText(double value);

// The arguments of a command, taken from the left. Too few or too many throw Error, with the usage.
class Words {
 public:
  Words(Strings words, std::string_view usage) : words_(std::move(words)), usage_(usage) {}

  size_t left() const { return words_.size() - next_; }
  bool AtOption() const { return left() > 0 && words_[next_].starts_with('-'); }

  bool TakeIf(std::string_view word) { return left() > 0 && words_[next_] == word && ++next_ > 0; }
  std::string Take() {
    if (left() == 0) Refuse();
    return words_[next_++];
  }

  // These take the last of them.
  std::string Last() { return left() > 1 ? Refuse() : Take(); }
  std::string LastOr(const std::string& otherwise) { return left() == 0 ? otherwise : Last(); }
  Strings OneOrMore() {
    if (left() == 0) Refuse();
    return Rest();
  }
  Strings Rest() {
    return {words_.begin() + static_cast<ptrdiff_t>(std::exchange(next_, words_.size())), words_.end()};
  }
  void End() const {
    if (left() > 0) Refuse();
  }

  [[noreturn]] std::string Refuse() const { throw Error("usage: " + std::string(usage_)); }

 private:
  Strings words_;
  std::string_view usage_;
  size_t next_ = 0;
};

}  // namespace muster::spectra
