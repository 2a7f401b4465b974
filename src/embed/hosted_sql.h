#pragma once

#include "job/run/run_hosted.h"
#include "sql/sql.h"

namespace muster {

// The words as a command line's, for as long as they live.
std::vector<const char*> AsArguments(const std::vector<std::string>& words);

// `arguments` are the options of every job. The outcome has one table.
Outcome RunHostedSql(const sql::Options& options, const std::vector<std::string>& arguments, const HostCalls& host);

}  // namespace muster
