// Every release's files still open, and its options are still offered. They are kept beside the checkout, in a folder
// of shared/released for each.
#include <filesystem>

#include <nlohmann/json.hpp>

#include "support/in_folder.h"

namespace muster::testing {
namespace {

using ::testing::HasSubstr;

class Released : public ShellInFolder {
 protected:
  void CheckOptions(const std::string& path) const {
    const nlohmann::json commands = nlohmann::json::parse(ReadFile(path));
    EXPECT_FALSE(commands.empty());
    for (const auto& [command, options] : commands.items()) {
      const Finished help = Sh("muster " + command + " --help");
      if (help.err.find("built without") != std::string::npos || (command == "gen events" && !have_spectra_)) continue;
      for (const std::string option : options) {
        EXPECT_THAT(help.out, ::testing::ContainsRegex("\n +(-[a-z],)?" + option + "[ ,\n]")) << command;
      }
    }
  }

  void CheckProfile(const std::string& path) const {
    const nlohmann::json profile = nlohmann::json::parse(ReadFile(path));
    ASSERT_EQ(Sh("muster report --out page.html --trace trace.json " + path).err, "");
    EXPECT_THAT(Contents("page.html"), HasSubstr(profile["command"].get<std::string>()));
    for (const std::string note : profile["notes"]) EXPECT_THAT(Contents("page.html"), HasSubstr(note));
    std::set<std::pair<int, int>> workers;
    const nlohmann::json trace = nlohmann::json::parse(Contents("trace.json"));
    for (const nlohmann::json& event : trace["traceEvents"]) {
      if (event["ph"] == "X") workers.emplace(event["pid"], event["tid"]);
    }
    EXPECT_EQ(workers.size(), profile["workers"].size());
  }

  // Each way of getting a release's spectra must give the channels of the spectra.spec that it wrote.
  void CheckSpectra(const std::string& folder, const std::string& script, const std::string& options = "") const {
    if (!have_spectra_) return;
    dir_.Write("job.tcl", script);
    ASSERT_EQ(Sh("muster spectra job.tcl --batch --no-rc --quiet --out got.spec " + options).err, "");
    const std::string undated = "grep -v ':[0-9][0-9]:' ";
    const std::string expected = Sh(undated + folder + "/spectra.spec").out;
    EXPECT_THAT(expected, HasSubstr("\n("));
    EXPECT_EQ(Sh(undated + "got.spec").out, expected);
  }

  void CheckFile(const std::string& folder, const std::string& name) const {
    const std::string path = folder + "/" + name;
    SCOPED_TRACE(path);
    if (name == "options.json") return CheckOptions(path);
    if (name == "profile.json") return CheckProfile(path);
    if (name == "spectra.json") return CheckSpectra(folder, "sread -format json " + path);
    if (name == "spectra.spec") {
      return CheckSpectra(
          folder,
          fmt::format(
              "set in [open {0}]; foreach spectrum [regexp -all -inline -line {{^\"}} [exec cat {0}]] {{sread $in}}",
              path));
    }
    if (name == "define.tcl" || name == "events.par") {
      return CheckSpectra(folder, "source " + folder + "/define.tcl", "--source " + folder + "/events.par");
    }
    ADD_FAILURE() << "this test does not know how to open the file";
  }

  const bool have_spectra_ = HaveCommand("spectra");
};

TEST_F(Released, FilesOpenAndOptionsAreOffered) {
  const std::string releases = DataFile("../released");
  if (!std::filesystem::is_directory(releases)) GTEST_SKIP() << "the files of earlier releases are not here";
  for (const std::string& release : NamesIn(releases)) {
    const std::string folder = std::filesystem::absolute(releases) / release;
    if (!std::filesystem::is_directory(folder)) continue;
    for (const std::string& name : NamesIn(folder)) CheckFile(folder, name);
  }
}

}  // namespace
}  // namespace muster::testing
