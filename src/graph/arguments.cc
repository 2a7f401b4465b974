#include "base/units.h"
#include "graph/friends.h"

namespace muster::graph {
namespace {

char ParseSeparator(const std::string& text) {
  if (text == "tab" || text == "\\t") return '\t';
  if (text == "space") return EdgeDialect::kBlanks;
  if (text.size() != 1) throw UsageError("--separator takes one character, tab or space, not " + Excerpt(text));
  return text[0];
}

std::array<uint8_t, 2> ParseColumns(std::string_view text) {
  const size_t comma = text.find(',');
  const uint64_t source = ParseCount(text.substr(0, comma)).value_or(0) - 1;
  const uint64_t target = ParseCount(text.substr(comma + 1)).value_or(0) - 1;
  if (source == target || std::max(source, target) >= UINT8_MAX) {
    throw UsageError("--columns takes two different numbers from 1 to 255, such as 2,3, not " + Excerpt(text));
  }
  return {static_cast<uint8_t>(source), static_cast<uint8_t>(target)};
}

}  // namespace

Options ReadArguments(Arguments arguments, JobOptions& job_options) {
  Options options;
  std::vector<std::string> pair;
  bool header = false;
  bool no_header = false;
  CommandLine line("muster friends", "Lists the mutual friends of every pair of friends in an edge list.");
  line.AddList({"INPUT", "", "Edge lists: files, folders or globs, or - for standard input; gzip and zstd too", true},
               options.inputs);
  line.AddFlag("--directed", "A row is \"a follows b\"; friends follow each other, and share those both follow",
               options.directed);
  line.AddText({"--out", "FILE", "Instead of standard output. With DIR/, each rank writes its own part"}, options.out);
  line.AddChoice({"--format", "text|csv", "\"[a, b]: x y z\" (default), or a,b,count,mutual"}, options.format);
  line.AddFlag("--count", "Only count nodes, edges, pairs, mutual friends and triangles", options.count);
  line.Add(
      {"--pair", "ID", "Only these two users, friends or not"}, [&](const std::string& id) { pair.push_back(id); }, 2);
  line.AddCount({"--suggest", "K", "For each user, the K non-friends with most mutual friends, as CSV"}, 1, 10'000,
                options.suggest);
  line.AddFlag("--header", "The input begins with a header (default: judged from the file)", header);
  line.AddFlag("--no-header", "The first row is an edge", no_header);
  line.Add({"--separator", "CHAR", "One character, tab or space (default: judged from the file)"},
           [&](const std::string& text) { options.hints.separator = ParseSeparator(text); });
  line.Add({"--columns", "A,B", "The columns of source and target, counted from 1"},
           [&](const std::string& text) { options.hints.columns = ParseColumns(text); });
  line.Add({"--comment", "CHARS", "A row that begins with one of these is a comment; '' for none (default: #%)"},
           [&](const std::string& text) { options.hints.comment_marks = text; });
  job_options.AddEncodingTo(line);
  job_options.AddTo(line);
  line.Parse(arguments);

  if (header && no_header) throw UsageError("--header and --no-header contradict each other");
  if (header || no_header) options.hints.header = header;
  if (!pair.empty()) options.pair = {pair[0], pair[1]};
  if (options.pair && pair[0] == pair[1]) throw UsageError("--pair takes two different users");
  if (int{options.count} + int{options.pair.has_value()} + int{options.suggest > 0} > 1) {
    throw UsageError("give only one of --count, --pair and --suggest");
  }
  return options;
}

}  // namespace muster::graph
