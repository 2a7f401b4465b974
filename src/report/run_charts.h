// The charts of a run's page.
#pragma once

#include "profile/profile.h"
#include "report/html.h"

namespace muster {

Html TimelineChart(const Profile& profile);
Html BusyTimeChart(const Profile& profile);
Html CounterChart(const Profile& profile, uint64_t Counters::* counter, std::string_view noun);
Html TrafficChart(const Profile& profile);
Html MemoryChart(const Profile& profile);

}  // namespace muster
