#pragma once

#include <optional>
#include <string>

#include "formats/record_reader.h"
#include "formats/table/json_path.h"
#include "job/command_line.h"
#include "job/run_files.h"

namespace muster {

// The options that every job has. Where they start as zero or empty, that means the default.
struct JobOptions {
  void AddTo(CommandLine& line);

  // For a job that reads text, and for one that reads JSON.
  void AddEncodingTo(CommandLine& line);
  void AddRecordsTo(CommandLine& line);

  // Those that all ranks must have alike, as they were typed.
  std::string Common() const;

  // Those, the command and its other arguments, as far as they bear on what a checkpoint holds.
  CommandLine::Given BearingOnResult() const;

  bool wants_profile() const { return is_hosted || !run_files.paths().empty(); }

  bool is_hosted = false;  // It is for RunHosted. Set it before AddTo.
  std::string command;     // What its profile says that it was, if so.
  bool is_alone = false;
  uint64_t threads = 0;
  uint64_t memory = 0;
  std::string spill;
  uint64_t split_bytes = 0;
  bool local_inputs = false;
  OnError on_error = OnError::kFail;
  RunFiles run_files;
  uint64_t rank_timeout_s = 60;
  bool quiet = false;
  std::string checkpoint;
  double checkpoint_every_s = 0;
  bool can_resume = true;  // False for a job that saves no progress.
  std::optional<JsonPath> records;
  std::string encoding;
  CommandLine::Given given;
};

}  // namespace muster
