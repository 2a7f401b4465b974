#pragma once

#include "job/run/run_hosted.h"
#include "sql/sql.h"

namespace muster {

// The words as a command line's, for as long as they live.
std::vector<const char*> AsArguments(const std::vector<std::string>& words);

// Without a type, a string.
sql::Term ParameterOf(const std::string& type, std::string text);

// Throws if the name is taken, in any letter case.
void SetParameter(sql::Options& options, const std::string& name, sql::Term value);

// `arguments` are the options of every job. The outcome has one table.
Outcome RunHostedSql(sql::Options options, const std::vector<std::string>& arguments, const HostCalls& host);

}  // namespace muster
