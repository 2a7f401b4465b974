// The files that explain a run.
#pragma once

#include <list>

#include "profile/profile.h"
#include "storage/output/output_file.h"

namespace muster {

// Empty for those that are not wanted.
struct RunFiles {
  std::vector<std::string> paths() const;

  // For the job's own outputs.
  void RefuseIfAmong(const std::string& path) const;

  std::string profile;
  std::string report;
  std::string trace;
};

class RunFileWriter {
 public:
  // Opens them, so that a bad path is known before the work is done.
  explicit RunFileWriter(const RunFiles& files);

  void Write(Worker& worker, const Profile& profile);
  void Publish();

 private:
  std::list<std::pair<OutputFile, std::string (*)(const Profile&)>> files_;
};

}  // namespace muster
