// What a job says about its own run.
#pragma once

#include <string>
#include <vector>

#include "job/job.h"
#include "profile/profile.h"

namespace muster {

// Collective. What is wrong with how the job was started.
std::vector<std::string> StartWarnings(Cluster& cluster);

// The closing lines, or nothing under --quiet.
std::string Summary(const Job& job, const Profile& profile);

}  // namespace muster
