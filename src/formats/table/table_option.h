// The options of sources and sinks, before a format has given them a meaning.
#pragma once

#include <string>
#include <vector>

#include "base/error.h"

namespace muster {

// A usage error, with the place that the option gave.
class OptionError : public Error {
 public:
  OptionError(const std::string& cause, size_t at) : Error(cause, kExitUsage), at_(at) {}
  size_t at() const { return at_; }

 private:
  size_t at_;
};

struct TableOption {
  enum class Kind : uint8_t {
    kText,
    kWord,  // A number, true or false.
    kList,
    kStruct,  // Its items have names.
  };

  static TableOption Truth(std::string name, bool truth) {
    return {std::move(name), truth ? "true" : "false", Kind::kWord};
  }
  static TableOption Character(std::string name, char c) { return {std::move(name), std::string(1, c)}; }

  bool is_text() const { return kind == Kind::kText; }

  // These throw OptionError for a value of another kind.
  bool truth() const;
  uint64_t count() const;
  char character() const;
  std::vector<std::string> texts() const;  // One, or a list.

  // "NAME is WHAT"
  [[noreturn]] void Require(std::string_view what) const { throw OptionError(name + " is " + std::string(what), at); }

  bool operator==(const TableOption& other) const {
    return name == other.name && text == other.text && items == other.items;
  }

  std::string name;  // In lower case.
  std::string text;
  Kind kind = Kind::kText;
  std::vector<TableOption> items;
  size_t at = SIZE_MAX;  // Of its value and of its name, in whatever the user wrote.
  size_t name_at = SIZE_MAX;
};
using TableOptions = std::vector<TableOption>;

}  // namespace muster
