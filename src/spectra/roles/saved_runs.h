#pragma once

#include "exec/checkpoint.h"
#include "spectra/roles/source.h"

namespace muster::spectra {

class Root;

// The root's checkpoints. A later run carries out the scripts again, and must show them what this one did. So the
// history has every item that is not an event, and the counts wherever scripts had a turn. A cut has the counts and a
// place in the source.
class SavedRuns {
 public:
  SavedRuns(Root& root, Checkpoint& checkpoint);

  // Throws unless a run with these can be saved, and is the one that was.
  void Begin(const SourceSpec& source, Definitions definitions);
  static void RefuseUnsaved(const Definitions& definitions);

  // The next block of an earlier run, without its events; their counts are in place by then. Nothing once the source
  // must be read, from position().
  std::optional<Block> Replay();
  bool replaying() const { return replaying_; }
  const Source::Position& position() const { return position_; }

  // Around each time that the root deals a block, or announces it.
  void BeforeDealing(const Block& block);
  void AfterDealing(bool scripts_have_turn);

  void Add(const Outcome& outcome);

  // No block will come for now.
  void Rest() { checkpoint_.committer().set_can_cut(false); }

 private:
  struct Counts {
    uint64_t step = 0;  // Its rows are the spectra.
    Outcome outcome;    // Since the counts before it in the history.
    std::vector<std::string> ever_set;
    Source::Position position;  // Of a cut.
    uint64_t read_bytes = 0;
  };

  void RequireSameState();
  std::string SaveCounts(Leases& leases);
  void RestoreCounts(std::string_view saved, Leases& leases);

  Root& root_;
  Checkpoint& checkpoint_;
  uint64_t steps_;
  bool replaying_;
  bool has_begun_ = false;
  bool scripts_had_turn_ = false;
  Source::Position position_;
  Outcome outcome_;
  bool has_new_events_ = false;
  uint64_t read_bytes_ = 0;  // Like outcome_.
  std::string being_dealt_;
  bool is_last_ = false;
  Leases cut_;
};

}  // namespace muster::spectra
