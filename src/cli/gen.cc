#include <array>
#include <filesystem>

#include <fmt/core.h>

#include "cli/commands.h"
#include "graph/generate.h"
#include "job/job.h"
#include "tweets/generate.h"
#include "tweets/invented_places.h"

namespace muster::cli {
namespace {

using Write = FunctionRef<void(std::string_view)>;

// What every generator has in common: its options, and one rank that writes one file.
class Generator {
 public:
  Generator(const std::string& kind, const std::string& description, uint64_t& size, uint64_t& seed)
      : line_("muster gen " + kind, description) {
    line_.AddText({"--out", "PATH", "The file to write, or - for standard output", true}, path_);
    line_.AddSize({"--size", "SIZE", fmt::format("About how much to write (default: {})", FormatSizeOption(size))}, 1,
                  size);
    line_.AddCount({"--seed", "N", "The same seed gives the same data (default: 1)"}, 0, UINT64_MAX, seed);
    line_.AddFlag("--quiet", "No summary", job_options_.quiet);
  }

  CommandLine& line() { return line_; }
  const std::string& path() const { return path_; }

  int Run(Arguments arguments, FunctionRef<void(Job&, Write)> generate) {
    line_.Parse(arguments);
    if (path_.ends_with(".gz") || path_.ends_with(".zst"))
      throw UsageError("gen writes plain text; pipe --out - to gzip or zstd");
    return RunJob(kProgram, job_options_, [&](Job& job) {
      if (!job.is_first_rank()) return;
      OutputFile& file = job.CreateOutput(path_);
      generate(job, [&](std::string_view bytes) {
        job.main_worker().Checkpoint();
        file.Write(job.main_worker(), bytes);
        job.cluster().progress()->done += bytes.size();
      });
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
  return generator.Run(arguments, [&](Job& job, Write write) {
    job.Note(fmt::format("{} in {}", FormatCountOf(tweets::Generate(options, write), "tweet"), generator.path()));
    if (generator.path() == kStandardOutput || generator.path().starts_with("/dev/")) {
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
  return generator.Run(arguments, [&](Job& job, Write write) {
    job.Note(fmt::format("{} in {}", FormatCountOf(graph::Generate(options, write), "row"), generator.path()));
  });
}

constexpr std::array kGenerators = {
    Command{"tweets", "A dump of tweets, with a gazetteer", GenTweets},
    Command{"graph", "An edge list", GenGraph},
};

}  // namespace

int Gen(Arguments arguments) { return Dispatch("muster gen", "Writes seeded sample data.", kGenerators, arguments); }

}  // namespace muster::cli
