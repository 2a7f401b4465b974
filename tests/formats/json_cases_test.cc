// Small inputs with known results, each read on every awkward layout and at every split size.
#include <gmock/gmock.h>

#include "support/files.h"
#include "support/stages.h"

namespace muster::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Texts = std::vector<std::string>;

// The rows joined by spaces, or the failure without the folder's name.
std::string Read(const Texts& files, const JsonOptions& options = Field("v")) {
  const TempDir dir;
  Texts paths;
  for (const std::string& text : files) paths.push_back(dir.Write(std::to_string(paths.size()), text));
  const auto read = [&](const ScanSetup& setup) {
    const Scanned scanned = ScanJson(paths, options, setup);
    if (!scanned.failure.empty()) return scanned.failure.substr(scanned.failure.find(": ") + 2);
    std::string rows;
    for (const std::string& row : scanned.rows) rows += (rows.empty() ? "" : " ") + row;
    return rows;
  };
  std::string first = read({});
  for (const Layout& layout : kAwkwardLayouts) EXPECT_EQ(read({layout, 3}), first) << layout;
  for (size_t split = 1; split <= std::min<size_t>(files[0].size(), 80); ++split) {
    EXPECT_EQ(read({{.threads = 3}, split}), first) << "splits of " << split;
  }
  return first;
}

JsonOptions RecordsAt(std::string_view path) {
  JsonOptions options = Field("v");
  options.records = ParseJsonPath(path);
  return options;
}

TEST(JsonLayout, ArraysLinesAndConcatenation) {
  EXPECT_EQ(Read({R"([{"a":[{"v":9},{"v":9}],"v":1},{"a":[],"v":2}])"}), "1 2");
  EXPECT_EQ(Read({"[\r\n\t{ \"v\" : 1 } ,\r\n\r\n {\"v\":2}\r\n]\r\n"}), "1 2");
  EXPECT_EQ(Read({"{\"v\":1,\"a\":[{\"v\":9}]}\n\n{\"v\":2}{\"v\":3}"}), "1 2 3");
  EXPECT_EQ(Read({R"([{"v":1}] [] [{"v":2}])"}), "1 2");
  EXPECT_EQ(Read({R"([{"v":1},null,"]",[{"v":9}],7,{}])"}), "1 ~ ~ ~ ~ ~");
  EXPECT_EQ(Read({" [ ] "}), "");
}

TEST(JsonLayout, FilesWithoutNewlinesEmptyOrWithByteOrderMarks) {
  EXPECT_EQ(Read({R"({"v":1})", "", "\xEF\xBB\xBF{\"v\":2}\xEF\xBB\xBF{\"v\":3}", "\xEF\xBB\xBF[{\"v\":4}]", " "}),
            "1 2 3 4");
}

TEST(JsonLayout, Wrappers) {
  const std::string dump = R"({"note":"},{","rows":[{"v":1},{"v":2,"s":"]\\"}],"end":0})";
  EXPECT_EQ(Read({dump}), "1 2");
  EXPECT_EQ(Read({dump + dump}, RecordsAt("rows")), "1 2 1 2");
  EXPECT_EQ(Read({dump}, RecordsAt(".")), "~");
  EXPECT_EQ(Read({R"({"bbox":[1,2],"features":[{"v":1}],"crs":{"a":[{}]}})"}), "1");
  EXPECT_EQ(Read({R"({"x":[{"v":9}],"a":{"r\u006fws":[{"v":1}],"n":1},"y":2})"}, RecordsAt("a.rows")), "1");
  EXPECT_THAT(Read({R"({"a":[{"v":1}],"b":[{"v":2}]})"}), HasSubstr("--records a or --records b"));
  EXPECT_THAT(Read({dump}, RecordsAt("data")), HasSubstr(R"(byte 0: this object has no key "data")"));

  JsonOptions options = Field("v");
  options.record_keys = {"data"};
  EXPECT_EQ(Read({R"({"rules":[{"v":9}],"data":{},"v":1})"}, options), "1");
  EXPECT_EQ(Read({R"({"data":[{"v":1}]})"}, options), "1");
  EXPECT_EQ(Read({R"({"data":{},"v":1} {"errors":[{}]})"}, options), "1 ~");
  for (const std::string joined : {R"([{"data":{},"v":2}])", R"({"rows":[{"data":{},"v":2}]})"}) {
    EXPECT_THAT(Read({R"({"data":{},"v":1})" + joined}, options), HasSubstr("byte 17: this value holds an array"));
  }
}

