#include <array>
#include <filesystem>

#include <fmt/core.h>

#include "cli/commands.h"
#include "graph/generate.h"
#include "job/job.h"
#include "planning/meters.h"
#include "spectra/events/generate.h"
#include "tweets/generate.h"
#include "tweets/invented_places.h"

namespace muster::cli {
namespace {

auto WriterTo(Job& job, const std::string& path) {
  return [&job, &file = job.CreateOutput(path)](std::string_view bytes) {
    job.main_worker().Poll();
    file.Write(job.main_worker(), bytes);
    job.cluster().progress()->done += bytes.size();
  };
}

// What every generator has in common: its options, and one rank that writes.
class Generator {
 public:
  Generator(const std::string& kind, const std::string& description, uint64_t& size, uint64_t& seed)
      : line_("muster gen " + kind, description) {
    line_.AddText({"--out", "PATH", "Where to write, or - for standard output", true}, path_);
    line_.AddSize({"--size", "SIZE", fmt::format("About how much to write (default: {})", FormatSizeOption(size))}, 1,
                  size);
    line_.AddCount({"--seed", "N", fmt::format("The same seed gives the same data (default: {})", seed)}, 0, UINT64_MAX,
                   seed);
    line_.AddFlag("--quiet", "No summary", job_options_.quiet);
  }

  CommandLine& line() { return line_; }
  const std::string& path() const { return path_; }

  // Then there is no place beside it for a second file.
  bool writes_stream() const {
    std::error_code ignored;
    return path_ == kStandardOutput || DescriptorNamedBy(path_) || std::filesystem::is_character_file(path_, ignored);
  }

  int Run(Arguments arguments, FunctionRef<void(Job&)> generate) {
    line_.Parse(arguments);
    if (path_.ends_with(".gz") || path_.ends_with(".zst"))
      throw UsageError("gen writes plain text; pipe --out - to gzip or zstd");
    return RunJob(kProgram, job_options_, [&](Job& job) {
      if (job.is_first_rank()) generate(job);
    });
  }

 private:
  CommandLine line_;
  JobOptions job_options_{.threads = 1};
  std::string path_;
};

int GenTweets(Arguments arguments) {
  tweets::GenerateOptions options;
  Generator generator("tweets", "Writes invented tweets and, beside NAME.json, their gazetteer NAME.places.json.",
                      options.size, options.seed);
  CommandLine& line = generator.line();
  line.AddCount({"--tweets", "N", "Exactly this many tweets, instead of a size"}, 1, UINT64_MAX, options.tweets);
  line.AddCount({"--authors", "N", "How many authors there are to draw from (default: 120000)"}, 1, 1'000'000'000,
                options.authors);
  line.AddChoice({"--layout", "indented|minified|ndjson|couchdb", "How they are laid out (default: indented)"},
                 options.layout);
  return generator.Run(arguments, [&](Job& job) {
    const auto write = WriterTo(job, generator.path());
    job.Note(fmt::format("{} in {}", FormatCountOf(tweets::Generate(options, write), "tweet"), generator.path()));
    if (generator.writes_stream()) {
      return job.Note("no gazetteer; writing any number of tweets to a file gives the one that fits");
    }
    const std::string gazetteer = std::filesystem::path(generator.path()).replace_extension(".places.json");
    job.CreateOutput(gazetteer).Write(job.main_worker(), tweets::InventedPlaces().GazetteerJson());
    job.Note("their gazetteer in " + gazetteer);
  });
}

int GenGraph(Arguments arguments) {
  graph::GenerateOptions options;
  Generator generator("graph", "Writes the edge list of an invented social network, with communities and hubs.",
                      options.size, options.seed);
  generator.line().AddCount({"--users", "N", "This many users, with 25 rows each, instead of a size"}, 2, UINT32_MAX,
                            options.users);
  return generator.Run(arguments, [&](Job& job) {
    const auto write = WriterTo(job, generator.path());
    job.Note(fmt::format("{} in {}", FormatCountOf(graph::Generate(options, write), "row"), generator.path()));
  });
}

int GenMeters(Arguments arguments) {
  using planning::MeterTable;
  planning::MeterOptions options;
  Generator generator(
      "meters",
      "Writes invented water meter readings to PATH/readings.csv, and each month's use to PATH/consumption.csv.\n"
      "A PATH of NAME.csv gets the readings, and NAME.consumption.csv beside it the use.",
      options.size, options.seed);
  return generator.Run(arguments, [&](Job& job) {
    const auto write_table = [&](MeterTable table, const std::string& path) {
      job.Note(fmt::format("{} in {}",
                           FormatCountOf(planning::GenerateMeters(options, table, WriterTo(job, path)), "row"), path));
    };
    std::filesystem::path path = generator.path();
    if (generator.writes_stream()) return write_table(MeterTable::kReadings, path);
    const bool is_file = path.extension() == ".csv";
    if (!is_file) MakeFolder(path);
    write_table(MeterTable::kReadings, is_file ? path : path / "readings.csv");
    write_table(MeterTable::kConsumption,
                is_file ? path.replace_extension(".consumption.csv") : path / "consumption.csv");
  });
}

#ifdef MUSTER_WITH_SPECTRA
int GenEvents(Arguments arguments) {
  spectra::GenerateOptions options;
  Generator generator("events",
                      "Writes an invented physics run and, beside NAME.evt, definitions of spectra for it in NAME.tcl.",
                      options.size, options.seed);
  uint64_t rate = 0;
  generator.line().AddCount({"--rate", "N", "Write N events a second, as a live run would (default: at once)"}, 1,
                            100'000'000, rate);
  return generator.Run(arguments, [&](Job& job) {
    const std::string definitions = std::filesystem::path(generator.path()).replace_extension(".tcl");
    if (definitions == generator.path())
      throw UsageError("the run needs another extension than its definitions, such as .evt");
    const uint64_t events =
        rate == 0 ? spectra::Generate(options, WriterTo(job, generator.path()))
                  : spectra::GeneratePaced(options, rate, job.main_worker(), job.CreateOutput(generator.path()));
    job.Note(fmt::format("{} in {}", FormatCountOf(events, "event"), generator.path()));
    if (generator.writes_stream()) return;
    WriterTo(job, definitions)(spectra::GeneratedDefinitions());
    job.Note("definitions in " + definitions);
  });
}
#endif

constexpr std::array kGenerators = {
    Command{"tweets", "A dump of tweets, with a gazetteer", GenTweets},
    Command{"graph", "An edge list", GenGraph},
    Command{"meters", "Meter readings, to try muster plan on", GenMeters},
#ifdef MUSTER_WITH_SPECTRA
    Command{"events", "A physics run, with definitions of spectra", GenEvents},
#endif
};

}  // namespace

int Gen(Arguments arguments) { return Dispatch("muster gen", "Writes seeded sample data.", kGenerators, arguments); }

}  // namespace muster::cli
