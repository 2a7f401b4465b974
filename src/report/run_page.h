#pragma once

#include "profile/profile.h"

namespace muster {

// The run as one HTML page.
std::string RunPage(const Profile& profile);

}  // namespace muster
