#include <filesystem>

#include <fmt/core.h>

#include "cluster/collectives.h"
#include "flow/graph_plan.h"

namespace muster {
namespace {

class JobSession final : public detail::Session {
 public:
  JobSession(Job& job, const std::vector<std::string>& arguments) : job_(job), arguments_(arguments) {}

  int rank() const override { return job_.cluster().rank(); }
  int ranks() const override { return job_.cluster().ranks(); }
  const std::vector<std::string>& arguments() const override { return arguments_; }

  std::string broadcast(std::string_view bytes) override {
    RequireAllRanksAt("broadcast");
    return Broadcast(job_.network(), job_.main_worker(), bytes);
  }

  void add_action(std::string_view name, std::function<void(detail::Plan&)> wire) override {
    RequireNotRunning();
    names_ += fmt::format("{}{}", names_.empty() ? "" : ", ", name);
    actions_.push_back(std::move(wire));
  }

  void run_actions() override {
    RequireAllRanksAt(names_);
    job_.RequireUnchanged(fmt::format("the action {}", std::exchange(names_, {})), "");
    const auto actions = std::exchange(actions_, {});  // They keep their datasets alive.
    running_ = true;
    try {
      flow::GraphPlan plan(job_, pipes_read_);
      for (const auto& wire : actions) wire(plan);
      std::fflush(stdout);  // What the program has printed comes before what it writes to "-".
      plan.Run();
    } catch (...) {
      // The other ranks cannot carry on without this one, even if the program catches this.
      job_.network().FailWithCurrentException();
      throw;
    }
    running_ = false;
  }

  void Finish() {
    job_.network().ThrowIfCancelled();
    // Running them now would call functions whose captured variables are gone.
    if (!actions_.empty()) {
      throw Error(fmt::format("the job ended before what was put off ({}) ran; leave muster::later off the last action",
                              names_));
    }
    RequireAllRanksAt("the end");
  }

 private:
  void RequireNotRunning() const {
    job_.network().ThrowIfCancelled();
    if (running_) throw Error("an action was called inside a function that is part of another");
  }

  // Ranks that went different ways would otherwise wait for each other for ever.
  void RequireAllRanksAt(const std::string& step) {
    RequireNotRunning();
    Decide(job_.network(), job_.main_worker(), step, [](const std::vector<std::string_view>& steps) {
      for (size_t rank = 1; rank < steps.size(); ++rank) {
        if (steps[rank] == steps[0]) continue;
        throw Error(
            fmt::format("rank 0 is at {} but rank {} at {}; every rank must call the same actions in the same order",
                        steps[0], rank, steps[rank]));
      }
      return Buffer();
    });
  }

  Job& job_;
  const std::vector<std::string>& arguments_;
  std::vector<std::function<void(detail::Plan&)>> actions_;
  std::string names_;
  std::set<std::string> pipes_read_;
  bool running_ = false;
};

}  // namespace

int detail::run(int argc, char** argv, const std::function<void(Session&)>& body) {
  const std::string program = std::filesystem::path(argv[0]).filename();
  JobOptions options;
  std::vector<std::string> arguments;
  try {
    CommandLine line(program, "");
    line.AddList({"ARGUMENT", "", "The program's own; any that begin with a dash go after --"}, arguments);
    options.AddRecordsTo(line);
    options.AddEncodingTo(line);
    options.AddTo(line);
    line.Parse(std::span(argv, argc).subspan(1));
  } catch (const Error& error) {
    return EndWithoutJob(program, error, MoreJobs::kPerhaps);
  }
  return RunJob(
      program, options,
      [&](Job& job) {
        JobSession session(job, arguments);
        body(session);
        session.Finish();
      },
      MoreJobs::kPerhaps);
}

}  // namespace muster
