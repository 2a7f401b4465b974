#pragma once

#include <deque>
#include <mutex>

#include "cluster/exchange.h"
#include "exec/saved_output.h"
#include "formats/table/table_sink.h"
#include "ops/rows/row_log.h"
#include "storage/output/output_file.h"

namespace muster {

// Takes the pieces of a TableSink, in order, to one file after another. If the sink has an encoder, pieces are cut into
// blocks, whichever worker is free encodes a block, and whoever finishes the oldest writes it.
class TableOutput {
 public:
  // Gives the file for a name. The one before is not used again.
  using OpenFile = std::function<OutputFile&(Worker& worker, const std::string& name)>;

  // Collective. `encoder` may be null. With `one_writer`, only rank 0 is given pieces, and the others help it encode.
  TableOutput(Runtime runtime, const BlockEncoder* encoder, bool one_writer, OpenFile open_file);

  // Before anything else. Writes what earlier runs had written, which leaves a file begun, and saves what follows.
  void GoOnWith(Worker& worker, SavedOutput& saved, OutputFile* only_file);

  // For one thread at a time. None waits for another worker.
  void BeginFile(Worker& worker, std::string name);
  void Write(Worker& worker, std::string_view piece);
  void OfferCut(Worker& worker, std::string_view next_key);

  // Collective. Lets the workers encode while `graph` runs.
  void AddTo(Graph& graph);

  // Collective, once no graph runs; one of them must be called. Finish ends the last file; Abandon leaves it as it is.
  void Finish();
  void Abandon();

 private:
  class Encoding;

  struct Block {
    explicit Block(Runtime runtime) : pieces(runtime), encoded(runtime) {}

    std::optional<std::string> begins_file;
    bool ends_file = false;
    RowLog pieces;
    RowLog encoded;
    std::string summary;
    bool done = false;
    // A cut inside a block holds once all of the block is written. The run that goes on from there cuts the rest of
    // that block again, only to find where it ends.
    std::optional<SavedOutput::Cut> cut;
    bool was_written = false;
  };

  void Submit(Worker& worker);
  void EndFile(Worker& worker);
  bool Serve(Worker& worker);
  Block* TakeWaiting(std::optional<int>& helper);
  void Encode(Worker& worker, Block& block) const;
  void SendToHelper(Worker& worker, Block& block, int helper);
  void TakeParcel(Worker& worker, Exchange::Parcel& parcel);
  void Complete(Worker& worker, Block& block);
  void WriteBlock(Worker& worker, Block& block);
  void Put(Worker& worker, std::string_view kind, std::string_view bytes);
  void Apply(Worker& worker, std::string_view kind, std::string_view bytes);

  Runtime runtime_;
  const BlockEncoder* const encoder_;
  const OpenFile open_file_;
  const bool is_helper_;
  std::optional<Exchange> exchange_;  // If there are helpers.
  std::vector<uint8_t> dismissed_;    // For each thread of a helper.
  std::unique_ptr<Block> open_;
  BlockEncoder::Fill fill_;

  std::mutex mutex_;                           // Guards the following.
  std::deque<std::unique_ptr<Block>> blocks_;  // Submitted, and not yet written.
  std::deque<Block*> waiting_;                 // Those that nobody is encoding.
  std::vector<int> idle_helpers_;
  std::map<int, Block*> lent_;  // By helper.
  uint64_t free_turns_ = 0;     // How many more threads the budget allows to encode.
  bool writing_ = false;
  bool abandoned_ = false;

  // For whoever is writing.
  SavedOutput* saved_ = nullptr;
  OutputFile* file_ = nullptr;
  std::vector<BlockEncoder::Written> written_;
};

}  // namespace muster
