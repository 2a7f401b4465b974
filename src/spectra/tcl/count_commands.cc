#include <tcl.h>

#include <fmt/ranges.h>

#include "spectra/tcl/commands.h"

namespace muster::spectra {
namespace {

// Reads a Tcl channel a byte at a time, and gives back the one that was only looked at.
class ChannelReader final : public std::streambuf {
 public:
  explicit ChannelReader(Tcl_Channel channel) : channel_(channel) {}
  ~ChannelReader() override {
    if (gptr() != egptr()) Tcl_Ungets(channel_, &byte_, 1, 0);
  }

 private:
  int_type underflow() override {
    if (Tcl_Read(channel_, &byte_, 1) != 1) return traits_type::eof();
    setg(&byte_, &byte_, &byte_ + 1);
    return traits_type::to_int_type(byte_);
  }

  Tcl_Channel channel_;
  char byte_ = 0;
};

// Null if `name` is a path instead.
Tcl_Channel FindChannel(Scope& scope, const std::string& name, int needed_mode) {
  int mode = 0;
  Tcl_Channel channel = Tcl_GetChannel(scope.interp.raw(), name.c_str(), &mode);
  if (channel != nullptr && (mode & needed_mode) == 0) {
    throw Error(
        fmt::format("the channel {} is not open for {}", name, needed_mode == TCL_READABLE ? "reading" : "writing"));
  }
  return channel;
}

std::string WriteCommand(Scope& scope, Words& words) {
  const FileFormat format = words.TakeIf("-format") ? ParseFileFormat(words.Take()) : FileFormat::kAscii;
  const std::string file = words.Take();
  const Strings names = words.OneOrMore();
  Tcl_Channel channel = FindChannel(scope, file, TCL_WRITABLE);
  if (channel == nullptr) return WriteSpectrumFile(scope.root, names, format, NativePath(file)), "";
  WriteSpectra(scope.root, names, format, [&](std::string_view text) {
    if (Tcl_Write(channel, text.data(), static_cast<int>(text.size())) < 0) throw SystemError("cannot write", file);
  });
  if (Tcl_Flush(channel) != TCL_OK) throw SystemError("cannot write", file);
  return "";
}

std::string ReadCommand(Scope& scope, Words& words) {
  ReadOptions options;
  while (words.left() > 1) {
    const std::string option = words.Take();
    const bool on = !option.starts_with("-no");
    const std::string what = option.substr(std::min<size_t>(on ? 1 : 3, option.size()));
    if (option == "-format") {
      options.format = ParseFileFormat(words.Take());
    } else if (what == "snapshot" || what == "replace" || what == "bind") {
      (what == "snapshot" ? options.snapshot : what == "replace" ? options.replace : options.bind) = on;
    } else {
      words.Refuse();
    }
  }
  const std::string file = words.Take();
  Strings names;
  if (Tcl_Channel channel = FindChannel(scope, file, TCL_READABLE)) {
    const std::string origin = fmt::format("the channel {}, from byte {}", file, Tcl_Tell(channel));
    ChannelReader reader(channel);
    std::istream in(&reader);
    names = ReadSpectra(scope.root, in, origin, options);
  } else {
    names = ReadSpectrumFile(scope.root, NativePath(file), options);
  }
  return names.size() == 1 ? names[0] : List(names);
}

std::string ClearCommand(Scope& scope, Words& words) {
  bool outliers = words.TakeIf("-stats");
  const bool channels = words.TakeIf("-channels");
  outliers |= words.TakeIf("-stats");
  using enum Request::Kind;
  ClearSpectra(scope.root, TakeSpectra(scope, words),
               channels == outliers ? kClear
               : channels           ? kClearChannels
                                    : kClearOutliers);
  return "";
}

std::string ChannelCommand(Scope& scope, Words& words) {
  const bool set = words.TakeIf("-set");
  if (!set && !words.TakeIf("-get")) words.Refuse();
  const std::string name = words.Take();
  std::vector<int64_t> at;
  for (const std::string& index : SplitList(words.Take())) at.push_back(Index(scope, index));
  const std::optional<int64_t> count =
      set ? std::optional(scope.interp.Whole(words.Take(), -INT32_MAX, INT32_MAX)) : std::nullopt;
  words.End();
  return std::to_string(AccessChannel(scope.root, name, at, count));
}

std::string ContentsCommand(Scope& scope, Words& words) {
  const bool json = words.TakeIf("-json");
  const Histogram histogram = ContentsOf(scope.root, words.Last());
  std::string text;
  histogram.ForEachChannel([&](uint32_t x, uint32_t y, Count count) {
    if (!text.empty()) text += json ? ',' : ' ';
    const std::string row = !histogram.is_2d() ? "" : json ? fmt::format(R"("y":{},)", y) : fmt::format("{} ", y);
    text += json ? fmt::format(R"({{"x":{},{}"v":{}}})", x, row, count) : fmt::format("{{{} {}{}}}", x, row, count);
  });
  return json ? '[' + text + ']' : text;
}

std::string StatisticsCommand(Scope& scope, Words& words) {
  Strings items = MatchingNames(scope.catalog.spectra.all(), words.LastOr("*"));
  for (std::string& item : items) {
    const Histogram::Outliers outliers = OutliersOf(scope.root, item);
    const size_t axes = scope.catalog.spectra.Get(item).axes.size();
    const auto along_axes = [&](std::span<const int64_t> counts) {
      return fmt::to_string(fmt::join(counts.first(axes), " "));
    };
    item = List({"name", item, "underflows", along_axes(outliers.under), "overflows", along_axes(outliers.over)});
  }
  return List(items);
}

std::string IntegrateCommand(Scope& scope, Words& words) {
  const std::string name = words.Take();
  const std::string region = words.Last();
  const bool two = scope.catalog.spectra.Get(name).axes.size() == 2;
  Integral integral;
  if (scope.catalog.gates.ids().contains(region) || SplitList(region).size() < 2) {
    integral = IntegrateGate(scope.root, name, region);
  } else if (two) {
    integral = IntegratePolygon(ContentsOf(scope.root, name), ParsePoints(scope, region));
  } else {
    const Strings limits = SplitList(region);
    if (limits.size() != 2) words.Refuse();
    integral =
        IntegrateRange(ContentsOf(scope.root, name), scope.interp.Real(limits[0]), scope.interp.Real(limits[1]), true);
  }
  const auto along_axes = [&](const std::array<double, 2>& values) {
    return RealText(values[0]) + (two ? " " + RealText(values[1]) : "");
  };
  return List({along_axes(integral.centroid), std::to_string(integral.counts), along_axes(integral.fwhm)});
}

}  // namespace

std::span<const CommandSpec> CountCommands() {
  static constexpr auto kCommands = std::to_array<CommandSpec>({
      {"swrite", WriteCommand, "swrite ?-format ascii|json? file name ..."},
      {"sread", ReadCommand, "sread ?-format ascii|json? ?-[no]snapshot? ?-[no]replace? ?-[no]bind? file"},
      {"clear", ClearCommand, "clear ?-stats? ?-channels? -all | name ... | -id n ..."},
      {"channel", ChannelCommand, "channel -get name {x ?y?} | -set name {x ?y?} count"},
      {"scontents", ContentsCommand, "scontents ?-json? name"},
      {"specstats", StatisticsCommand, "specstats ?pattern?"},
      {"integrate", IntegrateCommand, "integrate name gate | {low high} | {{x y} ...}"},
  });
  return kCommands;
}

}  // namespace muster::spectra
