#include "exec/saved_output.h"

#include "base/encoded.h"
#include "base/units.h"
#include "cluster/collectives.h"

namespace muster {
namespace {

// Less is quicker to sort again than to save.
constexpr uint64_t kLeastBytesBetweenCuts = 32 * kKiB;

constexpr std::string_view kFinishedOutput = "the end of an output";

}  // namespace

SavedOutput::SavedOutput(Runtime runtime, Checkpoint* checkpoint, bool can_save)
    : cluster_(runtime.cluster), checkpoint_(checkpoint) {
  if (checkpoint == nullptr) return;
  number_ = checkpoint->BeginStep();
  was_finished_ = number_ < checkpoint->saved().finished_steps;
  if (checkpoint->is_taken_over(number_)) {
    const std::optional<std::string> saved =
        was_finished_ ? checkpoint->Recall(kFinishedOutput, "") : checkpoint->saved().cut;
    progress_ = decoded<Progress>(Broadcast(cluster_.network(), cluster_.worker(0), saved.value_or("")));
  }
  has_cut_ = is_begun_ = !progress_.files.empty() || progress_.linked;
  if (is_begun_ && !can_save) checkpoint->Refuse("the output was one file, and is now in parts");
  leases_.push_back(checkpoint->Lease(number_, 0));
  if (can_save && !was_finished_ && cluster_.rank() == 0) file_.emplace(checkpoint->MakeFile(number_, 0, 0));
}

void SavedOutput::Replay(Worker& worker, OutputFile* output, Put put) {
  if (checkpoint_ == nullptr || cluster_.rank() != 0) return;
  output_ = output;
  checkpoint_->Read(progress_.files, 0, 1, worker, [&](std::string_view block) {
    for (const Row row : Rows(block)) {
      if (row.key().empty()) checkpoint_->CountOutputTakenOver(row.value().size());
      put(row.key(), row.value());
    }
  });
  const std::optional<SavedFile> earlier = progress_.linked;
  if (earlier) checkpoint_->CountOutputTakenOver(earlier->size);
  if (earlier && output != nullptr && output->GoOnFrom(checkpoint_->PathOf(*earlier), earlier->size)) return;
  progress_.linked = LinkOutput();
  if (earlier) CopyFrom(worker, *earlier, put);
}

std::optional<SavedFile> SavedOutput::LinkOutput() const {
  const SavedFile link{.name = checkpoint_->NameOfOutput(number_), .marks = {0}, .crc = 0};
  return file_ && output_ != nullptr && output_->Link(checkpoint_->PathOf(link)) ? std::optional(link) : std::nullopt;
}

// The bytes are saved anew, in the way that suits this run's output.
void SavedOutput::CopyFrom(Worker& worker, const SavedFile& earlier, Put put) {
  checkpoint_->Read({&earlier, 1}, 0, 1, worker, [&](std::string_view bytes) {
    put("", bytes);
    Add(worker, "", bytes);
  });
  if (file_) checkpoint_->DropFile(number_, 0, earlier);
}

void SavedOutput::Add(Worker& worker, std::string_view kind, std::string_view bytes) {
  if (!file_) return;
  bytes_since_cut_ += bytes.size();
  if (kind.empty() && progress_.linked) return NoteAppended(*progress_.linked, bytes);
  const size_t block_bytes = cluster_.sizing().block_bytes;
  // Only bytes of the output can be long, and those may be divided.
  do {
    const std::string_view part = kind.empty() ? bytes.substr(0, block_bytes) : bytes;
    AppendRow(block_, kind, part);
    bytes.remove_prefix(part.size());
    if (block_.size() >= block_bytes) WriteBlock(worker);
  } while (!bytes.empty());
}

void SavedOutput::WriteBlock(Worker& worker) {
  const PhaseScope phase(worker.recorder(), Phase::kSpill);
  checkpoint_->Try([&] { file_->Add(block_.view()); });
  block_.Clear();
}

void SavedOutput::Offer(Worker& worker, Cut cut) {
  if (bytes_since_cut_ < kLeastBytesBetweenCuts) return;
  bytes_since_cut_ = 0;
  has_cut_ = true;
  checkpoint_->Post(worker, number_, Report(worker, std::move(cut)));
}

std::string SavedOutput::Report(Worker& worker, std::optional<Cut> cut) {
  WriteBlock(worker);
  checkpoint_->Try([&] { cut ? file_->Flush() : file_->Close(); });
  Progress progress{progress_.files, progress_.linked, std::move(cut)};
  const auto add = [&](const SavedFile& file) {
    checkpoint_->committer().NoteWritten(file.name);
    checkpoint_->AddFile(number_, 0, file);
  };
  if (file_->written().size > 0) add(progress.files.emplace_back(file_->written()));
  if (progress.linked) {
    output_->Flush(worker);
    add(*progress.linked);
  }
  return Encoded(progress);
}

void SavedOutput::End(Leases rows) {
  if (checkpoint_ == nullptr) return;
  checkpoint_->KeepToTheEnd(has_cut_ ? leases_ : rows);
  rows.clear();
  if (was_finished_) return;
  Worker& worker = cluster_.worker(0);
  checkpoint_->AddRecord(kFinishedOutput, file_ && has_cut_ ? Report(worker, std::nullopt) : Encoded(Progress()));
  checkpoint_->Post(worker, number_ + 1, std::nullopt);
}

}  // namespace muster