TEST(JsonLayout, WhatFollowsALongWrapperMustBearTheGuessOut) {
  const TempDir dir;
  const std::string start = R"({"rows":[)" + Repeat(R"({"v":1},)", 200'000) + "{}]";
  const auto failure = [&](const char* end) { return ScanJson({dir.Write("f", start + end)}, Field("v")).failure; };
  EXPECT_EQ(failure("}"), "");
  EXPECT_THAT(failure(R"(,"more":[{}]})"), HasSubstr("--records rows or --records more"));
  EXPECT_THAT(failure("}{}"), HasSubstr("--records . if each is one"));
}

TEST(JsonLayout, CompressedFilesOfSeveralMembers) {
  EXPECT_EQ(Read({Gzip(R"([{"v":1},{"v":2)") + Gzip(R"(0},{"v":3}])"), Zstd(R"({"r":[{"v":4},{"v":5}]})")}),
            "1 20 3 4 5");
}

TEST(JsonValues, PathsEscapesAndRepeatedKeys) {
  EXPECT_EQ(Read({R"({"\u0076":"a\"\u00e9\ud83d\ude00\/"} {"vv":1,"v\"":2} {"v":1,"v":2} {"v":true})"}),
            "a\"é😀/ ~ 1 true");
  EXPECT_EQ(Read({R"({"a":[[0],{"b.c":1}]} {"a":[{"b.c":2}]} {"a":{"1":3}} {"a":4})"}, Field(R"(a[1]."b.c")")),
            "1 ~ ~ ~");
  EXPECT_EQ(Read({R"({"v": [1, {"a":"b"}] } {"v":null})"}, Field("v", Type::kJson)), R"([1, {"a":"b"}] ~)");
}

TEST(JsonValues, IntegersKeepEveryDigit) {
  EXPECT_EQ(Read({R"({"v":9007199254740992}{"v":"9007199254740993"}{"v":18446744073709551615}{"v":"\u00312"})"},
                 Field("v", Type::kUnsigned)),
            "9007199254740992 9007199254740993 18446744073709551615 12");
  EXPECT_EQ(Read({R"({"v":-9223372036854775808})"}, Field("v", Type::kInt)), "-9223372036854775808");
  EXPECT_EQ(Read({R"({"v":-1.5e3})"}, Field("v", Type::kDouble)), "-1500");
  const TempDir dir;
  for (std::string digits = "1"; digits.size() <= 20; digits += static_cast<char>('0' + (digits.size() + 1) % 10)) {
    const auto read = [&](const std::string& text) {
      return ScanJson({dir.Write("f", "{\"v\":\"" + text + "\"}")}, Field("v", Type::kUnsigned));
    };
    EXPECT_THAT(read(digits).rows, ElementsAre(digits));
    for (size_t at = 0; at < digits.size(); ++at) {
      EXPECT_NE(read(std::string(digits).replace(at, 1, at % 2 == 0 ? "/" : ":")).failure, "");
    }
  }
}

TEST(JsonValues, ABadOneIsLocatedOrSkipped) {
  const std::vector<std::pair<Type, std::string>> cases = {{Type::kUnsigned, R"("12a")"},
                                                           {Type::kUnsigned, "-1"},
                                                           {Type::kUnsigned, "18446744073709551616"},
                                                           {Type::kUnsigned, "1.5"},
                                                           {Type::kUnsigned, "012345678"},
                                                           {Type::kUnsigned, R"("")"},
                                                           {Type::kDouble, "nan"},
                                                           {Type::kDouble, "1e999"},
                                                           {Type::kText, R"("\x")"},
                                                           {Type::kText, R"("\ud83d")"},
                                                           {Type::kText, "\"\xC0\xAF\""},
                                                           {Type::kText, "\"a\x1F\""},
                                                           {Type::kText, "nul"},
                                                           {Type::kText, "[]"},
                                                           {Type::kJson, "[1 2]"}};
  const TempDir dir;
  for (const auto& [type, value] : cases) {
    const std::string path = dir.Write("f", R"({"v":1}{"v":)" + value + R"(}{"v":2})");
    JsonOptions options = Field("v", type);
    EXPECT_THAT(ScanJson({path}, options).failure, HasSubstr("f: byte 12: v: ")) << value;
    options.on_error = OnError::kSkip;
    const Scanned scanned = ScanJson({path}, options, {{.threads = 2}, 4});
    EXPECT_THAT(scanned.rows, ElementsAre("1", "2")) << value;
    EXPECT_EQ(scanned.Total(&Counters::skipped), 1U);
  }
}

TEST(JsonFaults, AreNamedAndLocatedTheSameOnEveryLayout) {
  JsonOptions options = Field("v");
  options.on_error = OnError::kSkip;  // Which excuses none of them.
  const Pairs cases = {
      {R"([{"v":1},{"v":)", "byte 14: the input is cut short: expected a JSON value"},
      {R"([{"v":1})", "byte 8: the input is cut short: expected ',' or ']'"},
      {R"([{"v":1},{"s":"ab)", "byte 17: the input is cut short inside the string that opens at byte 14"},
      {R"([{"v":1},{"a":[1},{"v":2}])", "byte 16: expected ',' or ']', found '}'"},
      {R"([{"a":{"b":1},{"v":2}}])", "byte 14: expected a key in quotes or an earlier '}', found '{'"},
      {R"([{"v":1}},{"v":2}])", "byte 8: expected ',' or ']', found '}'"},
      {R"([{"v":1}{"v":2}])", "byte 8: expected ',' or ']', found '{'"},
      {R"([{"v":1},])", "byte 9: expected a record after the comma, found ']'"},
      {R"([{"v":1}] x)", "byte 10: expected nothing more, or another array, found 'x'"},
      {R"([{"a":["x],"v":1},{"a":["y],"v":2}])", "byte 12: expected ',' or ']', found 'v'"},
      {"{\"v\":1}\n{\"a\":[\"x]}\n{\"v\":2}",
       "byte 18: a line break inside the string that opens at byte 14; is a quote missing?"},
      {std::string("[{\"a\":[\0\0]}]", 12), "byte 7: expected a JSON value, found the byte 0x00"},
      {"id,v\n1,2\n", R"(byte 0: "id" is not a JSON value)"},
      {std::string("\xFF\xFE[\0]\0", 6),
       "byte 0: the text is UTF-16; convert it with iconv -f UTF-16 -t UTF-8 or, if it is data, give --encoding "
       "UTF-16"}};
  for (const auto& [text, failure] : cases) {
    EXPECT_EQ(Read({text}, options), failure);
    EXPECT_EQ(Read({Gzip(text)}, options), failure);
  }
}

TEST(JsonLimits, Nesting) {
  const auto nested = [](size_t depth) {
    return "[{\"a\":" + Repeat("[", depth - 1) + Repeat("]", depth - 1) + ",\"v\":1}]";
  };
  for (const size_t depth : {62, 63, 64, 300, 1024}) EXPECT_EQ(Read({nested(depth)}), "1");
  EXPECT_EQ(Read({nested(1025)}), "byte 1029: arrays and objects are nested deeper than the limit of 1,024");
}

TEST(JsonLimits, ARecordBeyondTheBudgetNamesAnOptionThatWorks) {
  const TempDir dir;
  for (const std::string& large : {'"' + std::string(40 * kMiB, 's') + '"', '[' + Repeat("[],", kMiB) + "[]]"}) {
    const std::string path = dir.Write("f", "{\"v\":1}\n{\"s\":" + large + ",\"v\":2}\n{\"v\":3}");
    const std::string failure = ScanJson({path}, Field("v"), {{.threads = 2, .memory = 64 * kMiB}}).failure;
    ASSERT_THAT(failure, HasSubstr("byte 8: the record here is " + FormatSize(large.size()) + ", more than"));
    const uint64_t memory = ParseSize(failure.substr(failure.rfind("--memory ") + 9)).value_or(0);
    EXPECT_THAT(ScanJson({path}, Field("v"), {{.threads = 2, .memory = memory}}).rows, ElementsAre("1", "2", "3"));
  }
}

TEST(JsonPath, RoundTripsAndRefusesNonsense) {
  for (const char* text : {".", "a", "a.b[10].c", R"([0]."x.y")"}) EXPECT_EQ(FormatJsonPath(ParseJsonPath(text)), text);
  for (const char* text : {"", "a.", "a..b", "a[", "a[x]", "a[0]b", "\"a"})
    EXPECT_THROW(ParseJsonPath(text), Error) << text;
}

}  // namespace
}  // namespace muster::testing
