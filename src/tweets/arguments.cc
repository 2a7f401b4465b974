#include "tweets/tweets.h"

namespace muster::tweets {

Options ReadArguments(Arguments arguments, JobOptions& job_options) {
  Options options;
  CommandLine line("muster tweets",
                   "Finds the authors with most tweets, the tweets in each Australian capital city, and the authors\n"
                   "who tweet from most capitals.");
  line.AddList({"INPUT", "", "JSON files, folders or globs, or - for standard input; gzip and zstd too", true},
               options.inputs);
  line.AddText({"--places", "FILE", "The gazetteer, such as sal.json", true}, options.gazetteer);
  line.AddText({"--out", "DIR", "Also write the answers and every place name there, as CSV files"}, options.folder);
  line.AddChoice({"--match", "state|original", "How a place name is matched to a city (default: state)"}, options.rule);
  line.AddCount({"--top", "N", "Places in the two rankings of authors (default: 10)"}, 1, INT64_MAX, options.top);
  job_options.AddRecordsTo(line);
  job_options.AddEncodingTo(line);
  job_options.AddTo(line);
  line.Parse(arguments);
  if (options.folder == kStandardOutput) options.folder.clear();
  return options;
}

}  // namespace muster::tweets
