// Replays the files of queries/ on every harsh layout. A file is a sequence of sections, each up to the next:
//
//   -- file NAME     an input
//   -- bytes NAME    an input, as one line with C's escapes
//   -- query         a script. "-- query skipping" runs it with --on-error skip
//   -- gives         its output, in which a line \N stands for an empty one
//   -- fails         or a part of its message
//   -- warns         after "gives": a part of each warning, a line for each. Without it there may be none
//   -- notes         likewise, a part of the summary's notes
//
// Lines that begin with "## " are remarks, and empty lines at the end of a section do not count.
#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>

#include "sql/in_process.h"
#include "support/program.h"

namespace muster::testing {
namespace {

struct Section {
  std::string heading;
  std::string body;
};

std::vector<Section> SectionsOf(const std::string& text) {
  std::vector<Section> sections;
  for (const std::string& line : Lines(text)) {
    if (line.starts_with("-- ")) {
      sections.push_back({line.substr(3)});
    } else if (!line.starts_with("## ") && !sections.empty()) {
      sections.back().body += line + '\n';
    }
  }
  for (Section& section : sections) {
    while (section.body.ends_with("\n\n") || section.body == "\n") section.body.pop_back();
    if (section.heading == "gives") section.body = absl::StrReplaceAll(section.body, {{"\n\\N", "\n"}});
  }
  return sections;
}

void ExpectOn(const Layout& layout, uint64_t split_bytes, const Section& query, std::span<const Section> sections) {
  const Section& expected = sections.front();
  SCOPED_TRACE(::testing::Message() << query.body << "on " << layout << ", splits of " << split_bytes);
  const Answer answer = Ask(query.body, layout, split_bytes, query.heading == "query skipping");
  if (expected.heading == "gives") {
    EXPECT_EQ(answer.failure, "");
    EXPECT_EQ(answer.csv, expected.body);
    std::vector<::testing::Matcher<std::string>> warnings;
    for (const auto& [heading, body] : sections.subspan(1)) {
      for (const std::string& line : Lines(body)) {
        if (heading == "warns") warnings.push_back(::testing::HasSubstr(line));
        if (heading == "notes") {
          EXPECT_THAT(answer.notes, ::testing::HasSubstr(line));
        }
      }
    }
    EXPECT_THAT(Lines(answer.warnings), ::testing::UnorderedElementsAreArray(warnings));
    return;
  }
  ASSERT_EQ(expected.heading, "fails");
  ASSERT_NE(expected.body, "");
  const std::string without_host = answer.failure.substr(0, answer.failure.find(" (rank "));
  EXPECT_THAT(without_host, ::testing::HasSubstr(expected.body.substr(0, expected.body.size() - 1)));
}

int Failures() { return ::testing::UnitTest::GetInstance()->current_test_info()->result()->total_part_count(); }

class QueryFile : public ::testing::TestWithParam<std::string> {};

TEST_P(QueryFile, HoldsOnEveryLayout) {
  constexpr std::array<uint64_t, 7> kSplits = {0, 1, 2, 3, 7, 19, 64};
  const std::vector<Section> sections = SectionsOf(ReadFile(SourceFile("tests/sql/queries/" + GetParam() + ".txt")));
  const WorkingDir dir;
  size_t runs = 0;
  for (size_t i = 0; i < sections.size(); ++i) {
    const auto& [heading, body] = sections[i];
    if (heading.starts_with("file ")) {
      dir.Write(heading.substr(5), body);
    } else if (std::string bytes; heading.starts_with("bytes ")) {
      ASSERT_TRUE(absl::CUnescape(body.substr(0, body.find('\n')), &bytes)) << body;
      dir.Write(heading.substr(6), bytes);
    } else {
      ASSERT_TRUE(heading.starts_with("query")) << heading;
      const size_t query = i++;
      ASSERT_LT(i, sections.size());
      while (i + 1 < sections.size() && (sections[i + 1].heading == "warns" || sections[i + 1].heading == "notes")) ++i;
      const int failures = Failures();
      for (const Layout& layout : LayoutsOf(kHarshLayouts)) {
        if (Failures() > failures) break;  // One report of each query is enough.
        ExpectOn(layout, kSplits[runs++ % kSplits.size()], sections[query],
                 std::span(sections).subspan(query + 1, i - query));
      }
    }
  }
  EXPECT_GT(runs, 0U);
}

std::vector<std::string> QueryFiles() {
  std::vector<std::string> names = NamesIn(SourceFile("tests/sql/queries"));
  for (std::string& name : names) name = std::filesystem::path(name).stem();
  return names;
}

INSTANTIATE_TEST_SUITE_P(Sql, QueryFile, ::testing::ValuesIn(QueryFiles()), [](const auto& of) { return of.param; });

}  // namespace
}  // namespace muster::testing
