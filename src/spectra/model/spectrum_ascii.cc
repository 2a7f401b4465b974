#include <charconv>
#include <ctime>

#include <fmt/compile.h>
#include <fmt/ranges.h>

#include "base/text.h"
#include "spectra/model/spectrum_file.h"
#include "spectra/model/type_names.h"

namespace muster::spectra {
namespace {

// Six digits, as SpecTcl writes, unless that would move the limit.
std::string LimitText(double limit) {
  const auto exact = static_cast<float>(limit);
  std::string text = fmt::format("{:g}", limit);
  return static_cast<float>(std::stod(text)) == exact ? text : fmt::format("{}", exact);
}

std::string QuotedName(const std::string& name) {
  if (name.find_first_of("\r\n") != std::string::npos) {
    throw Error(fmt::format("{} has a line break, which only a JSON file can hold", Excerpt(name)));
  }
  return '"' + name + '"';
}

std::string ParameterLine(const SpectrumSpec& spec) {
  std::vector<std::string> lists;
  for (const std::vector<std::string>& names : spec.parameters) {
    std::vector<std::string> words(names.size());
    std::ranges::transform(names, words.begin(), QuotedName);
    if (spec.type == SpectrumType::kGammaSummary) words.emplace_back("\"\"");
    lists.push_back(fmt::to_string(fmt::join(words, " ")));
  }
  return fmt::format("({})", fmt::join(lists, spec.type == SpectrumType::kDeluxe ? ") (" : " "));
}

class AsciiReader {
 public:
  explicit AsciiReader(std::istream& in) : in_(in) {}

  SavedSpectrum Read() {
    SavedSpectrum saved;
    SpectrumSpec& spec = saved.spec;
    NextFilledLine("a spectrum");
    if (rest_.starts_with("\xEF\xBB\xBF")) rest_.remove_prefix(3);
    if (rest_.starts_with('[')) Fail("this looks like JSON; give -format json");
    const size_t name_end = rest_.rfind('"');
    if (!rest_.starts_with('"') || name_end == 0) Fail("expected a spectrum's name in quotes");
    spec.name = rest_.substr(1, name_end - 1);
    rest_.remove_prefix(name_end + 1);
    const std::vector<uint32_t> bins = Numbers<uint32_t>();

    NextLine("the date");
    NextFilledLine("the format level");
    const int level = Number<int>();
    NextFilledLine("the spectrum's type");
    spec.type = ParseSpectrumType(Word());
    spec.cell_type = ParseCellType(LowerCase(Word()));
    NextFilledLine("the parameters");
    ReadParameters(spec);
    ReadAxes(saved, bins, level);
    NextFilledLine("a line of dashes");
    if (!rest_.starts_with("--")) Fail("expected a line of dashes");
    const bool summary = IsSummary(spec.type);
    while (const std::optional<ChannelCount> channel = ReadChannel(summary ? 2 : bins.size()))
      saved.channels.push_back(*channel);
    in_ >> std::ws;
    return saved;
  }

 private:
  [[noreturn]] void Fail(std::string_view cause) const { throw Error(fmt::format("line {}: {}", line_number_, cause)); }

  void NextLine(std::string_view wanted) {
    ++line_number_;
    if (!std::getline(in_, line_)) Fail(fmt::format("the file ends where {} should be", wanted));
    if (line_.ends_with('\r')) line_.pop_back();
    rest_ = TrimBlanks(line_);
  }
  void NextFilledLine(std::string_view wanted) {
    for (NextLine(wanted); rest_.empty();) NextLine(wanted);
  }

