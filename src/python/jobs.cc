// Jobs, which run without the interpreter's lock.
#include "embed/hosted_sql.h"
#include "graph/friends.h"
#include "planning/plan.h"
#include "python/binding.h"
#include "report/run_page.h"
#include "sql/keys.h"
#include "tweets/tweets.h"

namespace muster::python {
namespace {

using Words = std::vector<std::string>;

// See Parameter in _core.pyi.
sql::Term TermOf(py::handle value) {
  if (value.is_none()) return {};
  if (py::isinstance<py::tuple>(value)) {
    auto [type, text] = value.cast<std::pair<std::string, std::string>>();
    return ParameterOf(type, std::move(text));
  }
  sql::Terms items;
  for (const py::handle item : value) items.push_back(TermOf(item));
  return sql::CallOf(sql::kListFunction, 0, std::move(items));
}

// Python runs its signal handlers, and so raises KeyboardInterrupt, only when it is asked to.
Outcome WithoutLock(const py::object& listener, FunctionRef<Outcome(const HostCalls&)> run) {
  const auto call = [&listener](const char* method) {
    return [&listener, method](const std::string& text) {
      const py::gil_scoped_acquire lock;
      if (PyErr_CheckSignals() != 0) throw py::error_already_set();
      listener.attr(method)(MessageOf(text));
    };
  };
  const HostCalls host{call("warn"), call("show_progress")};
  const py::gil_scoped_release released;
  return run(host);
}

using Streams = std::map<std::string, std::pair<std::optional<py::capsule>, bool>>;

Outcome Sql(std::string script, const py::dict& parameters, bool are_all_needed, const Streams& tables, bool in_parts,
            const Words& arguments, const py::object& listener) {
  sql::Options options{std::move(script), sql::Destination::OfHost(in_parts)};
  options.parameters.are_all_needed = are_all_needed;
  for (const auto& [name, value] : parameters) SetParameter(options, name.cast<std::string>(), TermOf(value));
  for (const auto& [name, table] : tables) {
    const auto& [capsule, is_in_parts] = table;
    auto* const stream =
        static_cast<ArrowArrayStream*>(capsule ? PyCapsule_GetPointer(capsule->ptr(), kStreamCapsule) : nullptr);
    if (capsule && stream == nullptr) throw py::error_already_set();
    options.tables.push_back({name, stream, is_in_parts});
  }
  return WithoutLock(listener,
                     [&](const HostCalls& host) { return RunHostedSql(std::move(options), arguments, host); });
}

template <class Options>
Outcome Command(const std::string& name, Words words, const py::object& listener,
                Options (*read)(Arguments, JobOptions&), void (*run)(Job&, const Options&)) {
  words.insert(words.begin(), {"muster", name});
  JobOptions job_options{.is_hosted = true, .command = CommandText(words)};
  const std::vector<const char*> arguments = AsArguments(words);
  const Options options = read(std::span(arguments).subspan(2), job_options);
  return WithoutLock(listener, [&](const HostCalls& host) {
    HostThread thread(host);
    return RunHosted(job_options, thread, [&](Job& job) { run(job, options); });
  });
}

void PlanKeys(Job& job, const planning::PlanOptions& options) {
  planning::ComparePartitionKeys(job, sql::KeysOf(job, options.inputs), options);
}

}  // namespace

void AddJobs(py::module_& module) {
  py::class_<Outcome>(module, "Outcome")
      .def("tables",
           [](const Outcome& outcome) {
             std::vector<std::shared_ptr<arrow::Table>> tables;  // pybind11 holds nothing as const.
             tables.reserve(outcome.tables.size());
             for (const auto& table : outcome.tables) tables.push_back(std::const_pointer_cast<arrow::Table>(table));
             return tables;
           })
      .def("page", [](const Outcome& outcome) {
        return MessageOf(outcome.profile.workers.empty() ? "" : RunPage(outcome.profile));
      });
  module.def("sql", &Sql);
  module.def("tweets", [](Words words, const py::object& listener) {
    return Command("tweets", std::move(words), listener, tweets::ReadArguments, tweets::Analyse);
  });
  module.def("friends", [](Words words, const py::object& listener) {
    return Command("friends", std::move(words), listener, graph::ReadArguments, graph::FindFriends);
  });
  module.def("plan", [](Words words, const py::object& listener) {
    return Command("plan", std::move(words), listener, planning::ReadPlanArguments, PlanKeys);
  });
}

}  // namespace muster::python
