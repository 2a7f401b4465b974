#include "job/run_files.h"

#include "report/profile_file.h"
#include "report/run_page.h"
#include "storage/file_identity.h"

namespace muster {
namespace {

void RefuseIfSame(const std::string& a, const std::string& b) {
  // Users who send both to standard output or /dev/null know what they get.
  if (IsSameFile(a, b) && !IsWrittenDirectly(a)) {
    throw UsageError(a + " is named for two different outputs");
  }
}

}  // namespace

std::vector<std::string> RunFiles::paths() const {
  std::vector<std::string> all = {profile, report, trace};
  std::erase(all, "");
  return all;
}

void RunFiles::RefuseIfAmong(const std::string& path) const {
  for (const std::string& own : paths()) RefuseIfSame(own, path);
}

RunFileWriter::RunFileWriter(const RunFiles& files) {
  const std::vector<std::string> paths = files.paths();
  for (size_t i = 0; i < paths.size(); ++i) {
    for (size_t j = 0; j < i; ++j) RefuseIfSame(paths[i], paths[j]);
  }
  if (!files.profile.empty()) files_.emplace_back(files.profile, ProfileJson);
  if (!files.report.empty()) files_.emplace_back(files.report, RunPage);
  if (!files.trace.empty()) files_.emplace_back(files.trace, TraceJson);
}

void RunFileWriter::Write(Worker& worker, const Profile& profile) {
  for (auto& [file, text_of] : files_) {
    file.Write(worker, text_of(profile));
    file.Close(worker);
  }
}

void RunFileWriter::Publish() {
  for (auto& [file, text_of] : files_) file.Publish();
}

}  // namespace muster
