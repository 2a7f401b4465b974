// Where tables go. Rows become a file in two steps, which both run on all workers:
//
//   chunks --Stage--> pieces --(put in order, and cut into blocks)--> blocks --Encode--> the file's bytes
//
// How rows fall into chunks depends on the workers, and how pieces are cut into blocks must not. Plain text needs no
// second step: its pieces are the file's bytes.
#pragma once

#include <memory>

#include "base/function_ref.h"
#include "columns/chunk.h"
#include "formats/table/table_option.h"

namespace muster {

// Thread-safe.
class BlockEncoder {
 public:
  using Take = FunctionRef<void(std::string_view bytes)>;
  // Shows what Cut kept for a block, in order; several may come joined. It can be called again.
  using ForEachPiece = FunctionRef<void(Take)>;

  // What a block holds so far.
  struct Fill {
    uint64_t rows = 0;
    uint64_t bytes = 0;
    bool full = false;
  };

  // A block in the file, with what Encode returned for it.
  struct Written {
    uint64_t offset = 0;
    std::string summary;
  };

  virtual ~BlockEncoder() = default;

  // Gives `keep` as much of `piece` as fits the block, from `used` on, which is 0 at first and counts in any unit.
  // Returns whether more is left.
  virtual bool Cut(std::string_view piece, uint64_t& used, Fill& fill, Take keep) const = 0;

  // Returns what the end of the file must know of the block, if anything.
  virtual std::string Encode(ForEachPiece pieces, Take write) const = 0;

  // About the most memory that Encode takes.
  virtual uint64_t working_bytes() const = 0;

  virtual std::string Prologue() const { return ""; }
  // Of the blocks, it gets the first and those that have a summary.
  virtual std::string Epilogue(std::span<const Written> blocks) const = 0;
};

class TableSink {
 public:
  struct Column {
    std::string name;
    Type type;
    size_t slot = 0;
  };

  // For one worker.
  class Stager {
   public:
    virtual ~Stager() = default;
    virtual void AppendPiece(Chunk& chunk, Buffer& out) = 0;
  };

  virtual ~TableSink() = default;

  // Before Open. False if there is no such option; throws OptionError for a bad value.
  virtual bool SetOption(const TableOption& option) = 0;

  // Of a file that it names itself, such as ".csv.gz".
  virtual std::string extension() const = 0;
  // Whether more can follow in the same file.
  virtual bool is_text() const = 0;

  virtual void Open(std::vector<Column> columns) = 0;

  // A piece that goes before the first row, if there is one.
  virtual std::string Heading() const { return ""; }
  virtual std::unique_ptr<Stager> MakeStager() const = 0;

  // Null if there is no second step.
  virtual const BlockEncoder* encoder() const = 0;
};

// Gives each of `columns` a name of its own.
void RenameRepeats(std::vector<TableSink::Column>& columns);

// Compresses text in blocks that can be read by themselves. `codec` is "gzip" or "zstd".
const BlockEncoder& TextCompressor(std::string_view codec);

}  // namespace muster
