// What a job says about its own run.
#pragma once

#include <string>
#include <vector>

#include "job/job.h"
#include "profile/profile.h"

namespace muster {

// Collective. What is wrong with how the job was started.
std::vector<std::string> StartWarnings(Cluster& cluster);

// As a warning, or as a note in the summary.
void Tell(Job& job, const Remark& remark);

// The closing lines, or nothing under --quiet.
std::string Summary(const Job& job, const Profile& profile);

}  // namespace muster