  bool Skip(char c) {
    rest_ = TrimBlanks(rest_);
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::string_view Word() {
    rest_ = TrimBlanks(rest_);
    const std::string_view word = rest_.substr(0, rest_.find_first_of(" \t()"));
    rest_.remove_prefix(word.size());
    return word;
  }

  template <class T>
  T Number() {
    const std::string_view word = Word();
    T number{};
    const auto [end, error] = std::from_chars(word.begin(), word.end(), number);
    if (error != std::errc() || end != word.end()) {
      Fail(fmt::format("expected a {}number, not {}", std::is_integral_v<T> ? "whole " : "", Excerpt(word)));
    }
    return number;
  }

  // One or two, in parentheses.
  template <class T>
  std::vector<T> Numbers() {
    if (!Skip('(')) Fail(fmt::format("expected numbers in parentheses, not {}", Excerpt(rest_)));
    std::vector<T> numbers = {Number<T>()};
    if (Skip(')')) return numbers;
    numbers.push_back(Number<T>());
    if (!Skip(')')) Fail("expected ) after two numbers");
    return numbers;
  }

  // A name may hold quotes, so only one before a blank or a parenthesis ends it.
  std::string Name() {
    if (!Skip('"')) Fail("expected a parameter's name in quotes");
    size_t end = rest_.find('"');
    while (end < rest_.size() - 1 && std::string_view(" \t)").find(rest_[end + 1]) == std::string_view::npos)
      end = rest_.find('"', end + 1);
    if (end == std::string_view::npos) Fail("a parameter's name has no closing quote");
    std::string name(rest_.substr(0, end));
    rest_.remove_prefix(end + 1);
    return name;
  }

  void ReadParameters(SpectrumSpec& spec) {
    std::vector<std::vector<std::string>>& lists = spec.parameters;
    for (lists.emplace_back(); Skip('(');) {
      if (spec.type == SpectrumType::kDeluxe && !lists.back().empty()) lists.emplace_back();
      while (!Skip(')')) {
        std::string name = Name();
        if (name.empty() && spec.type == SpectrumType::kGammaSummary) {
          lists.emplace_back();
        } else {
          lists.back().push_back(std::move(name));
        }
      }
    }
    if (lists.size() > 1 && lists.back().empty()) lists.pop_back();
    if (!rest_.empty()) Fail("expected the parameters, in quotes and parentheses");
  }

  void ReadAxes(SavedSpectrum& saved, std::vector<uint32_t> bins, int level) {
    SpectrumSpec& spec = saved.spec;
    if (IsSummary(spec.type)) bins = {bins.back()};
    for (const uint32_t count : bins) spec.axes.push_back({0, count - 1.0, count});
    if (level < 2) return;
    NextFilledLine("the limits");
    std::vector<std::vector<double>> pairs;
    while (!rest_.empty()) pairs.push_back(Numbers<double>());
    if (pairs.size() < bins.size() || pairs.size() > 2) Fail("expected a pair of limits for each axis");
    // SpecTcl writes a second pair of equal numbers for two types. An s has its y axis in the first. A gd has lost that
    // axis, and counts the under- and overflow among its bins.
    const bool is_hollow = pairs.size() == 2 && pairs[1].size() == 2 && !(pairs[1][0] < pairs[1][1] - 1e-30);
    if (is_hollow && spec.type == SpectrumType::kSummary) pairs.pop_back();
    if (is_hollow && spec.type == SpectrumType::kDeluxe && bins.size() == 2 && std::ranges::min(bins) > 2) {
      for (uint32_t& count : bins) count -= 2;
      pairs[1] = {0, static_cast<double>(bins[1])};
      saved.lacks_y_limits = true;
    }
    // A summary's are the last.
    const size_t first = IsSummary(spec.type) ? pairs.size() - 1 : 0;
    for (size_t i = 0; i < bins.size(); ++i) {
      const std::vector<double>& limits = pairs[first + i];
      if (limits.size() != 2 || !(limits[0] < limits[1])) Fail("an axis needs a low and a high limit");
      spec.axes[i] = {limits[0], limits[1], bins[i]};
    }
  }

  std::optional<ChannelCount> ReadChannel(size_t dimensions) {
    NextFilledLine("a channel or the end line");
    const std::vector<int32_t> at = Numbers<int32_t>();
    if (at.front() == -1 || at.back() == -1) return std::nullopt;
    if (at.size() != dimensions)
      Fail(fmt::format("a channel of this spectrum has {} {}", dimensions, dimensions == 1 ? "index" : "indices"));
    // SpecTcl writes a strip chart's negative count as an unsigned one.
    const ChannelCount channel{
        static_cast<uint32_t>(at[0]), dimensions == 2 ? static_cast<uint32_t>(at[1]) : 0,
        TrimBlanks(rest_).starts_with('-') ? Number<int64_t>() : static_cast<int64_t>(Number<uint64_t>())};
    if (!rest_.empty()) Fail(fmt::format("{} follows the count", Excerpt(rest_)));
    return channel;
  }

  std::istream& in_;
  std::string line_;
  std::string_view rest_;
  uint64_t line_number_ = 0;
};

}  // namespace

void WriteAscii(const SpectrumSpec& spec, const Histogram& histogram, uint32_t unix_time, WriteText write) {
  const std::time_t time = unix_time;
  std::tm utc{};
  std::array<char, 32> date{};
  asctime_r(gmtime_r(&time, &utc), date.data());  // NOLINT(bugprone-unsafe-functions): the format is defined by it.
  const bool both_bins = histogram.is_2d() && spec.type != SpectrumType::kSummary;
  std::string text =
      fmt::format("{} ({}{})\n{} 3\n{} {} \n{}\n", QuotedName(spec.name),
                  both_bins ? fmt::format("{} ", histogram.axes[0].bins) : "", histogram.axes.back().bins, date.data(),
                  NameOf(spec.type), NameOf(spec.cell_type), ParameterLine(spec));
  for (const Axis& axis : histogram.axes) text += fmt::format("({} {}) ", LimitText(axis.low), LimitText(axis.high));
  if (histogram.is_2d()) text.pop_back();
  write(text + '\n' + std::string(44, '-') + '\n');

  std::array<char, 48> line{};
  histogram.ForEachChannel([&](uint32_t x, uint32_t y, Count count) {
    write({line.data(), histogram.is_2d() ? fmt::format_to(line.data(), FMT_COMPILE("({} {}) {}\n"), x, y, count)
                                          : fmt::format_to(line.data(), FMT_COMPILE("({}) {}\n"), x, count)});
  });
  write(histogram.is_2d() ? "(-1 -1) -1\n" : "(-1) -1\n");
}

SavedSpectrum ReadAscii(std::istream& in) { return AsciiReader(in).Read(); }

}  // namespace muster::spectra
