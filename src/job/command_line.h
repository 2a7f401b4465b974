#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace CLI {
class App;
}

namespace muster {

using Arguments = std::span<const char* const>;

// The options of one command. It wraps CLI11, whose header is too slow to compile more than once.
// Targets keep their value when an option is absent, and must outlive Parse.
class CommandLine {
 public:
  struct Option {
    std::string name;   // "--top", or a bare word for a positional argument.
    std::string value;  // "N"
    std::string help;
    bool required = false;
  };

  CommandLine(const std::string& program, const std::string& description);
  ~CommandLine();

  // Options added from here on are listed under this heading.
  void BeginGroup(const std::string& heading) { group_ = heading; }

  void AddFlag(const std::string& name, const std::string& help, bool& target);
  // `act` runs as soon as the flag is seen, so also when other arguments are then refused.
  void AddFlag(const std::string& name, const std::string& help, const std::function<void()>& act);
  void AddText(const Option& option, std::string& target);
  // For an option that may be given again and again.
  void AddRepeated(const Option& option, const std::function<void(const std::string&)>& take);
  void AddList(const Option& option, std::vector<std::string>& target);
  void AddCount(const Option& option, uint64_t least, uint64_t most, uint64_t& target);
  // As "1,2,4", each from 1 to `most`. Repeated ones count once.
  void AddCounts(const Option& option, uint64_t most, std::vector<uint64_t>& target);
  void AddSize(const Option& option, uint64_t least, uint64_t& target);

  // `option.value` lists the choices, as "a|b|c", in the order of the enum's values.
  template <class Enum>
  void AddChoice(const Option& option, Enum& target) {
    Add(option, [option, &target](const std::string& text) { target = static_cast<Enum>(ChoiceOf(option, text)); });
  }

  // `take` gets each value. A negative `values` allows any number.
  void Add(const Option& option, const std::function<void(const std::string&)>& take, int values = 1);

  // Has Parse write to `record` "the command", and the name and the values of each option that was given.
  using Given = std::vector<std::pair<std::string, std::string>>;
  void Record(Given& record);

  // Throws a usage error or, for --help, an Error with exit code 0 that holds the help.
  void Parse(Arguments arguments);

 private:
  static size_t ChoiceOf(const Option& option, const std::string& text);

  std::unique_ptr<CLI::App> app_;
  std::string group_ = "Options";
};

}  // namespace muster
