// What held a run back, in plain words. docs/explain.md gives the thresholds.
#pragma once

#include "profile/profile.h"

namespace muster {

struct Finding {
  std::string kind;  // For scripts: "hot_key".
  std::string title;
  std::string evidence;
  std::string advice;
};

// Causes come before their symptoms. A healthy run has none.
std::vector<Finding> FindingsOf(const Profile& profile);

// Where the time went, if the parallel efficiency is under 80%; however little that was.
std::string AccountOfWaiting(const Profile& profile);

// As FormatDuration, but from milliseconds to days.
std::string FormatSeconds(double seconds);

// "worker 3", or "rank 1, thread 1" among several ranks.
std::string NameOfWorker(const Profile& profile, size_t worker);

}  // namespace muster
