#pragma once

#include "base/budget.h"
#include "columns/column.h"
#include "formats/parquet/rle.h"
#include "formats/parquet/schema.h"
#include "storage/input/input_file.h"

namespace muster::parquet {

// What the readers of one row group share.
class GroupContext {
 public:
  // Pages may take `most_bytes` at once, which is a `share`th of the budget.
  GroupContext(MemoryBudget& budget, uint64_t most_bytes, uint64_t share)
      : reservation_(budget), most_bytes_(most_bytes), share_(share) {}

  // Before `more` memory is taken; throws Fault if that is too much. Then `held` is what its owner has in all.
  void Claim(uint64_t& held, uint64_t more);
  void Release(uint64_t& held) { reservation_.Resize(reservation_.bytes() - std::exchange(held, 0)); }

  InputFile* file = nullptr;
  Recorder* recorder = nullptr;
  Buffer stored;  // A page as it lies in the file.
  uint64_t bytes_read = 0;

 private:
  Reservation reservation_;
  const uint64_t most_bytes_;
  const uint64_t share_;
};

// Reads the entries of one leaf in one row group, holding a page at a time. Throws Fault.
class LeafReader {
 public:
  LeafReader(GroupContext& context, const Leaf& leaf)
      : context_(context), leaf_(leaf), dictionary_(leaf.type), values_(leaf.type) {}
  LeafReader(const LeafReader&) = delete;
  LeafReader& operator=(const LeafReader&) = delete;
  ~LeafReader();

  void Start(const ColumnChunk& chunk);

  // How many entries Read can give at once; 0 at the end. It may go on to the next page.
  size_t Available();

  // Flat, or a dictionary. They and their levels are valid until Available is called again.
  Vector Read(size_t count);

  // For a leaf in no list. A page that is skipped whole is not read.
  void Skip(size_t count) { to_skip_ += count; }

  // Of the last Read, if it was asked to keep them.
  void KeepLevels() { keeps_levels_ = true; }
  int definition(size_t entry) const { return definitions_[entry]; }
  int repetition(size_t entry) const { return repetitions_[entry]; }

 private:
  enum class Form : uint8_t { kPlain, kDictionary, kBits };

  PageHeader ReadHeader();
  void ReadPage(const PageHeader& header);
  void LoadDictionary(const PageHeader& header);
  void LoadData(const PageHeader& header);
  size_t ReadLevels(size_t count);
  void SkipInPage(size_t count);
  Vector ReadIndexes(size_t count, size_t present);

  GroupContext& context_;
  const Leaf& leaf_;
  Codec codec_ = Codec::kNone;
  uint64_t position_ = 0;
  uint64_t unloaded_ = 0;  // Entries in the pages to come.
  uint64_t to_skip_ = 0;
  bool keeps_levels_ = false;

  Buffer dictionary_page_;
  Column dictionary_;  // It ends with a null.
  uint32_t serial_ = 0;
  size_t longest_entry_ = 0;
  uint64_t dictionary_bytes_ = 0;

  Buffer page_;
  Buffer rewritten_;  // Its values in the plain encoding.
  uint64_t page_bytes_ = 0;
  size_t left_ = 0;  // Entries of the page.
  size_t at_once_ = 0;
  Form form_ = Form::kPlain;
  RleDecoder repetition_levels_;
  RleDecoder definition_levels_;
  RleDecoder numbers_;
  std::string_view plain_;

  Array<uint8_t> definitions_;
  Array<uint8_t> repetitions_;
  Array<uint32_t> indexes_;
  Column values_;
};

}  // namespace muster::parquet
