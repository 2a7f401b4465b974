#include "sql/sql.h"

#include <unistd.h>

#include "cli/commands.h"
#include "cluster/transport/launcher.h"
#include "sql/parse/refusal.h"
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
  bool no_header = false;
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
  line.AddFlag("--no-header", "In CSV, leave out the row of names", no_header);
  line.AddRepeated({"--param", "NAME=VALUE", "The value of $NAME in the query; it is never read as SQL"},
                   [&](const std::string& text) {
                     const size_t mark = text.find('=');
                     if (mark == std::string::npos || mark == 0 || ValidUtf8Bytes(text) < text.size())
                       throw UsageError("--param takes NAME=VALUE in UTF-8, not " + Excerpt(text));
                     options.parameters.values[LowerCase(text.substr(0, mark))] =
                         sql::Parameters::Text(text.substr(mark + 1));
                   });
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
  if (format == Format::kUnset && to_terminal && !no_header) format = Format::kTable;
  if (format == Format::kParquet && to_terminal) throw UsageError("Parquet is not for a terminal; give --out FILE");
  try {
    options.out =
        sql::Destination::Of(out, std::array{"table", "csv", "ndjson", "parquet", ""}[static_cast<size_t>(format)]);
  } catch (const sql::Refusal& refusal) {
    throw UsageError(refusal.cause);
  }
  options.out.spreadsheet_safe = spreadsheet_safe;
  if (no_header && options.out.format->name != "csv") throw UsageError("--no-header is for CSV");
  if (no_header) options.out.options.push_back(TableOption::Truth("header", false));

  return RunJob(kProgram, job_options, [&](Job& job) {
    if (!file.empty()) options.script = job.ReadSmallInput(file, 1, "a script");
    sql::RunScript(job, options);
  });
}

}  // namespace muster::cli
