#include "job/command_line.h"

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "base/units.h"

namespace muster {
namespace {

[[noreturn]] void Refuse(const CommandLine::Option& option, std::string_view wanted, const std::string& text) {
  throw UsageError(fmt::format("{} takes {}, not {}", option.name, wanted, Excerpt(text)));
}

}  // namespace

CommandLine::CommandLine(const std::string& program, const std::string& description)
    : app_(std::make_unique<CLI::App>(description, program)) {
  app_->get_formatter()->column_width(32);
  app_->get_formatter()->label("REQUIRED", "(required)");
}

CommandLine::~CommandLine() = default;

void CommandLine::AddFlag(const std::string& name, const std::string& help, bool& target) {
  app_->add_flag_callback(name, [&target] { target = true; }, help)->group(group_);
}

void CommandLine::AddFlag(const std::string& name, const std::string& help, const std::function<void()>& act) {
  app_->add_flag_callback(name, act, help)->group(group_)->trigger_on_parse();
}

void CommandLine::Add(const Option& option, const std::function<void(const std::string&)>& take, int values) {
  const auto take_all = [take](const CLI::results_t& results) {
    for (const std::string& text : results) take(text);
    return true;
  };
  CLI::Option* const added = app_->add_option(option.name, take_all, option.help);
  added->type_name(option.value)->required(option.required)->group(group_)->expected(values);
  if (values < 0) added->allow_extra_args()->take_all();
  if (values < 0 && added->get_positional()) added->expected(1, -1);  // So that the usage line shows "INPUT...".
}

void CommandLine::AddText(const Option& option, std::string& target) {
  Add(option, [option, &target](const std::string& text) {
    if (text.empty()) Refuse(option, option.value, text);
    target = text;
  });
}

void CommandLine::AddRepeated(const Option& option, const std::function<void(const std::string&)>& take) {
  Add(option, take, -1);
  app_->get_option(option.name)->allow_extra_args(false);
}

void CommandLine::AddList(const Option& option, std::vector<std::string>& target) {
  Add(option, [&target](const std::string& text) { target.push_back(text); }, -1);
}

void CommandLine::AddCount(const Option& option, uint64_t least, uint64_t most, uint64_t& target) {
  Add(option, [option, least, most, &target](const std::string& text) {
    const std::optional<uint64_t> count = ParseCount(text);
    if (!count || *count < least || *count > most) {
      Refuse(option, fmt::format("a whole number from {} to {}", least, most), text);
    }
    target = *count;
  });
}

void CommandLine::AddCounts(const Option& option, uint64_t most, std::vector<uint64_t>& target) {
  static constexpr size_t kMostCounts = 256;
  Add(option, [option, most, &target](const std::string& text) {
    for (const std::string& item : CLI::detail::split(text, ',')) {
      const std::optional<uint64_t> count = ParseCount(TrimBlanks(item));
      if (!count || *count < 1 || *count > most || target.size() == kMostCounts) {
        Refuse(option, fmt::format("up to {} whole numbers from 1 to {}, like 1,2,4", kMostCounts, most), text);
      }
      if (std::ranges::count(target, *count) == 0) target.push_back(*count);
    }
  });
}

void CommandLine::AddSize(const Option& option, uint64_t least, uint64_t& target) {
  Add(option, [option, least, &target](const std::string& text) {
    const std::optional<uint64_t> size = ParseSize(text);
    if (!size || *size < least)
      Refuse(option, fmt::format("a size like 64M or 2G, from {} to 1000T", FormatSize(least)), text);
    target = *size;
  });
}

size_t CommandLine::ChoiceOf(const Option& option, const std::string& text) {
  const std::vector<std::string> choices = CLI::detail::split(option.value, '|');
  const auto choice = std::find(choices.begin(), choices.end(), text);
  if (choice == choices.end()) Refuse(option, option.value, text);
  return choice - choices.begin();
}

void CommandLine::Record(Given& record) {
  app_->final_callback([this, &record] {
    record = {{"the command", app_->get_name()}};
    for (const CLI::Option* option : app_->get_options()) {
      if (!option->empty()) record.emplace_back(option->get_name(), CLI::detail::join(option->results(), " "));
    }
  });
}

void CommandLine::Parse(Arguments arguments) {
  try {
    app_->parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::CallForHelp&) {
    throw Error(app_->help(), 0);
  } catch (const CLI::ExtrasError&) {
    // CLI11's own message lists them backwards.
    throw UsageError(
        fmt::format("not expected: {}; see {} --help", CLI::detail::join(app_->remaining(), " "), app_->get_name()));
  } catch (const CLI::ParseError& error) {
    throw UsageError(fmt::format("{}; see {} --help", error.what(), app_->get_name()));
  }
}

}  // namespace muster
