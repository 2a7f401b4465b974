#include "sql/sql.h"

#include <unistd.h>

#include "cli/commands.h"
#include "cluster/collectives.h"
#include "cluster/transport/launcher.h"
#include "sql/parse/script.h"
#include "storage/output/output_file.h"

namespace muster::cli {

int Sql(Arguments arguments) {
  sql::Options options;
  JobOptions job_options;
  std::string file;
  std::string out(kStandardOutput);
  enum class Format : uint8_t { kTable, kCsv, kNdjson, kParquet, kUnset };
  Format format = Format::kUnset;
  bool spreadsheet_safe = false;
  CommandLine line("muster sql",
                   "Runs SQL over JSON, CSV, Parquet and edge files:\n"
                   "  muster sql \"SELECT lang, count(*) FROM 'tweets.json' GROUP BY lang ORDER BY 2 DESC LIMIT 10\"");
  line.AddText({"QUERY", "", "One statement, or several with semicolons between them"}, options.script);
  line.AddText({"-f,--file", "FILE", "Read the statements from this file instead; - is standard input"}, file);
  line.AddText({"--out", "FILE",
                "Instead of standard output: .csv, .tsv or .ndjson, perhaps with .gz or .zst, or .parquet. With DIR/, "
                "each rank writes its own part"},
               out);
  line.AddChoice({"--format", "table|csv|ndjson|parquet",
                  "How rows are written (default: by --out's extension, a table on a terminal, else CSV)"},
                 format);
  line.AddFlag("--spreadsheet-safe",
               "In CSV, put an apostrophe before formulas and digits that a spreadsheet would change",
               spreadsheet_safe);
  job_options.AddRecordsTo(line);
  job_options.AddEncodingTo(line);
  job_options.AddTo(line);
  line.Parse(arguments);

  if (options.script.empty() == file.empty()) throw UsageError("give either a query or -f FILE; see muster sql --help");
  if (options.script.ends_with(".sql") && options.script.find(' ') == std::string::npos)
    throw UsageError("a file of statements is given as -f " + options.script);
  // mpirun gives its ranks a terminal, wherever its own output goes.
  const bool to_terminal = out == kStandardOutput && isatty(STDOUT_FILENO) != 0 && !IsLaunched();
  if (format == Format::kUnset && to_terminal) format = Format::kTable;
  if (format == Format::kParquet && to_terminal) throw UsageError("Parquet is not for a terminal; give --out FILE");
  try {
    options.out =
        sql::Destination::Of(out, std::array{"table", "csv", "ndjson", "parquet", ""}[static_cast<size_t>(format)]);
  } catch (const sql::Refusal& refusal) {
    throw UsageError(refusal.cause);
  }
  options.out.spreadsheet_safe = spreadsheet_safe;

  return RunJob(kProgram, job_options, [&](Job& job) {
    if (!file.empty()) options.script = job.ReadSmallInput(file, 1, "a script");
    if (Broadcast(job.network(), job.main_worker(), options.script) != options.script)
      throw UsageError("the ranks were given different queries");
    sql::RunScript(job, options);
  });
}

}  // namespace muster::cli
