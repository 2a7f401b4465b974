#include "spectra/spectra.h"

#include <fstream>

#include <fmt/ranges.h>

#include "cluster/collectives.h"
#include "cluster/transport/launcher.h"
#include "exec/graph.h"
#include "spectra/analysis/add_processors.h"
#include "spectra/roles/analysis_stage.h"
#include "spectra/roles/sink.h"
#include "spectra/servers.h"
#include "spectra/tcl/prompt.h"
#include "spectra/tcl/shell.h"
#include "storage/input/input_file.h"

namespace muster::spectra {
namespace {

std::string HomeOfMuster() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / "share/muster";
}

// The root's life, from the start-up files to the last spectrum written.
class Program {
 public:
  Program(Root& root, const Options& options) : root_(root), job_(root.job()), options_(options) {}

  void Run() {
    root_.ring_options.format = static_cast<int>(options_.ring_format);
    for (const std::string& script : options_.scripts) job_.ProtectInput(FindInput(script).path);
    if (job_.checkpoint() != nullptr) RequireSameScripts();
    AttachSources();
    OutputFile* const out = options_.out.empty() ? nullptr : &job_.CreateOutput(options_.out);
    int exit_code = 0;
    try {
      exit_code = RunShell();
    } catch (const ExitRequest& exit) {
      exit_code = exit.code;
    }
    if (exit_code != 0) throw Error("", exit_code);
    if (root_.status().analysing) root_.Stop();
    for (const std::string& name : MatchingNames(root_.catalog().filters(), "*")) DisableFilter(root_, name);
    if (out != nullptr) Write(*out);
    const RunStatus::Counts& counts = root_.status().total;
    job_.Note(fmt::format("{} accepted and {} rejected, into {} {}", FormatCountOf(counts.accepted, "event"),
                          FormatCount(counts.events - counts.accepted),
                          FormatCount(root_.catalog().spectra.all().size()),
                          root_.catalog().spectra.all().size() == 1 ? "spectrum" : "spectra"));
    root_.End();
  }

 private:
  void RequireSameScripts() {
    if (!options_.batch) throw UsageError("--checkpoint needs --batch");
    for (const std::string& script : options_.scripts) {
      std::ifstream file(script);
      job_.RequireUnchanged("the script " + script, std::string(std::istreambuf_iterator<char>(file), {}));
    }
  }

  void AttachSources() {
    if (options_.sources.empty()) return;
    root_.Attach({SourceSpec::Kind::kFiles, fmt::to_string(fmt::join(options_.sources, " ")), {}, options_.follow},
                 options_.sources);
    given_source_ = root_.attachments();
  }

  // Returns the exit code.
  int RunShell() {
    const std::string home = options_.tailoring != nullptr ? options_.tailoring->home() : HomeOfMuster();
    Shell shell(root_, options_.batch, home,
                options_.no_rc ? Strings() : StartUpFiles("SpecTclInit.tcl", home + "/etc"));
    std::optional<Servers> servers;
    const auto read_rc_files = [&] {
      if (options_.decoders.empty() && options_.plugins.empty() && options_.tailoring == nullptr)
        UseDefaultDecoder(root_.catalog());
      const auto linked = std::ssize(root_.catalog().processing.current().steps);
      for (const std::string& decoder : options_.decoders) AddDecoder(root_.catalog(), decoder);
      Processing& processing = root_.catalog().processing;
      std::vector<uint32_t>& steps = processing.pipelines[processing.in_use].steps;
      if (options_.tailoring != nullptr)
        std::ranges::rotate(steps, steps.begin() + linked);  // They may build on decoders.
      for (const std::string& plugin : options_.plugins) AddPlugin(root_.catalog(), plugin);
      shell.CatchUp();
      servers.emplace(shell, options_);
      if (options_.batch && !servers->any()) shell.RefuseEndlessWaits();
      for (const std::string& path : options_.no_rc ? Strings() : StartUpFiles("SpecTclRC.tcl"))
        shell.interp().EvalFile(path);
    };
    options_.tailoring != nullptr ? StartTailored(shell, read_rc_files) : read_rc_files();
    shell.CatchUp();
    for (const std::string& path : options_.scripts) shell.interp().EvalFile(path);

    if (options_.batch || !options_.sources.empty()) StartWhatIsLeft(shell);
    const bool input_is_data = std::ranges::count(root_.attached().inputs, kStandardInput, &Input::path) > 0;
    if (!options_.batch) job_.EndProgress();
    if (!options_.batch && !input_is_data) RunPrompt(shell.interp(), job_);
    if (!options_.batch && servers && servers->any()) shell.interp().RunUntil([] { return false; });
    shell.AwaitRun();
    return shell.any_run_failed() ? kExitFailure : 0;
  }

  void StartTailored(Shell& shell, const std::function<void()>& read_rc_files) {
    root_.before_start = [this] { options_.tailoring->InitialiseProcessors(); };
    options_.tailoring->StartUp({&shell.interp(), &root_.catalog(), read_rc_files, [this](const std::string& text) {
                                   if (job_.cluster().ranks() > 1) root_.Warn(text);
                                 }});
    root_.before_start();
  }

  // What --source names is analysed once, by the scripts or else after them. Without it, what they attached is.
  void StartWhatIsLeft(Shell& shell) {
    if (given_source_ != 0 && root_.was_started(given_source_)) return;
    shell.AwaitRun();
    if (root_.attachments() != given_source_) AttachSources();
    if (root_.attachments() > 0 && !root_.was_started(root_.attachments())) root_.Start();
    shell.CatchUp();
  }

  void Write(OutputFile& out) {
    job_.RefuseIfInput(options_.out);
    const Strings names = MatchingNames(root_.catalog().spectra.all(), "*");
    if (names.empty()) job_.Warn(fmt::format("no spectrum is defined, so {} is empty", options_.out));
    if (root_.attachments() > 0 && !root_.exhausted()) {
      job_.Warn(fmt::format("the source was not read to its end, so {} holds only {}", options_.out,
                            FormatCountOf(root_.status().total.events, "event")));
    }
    WriteSpectra(root_, names, FileFormat::kAscii, [&](std::string_view text) { out.Write(root_.worker(), text); });
  }

  Root& root_;
  Job& job_;
  const Options& options_;
  uint64_t given_source_ = 0;
};

}  // namespace

void RunSpectra(Job& job, const Options& options) {
  ForgetLaunch();             // A program that a script starts would take this rank's place for its own.
  job.ExpectStandardInput();  // Only rank 0 knows whether the prompt or a script reads it.
  Cluster& cluster = job.cluster();
  Links links(cluster);
  const bool has_sink = cluster.rank() == links.sink_rank;
  const uint64_t room_for_spectra =
      AllSum(job.network(), job.main_worker(), {has_sink ? cluster.budget().limit() / 2 : 0}).front();
  Graph graph(job.runtime());
  graph.Add<AnalysisStage>(links);

  std::optional<SideThread> sink;
  if (has_sink) sink.emplace(cluster, [&](Worker& worker) { Sink(links, worker).Run(); });
  std::optional<SideThread> root_thread;
  if (job.is_first_rank()) {
    root_thread.emplace(cluster, [&](Worker& worker) {
      Root root(job, links, worker, room_for_spectra);
      Program(root, options).Run();
    });
  }
  graph.Run();
}

}  // namespace muster::spectra
