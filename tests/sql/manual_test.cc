// The manual's pages on SQL say what the code does.
#include <regex>
#include <set>

#include <gmock/gmock.h>

#include "sql/bind/binder.h"
#include "sql/in_process.h"
#include "support/program.h"

namespace muster::testing {
namespace {

TEST(SqlManual, ListsEveryFunctionAndNoOther) {
  const std::string page = ReadFile(SourceFile("docs/sql/functions.md"));
  const std::regex name("`([a-z][a-z0-9_]*)[`(]");
  std::set<std::string> listed;
  for (const std::string& line : Lines(page.substr(0, page.find("## Time formats")))) {
    if (!line.starts_with('|')) continue;
    for (std::sregex_iterator found(line.begin(), line.end(), name), end; found != end; ++found)
      listed.insert(found->str(1));
  }
  const std::vector<std::string> names = sql::FunctionNames();
  std::vector<std::string> in_only_one;
  std::ranges::set_symmetric_difference(listed, names, std::back_inserter(in_only_one));
  EXPECT_THAT(in_only_one, ::testing::IsEmpty());
}

// In a block, a line that begins with "$ " is a command, which goes on while a double quote is open. What follows it is
// its output or, after "$ cat", the file.
TEST(SqlManual, TheExamplesGiveWhatIsShown) {
  const WorkingDir dir;
  size_t examples = 0;
  for (const std::string page : {"sql.md", "sql/queries.md", "sql/functions.md", "sql/types.md", "sql/optimiser.md"}) {
    const std::vector<std::string> lines = Lines(ReadFile(SourceFile("docs/" + page)));
    for (size_t i = 0; i < lines.size(); ++i) {
      if (!lines[i].starts_with("$ ")) continue;
      std::string command = lines[i].substr(2);
      while (std::ranges::count(command, '"') % 2 == 1) command += '\n' + lines[++i];
      std::string shown;
      while (!lines[i + 1].starts_with("$ ") && lines[i + 1] != "```") shown += lines[++i] + '\n';
      if (command.starts_with("cat ")) dir.Write(command.substr(4), shown);
      if (!command.starts_with("muster ") || command.find("ANALYZE") != std::string::npos) continue;
      const Finished run = Muster(command.substr(7) + " --quiet --format table");
      EXPECT_EQ(run.out + run.err, shown) << command;
      ++examples;
    }
  }
  EXPECT_GE(examples, 10U);
}

}  // namespace
}  // namespace muster::testing
