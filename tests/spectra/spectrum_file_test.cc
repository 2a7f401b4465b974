#include <absl/strings/str_replace.h>

#include "spectra/spectra_job.h"

namespace muster::testing {
namespace {

using ::testing::HasSubstr;

constexpr const char* kCopyAll = R"(set in [open in.spec]; set out [open out.spec w]
while {![eof $in]} { swrite $out [sread -nobind $in] })";

constexpr const char* kSaved =
    "\"a b\" (4 2)\nThu Jan  1 00:00:00 1970\n 3\n2 long \n(\"x\" \"y\")\n(0 1234567) (-0.5 20)\n"
    "--------------------------------------------\n(3 0) 7\n(0 1) 130\n(-1 -1) -1\n";

TEST_F(SpectraJob, RealSpectrumFilesSurviveAReadAndWrite) {
  REQUIRE_DATA();
  // All but the dates and, from Rustogramer's file, the blanks and the bare end line.
  const std::string essence = "sed -E '/:[0-9][0-9]:/d; s/^\\(-1.*/end/; s/ +\\)/)/; s/^ +| +$//g; /^$/d' ";
  for (const char* const file : {"ele1a", "junk.asc", "run320_BGOarray.spec"}) {
    dir_.Write("in.spec", ReadFile(DataFile(std::string("spectra/") + file)));
    ASSERT_EQ(Batch(kCopyAll).err, "");
    EXPECT_GT(InFolder(essence + "in.spec").out.size(), 200U);
    EXPECT_TRUE(InFolder(essence + "out.spec").out == InFolder(essence + "in.spec").out) << file;
  }
}

TEST_F(SpectraJob, EveryTypeSurvivesBothFormats) {
  ASSERT_EQ(InFolder(fmt::format("python3 {} . 0", SourceFile("tests/spectra/model.py"))).err, "");
  ASSERT_EQ(Batch("source model.tcl; swrite -format json in.json {*}[lmap s [spectrum -list] {lindex $s 1}]",
                  "--source events.par --out in.spec")
                .err,
            "");
  ASSERT_EQ(Batch(kCopyAll).err, "");
  EXPECT_EQ(ReadFile(dir_ / "out.spec"), ReadFile(dir_ / "in.spec"));
  ASSERT_EQ(Batch("sread -format json in.json", "--out json.spec").err, "");
  EXPECT_EQ(ReadFile(dir_ / "json.spec"), ReadFile(dir_ / "in.spec"));
}

TEST_F(SpectraJob, ASpectrumFileMayHaveBeenThroughAnEditor) {
  using Edit = std::vector<std::pair<std::string, std::string>>;
  for (const Edit& edit :
       {Edit{}, Edit{{"\n", "\r\n"}}, Edit{{"\"a b", "\xEF\xBB\xBF\"a b"}}, Edit{{") ", " )\t "}, {"(", "  ( "}},
        Edit{{"7\n(0", "7\n\n(0"}, {") -1\n", ")"}, {"long", "LONG"}, {"Thu Jan  1 00:00:00 1970", ""}}}) {
    dir_.Write("in.spec", absl::StrReplaceAll(kSaved, edit));
    EXPECT_EQ(Batch("sread in.spec", "--out out.spec").err, "");
    EXPECT_EQ(ReadFile(dir_ / "out.spec"), kSaved);
  }
}

TEST_F(SpectraJob, ADamagedSpectrumFileIsRefusedWithItsCause) {
  for (const auto& [from, to, cause] :
       std::vector<std::array<std::string, 3>>{{"(-1 -1) -1\n", "", "line 10: the file ends"},
                                               {"(3 0) 7", "(4 0) 7", "(4 0) of \"a b\" lies outside"},
                                               {"(3 0) 7", "(3) 7", "line 8: a channel of this spectrum has 2 indices"},
                                               {"(3 0) 7", "(3 0) 1,234", "line 8: expected a whole number"},
                                               {"(3 0) 7", "(3 0) 3000000000", "more counts"},
                                               {"-0.5", "-0,5", "line 6: expected a number"},
                                               {"(4 2)", "(2000000000 2000000000)", "the limit"}}) {
    dir_.Write("in.spec", absl::StrReplaceAll(kSaved, {{from, to}}));
    EXPECT_THAT(Batch("sread in.spec").err, ::testing::AllOf(HasSubstr("job.tcl:1: in.spec: "), HasSubstr(cause)));
  }
}

TEST_F(SpectraJob, JsonFilesOfSpecTclAndRustogramerAreReadWhole) {
  const std::string one =
      R"([{"KEY":{"name":"]\"","type_string":"1","x_parameters":["x"],"y_parameters":[],"x_axis":[0,4,6],
      "y_axis":null},"channels":[{"chan_type":"Bin","x_coord":1.5,"y_coord":0,"x_bin":2,"y_bin":0,"value":9.0},{"x_bin":5,"value":1}]}])";
  dir_.Write("in.json", absl::StrReplaceAll(one, {{"KEY", "description"}}) + "\n" +
                            absl::StrReplaceAll(one, {{"KEY", "definition"}}));
  EXPECT_EQ(Batch("foreach name [sread -format json in.json] {puts $name[scontents $name]}").out,
            "]\"{1 9}\n]\"_0{1 9}\n");
}

}  // namespace
}  // namespace muster::testing
