#include "embed/hosted_sql.h"

namespace muster {
namespace {

// Has the host's thread make the calls on a stream: its maker may be tied to that thread, or wait for a signal there.
struct StreamOfHost : ArrowArrayStream {
  StreamOfHost(ArrowArrayStream& own, HostThread& thread) : ArrowArrayStream{}, real(own), host(thread) {
    get_schema = [](ArrowArrayStream* self, ArrowSchema* out) {
      return Forward(self, &ArrowArrayStream::get_schema, out);
    };
    get_next = [](ArrowArrayStream* self, ArrowArray* out) { return Forward(self, &ArrowArrayStream::get_next, out); };
    get_last_error = [](ArrowArrayStream* self) { return Forward(self, &ArrowArrayStream::get_last_error); };
  }

  template <class Result, class... Args>
  static Result Forward(ArrowArrayStream* stream, Result (*ArrowArrayStream::*call)(ArrowArrayStream*, Args...),
                        Args... args) {
    auto& self = *static_cast<StreamOfHost*>(stream);
    Result result{};
    self.host.Call([&] { result = (self.real.*call)(&self.real, args...); });
    return result;
  }

  ArrowArrayStream& real;
  HostThread& host;
};

}  // namespace

sql::Term ParameterOf(const std::string& type, std::string text) {
  return type.empty() ? sql::Parameters::Text(std::move(text)) : sql::Parameters::OfType(type, std::move(text));
}

void SetParameter(sql::Options& options, const std::string& name, sql::Term value) {
  if (!options.parameters.values.emplace(LowerCase(name), std::move(value)).second)
    throw UsageError("two parameters are named " + Excerpt(name) + ", in which letter case does not count");
}

std::vector<const char*> AsArguments(const std::vector<std::string>& words) {
  std::vector<const char*> arguments;
  for (const std::string& word : words) {
    if (word.find('\0') != std::string::npos) throw UsageError(Excerpt(word) + " holds a NUL character");
    arguments.push_back(word.c_str());
  }
  return arguments;
}

Outcome RunHostedSql(sql::Options options, const std::vector<std::string>& arguments, const HostCalls& host) {
  JobOptions job_options{.is_hosted = true, .command = CommandText({"muster", "sql", options.script})};
  CommandLine line("muster sql", "");
  job_options.AddRecordsTo(line);
  job_options.AddEncodingTo(line);
  job_options.AddTo(line);
  line.Parse(AsArguments(arguments));
  HostThread thread(host);
  std::deque<StreamOfHost> streams;
  std::set<std::string> names;
  for (auto& [name, stream, in_parts] : options.tables) {
    if (!names.insert(LowerCase(name)).second)
      throw UsageError("two tables are named " + Excerpt(name) + ", in which letter case does not count");
    if (stream == nullptr) continue;
    if (stream->release == nullptr) throw Error("the stream of the table " + Excerpt(name) + " has been released");
    stream = &streams.emplace_back(*stream, thread);
  }
  return RunHosted(job_options, thread, [&](Job& job) {
    sql::RunScript(job, options);
    if (job.tables().empty()) job.tables().push_back(job.MakeTable({}));
  });
}

}  // namespace muster
