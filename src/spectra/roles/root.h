#pragma once

#include <set>

#include "job/job.h"
#include "spectra/model/catalog.h"
#include "spectra/model/gate_history.h"
#include "spectra/roles/dispatcher.h"
#include "spectra/roles/saved_runs.h"

namespace muster::spectra {

// Owns the definitions and the source, and deals the source to the workers. Commands are carried out between two Steps,
// so each takes effect at one place in the stream. Only the root's thread uses it.
class Root {
 public:
  // The sink has `room_for_spectra` bytes.
  Root(Job& job, Links& links, Worker& worker, uint64_t room_for_spectra);

  Job& job() { return job_; }
  Worker& worker() { return worker_; }
  Catalog& catalog() { return catalog_; }
  SinkLine& sink() { return links_.sink_line; }
  const RunStatus& status() const { return status_; }
  const SourceSpec& attached() const { return attached_; }

  // Attachments are numbered from 1.
  uint64_t attachments() const { return attachments_; }
  bool was_started(uint64_t attachment) const { return started_.contains(attachment); }

  // The inputs of kFiles are found from the `patterns`.
  void Attach(SourceSpec spec, const std::vector<std::string>& patterns = {});

  // Nothing is dealt before the next Step. After Stop, it goes on from where it was.
  void Start();

  // Returns when all that was dealt is counted.
  void Stop();

  // Deals for some milliseconds, or up to a milestone or the end. Requires status().analysing.
  void Step();

  // Waits until the sink has counted all that has been dealt.
  void Settle();

  // Why a run has ended early, and the first fault of each pseudo, since the last call.
  std::optional<std::string> TakeFailure() { return std::exchange(failure_, std::nullopt); }
  std::vector<std::string> TakePseudoFaults() { return std::exchange(pseudo_faults_, {}); }

  // The parameters that scripts have made or use, and that no event of this source has set.
  std::vector<std::string> NeverSet() const;

  // For checkpoints: the names of the parameters that have been set, and what the events of an earlier run did.
  std::vector<std::string> EverSet() const;
  void TakeOver(const Outcome& outcome, const std::vector<std::string>& ever_set);

  // Whether the attached source has been read to its end.
  bool exhausted() const { return exhausted_; }
  GateHistory& gate_history() { return gate_history_; }

  std::function<void()> before_start = [] {};

  // On standard error, and in the status.
  void Warn(const std::string& text);

  // The last call: lets the workers go.
  void End();

  RingOptions ring_options;
  std::function<std::string()> tcl_state;

 private:
  void Publish();
  void Collect(uint64_t number);
  void Heed(Outcome outcome);
  void OpenSource(Source::Position start);
  std::optional<Block> TakeBlock();

  // Returns whether scripts should have a turn.
  bool Deal(int owner);
  bool Follow(const RingItem& item);
  void TellSink(const Change& change);
  void ReportRun();
  std::string Describe(const Trouble& trouble) const;

  Job& job_;
  Links& links_;
  Worker& worker_;
  Catalog catalog_;
  const std::shared_ptr<Announce> listening_;
  Dispatcher dispatcher_;
  SourceSpec attached_;
  uint64_t attachments_ = 0;
  std::set<uint64_t> started_;
  std::unique_ptr<Source> source_;
  std::optional<SavedRuns> saved_;
  InputStamps stamps_;
  std::optional<Block> block_;  // Taken from the source, and waiting for a worker.
  bool exhausted_ = false;
  GateHistory gate_history_;
  RunStatus status_;
  bool unpublished_ = true;
  bool unsettled_ = false;
  Recorder::Clock::time_point next_flush_;
  Outcome since_start_;  // Only its troubles.
  std::set<Slot> ever_set_;
  std::optional<std::string> failure_;
  std::vector<std::string> pseudo_faults_;
};

}  // namespace muster::spectra
