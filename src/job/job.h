#pragma once

#include <algorithm>
#include <list>
#include <set>

#include "formats/arrow/arrow_table.h"
#include "job/console.h"
#include "job/input_drain.h"
#include "job/job_options.h"
#include "job/same_inputs.h"
#include "ops/rows/rows.h"
#include "profile/step_profile.h"
#include "storage/file_identity.h"
#include "storage/input/input_list.h"
#include "storage/input/input_stamps.h"
#include "storage/output/output_file.h"
#include "storage/output/rollback.h"

namespace muster {

// What the body of a job works with, on one rank. One thread at a time calls it, and only the main one collectively.
class Job {
 public:
  Job(Runtime runtime, JobOptions options, Console& console, InputDrain* drain = nullptr,
      Checkpoint* checkpoint = nullptr);

  const JobOptions& options() const { return options_; }
  Runtime runtime() const { return runtime_; }
  Cluster& cluster() const { return runtime_.cluster; }
  Network& network() const { return cluster().network(); }
  Worker& main_worker() const { return cluster().worker(0); }
  bool is_first_rank() const { return cluster().rank() == 0; }

  // Null without --checkpoint.
  Checkpoint* checkpoint() const { return checkpoint_; }

  // On rank 0, these refuse a checkpoint that was saved with another value, or other files. ListInputs does so itself.
  void RequireUnchanged(std::string_view name, std::string_view value);
  void RequireUnchanged(std::span<const Input> inputs);

  // Collective. The next publishing of outputs fails if one of the files has changed by then.
  std::vector<Input> ListInputs(const std::vector<std::string>& patterns);

  // Outputs may not replace this file. ListInputs does so for those it lists.
  void ProtectInput(const std::string& path);
  void RefuseIfInput(const std::string& output) const;

  // On every rank, if rank 0 may read standard input. ProtectInput does so when it is given that.
  void ExpectStandardInput() {
    if (drain_ != nullptr) drain_->Start();
  }

  // Collective. All of a file that only rank 0 needs to have. `what` names its kind, for the limit's message.
  std::string ReadSmallInput(const std::string& path, size_t most_mib, std::string_view what);

  // The file appears at the next PublishOutputs, which the end of a successful job calls.
  OutputFile& CreateOutput(const std::string& path);

  // Likewise a folder, on rank 0, whose files will all be called `file_name`. One that is there and has anything in it
  // is refused, unless it may be `replaced`.
  OutputFolder& CreateFolder(const std::string& path, const std::string& file_name, bool replaced);

  // Removes a file at the next PublishOutputs.
  void RemoveOnPublish(const std::string& path);

  // Collective. No rank renames a file until every rank has written all of its own.
  void PublishOutputs();

  // Likewise, so that the job can read them. If it fails before the next PublishOutputs, what was there is put back.
  void PublishProvisionally(const OutputFile* except);

  // Collective, after the last PublishOutputs of a job that has a checkpoint. Waits until they are on the disk.
  void RemoveCheckpoint();

  std::vector<std::string> input_paths() const { return {input_paths_.begin(), input_paths_.end()}; }

  // The files among this rank's outputs.
  std::vector<std::string> files() const { return {files_.begin(), files_.end()}; }

  // Shown at once, even under --quiet. Only rank 0's are.
  void Say(const std::string& line) {
    if (is_first_rank()) console_.Say(line);
  }
  void Warn(const std::string& line) {
    if (warnings_.insert(line).second) Say("warning: " + line);
  }
  const std::set<std::string>& warnings() const { return warnings_; }

  // For a job that talks to the terminal itself.
  void EndProgress() { console_.EndProgress(); }

  // For the closing summary. Only rank 0's are shown.
  void Note(std::string line) {
    if (std::ranges::count(notes_, line) == 0) notes_.push_back(std::move(line));
  }
  const std::vector<std::string>& notes() const { return notes_; }

  // A job that has a host gives it tables, in place of what it would print. They end with the job.
  bool gives_tables() const { return options_.is_hosted; }
  arrow::TableBuilder MakeTable(arrow::Fields columns) const { return {cluster(), options_.spill, std::move(columns)}; }
  std::list<arrow::TableBuilder>& tables() { return tables_; }

  // For the profile.
  std::vector<StepProfile>& steps() { return steps_; }

 private:
  void Publish(const OutputFile* except, Rollback::WithoutLinks without_links);

  Runtime runtime_;
  JobOptions options_;
  Console& console_;
  InputDrain* drain_;
  Checkpoint* checkpoint_;
  std::optional<SameInputs> same_inputs_;
  InputStamps stamps_;
  Rollback rollback_;
  std::list<OutputFile> outputs_;
  std::list<OutputFolder> folders_;
  std::set<FileIdentity> inputs_;
  std::vector<std::string> outdated_;
  std::set<std::string> input_paths_;
  std::set<std::string> files_;
  std::set<std::string> unsynced_;
  std::vector<std::string> notes_;
  std::vector<StepProfile> steps_;
  std::set<std::string> warnings_;
  std::list<arrow::TableBuilder> tables_;
};

// Whether MPI ends with the job, within its time limits, or when the process does.
enum class MoreJobs : bool { kNo, kPerhaps };

// All of a job's life: joins the ranks that the launcher started, runs `body` on each, and shows progress and the
// summary. If any rank throws or gets SIGINT or SIGTERM, all end and rank 0 prints the cause; with --checkpoint,
// SIGTERM saves first. Returns the exit code. One at a time. Messages begin with `program`.
int RunJob(std::string_view program, const JobOptions& options, FunctionRef<void(Job&)> body,
           MoreJobs more = MoreJobs::kNo);

// Ends a program that never got as far as RunJob, printing `error` once however many ranks were launched. One with
// exit code 0 is an answer such as --help: it goes to standard output, and MPI is not started for it.
int EndWithoutJob(std::string_view program, const Error& error, MoreJobs more = MoreJobs::kNo);

}  // namespace muster
