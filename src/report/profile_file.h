// Profiles as JSON. docs/profile.md describes the format.
#pragma once

#include "profile/profile.h"

namespace muster {

std::string ProfileJson(const Profile& profile);

// Throws an Error that begins with `name` if the text is damaged, or of a newer format.
Profile ParseProfile(std::string_view text, const std::string& name);

// In Chrome's trace format, which Perfetto opens.
std::string TraceJson(const Profile& profile);

}  // namespace muster
