// An input of a script. It outlives a pass over the data, and so carries what one pass has learnt to the next.
#pragma once

#include <mutex>

#include "exec/graph.h"
#include "sql/sources/path_columns.h"
#include "sql/sources/table_functions.h"

namespace muster::sql {

class Source {
 public:
  // What a scan reads into one column.
  using Field = ScanRequest::Field;

  // Collective. Learns the types, or guesses them from the start of the first input that has any records.
  Source(Job& job, SourceSpec spec, OpenedTable table);

  const SourceSpec& spec() const { return spec_; }
  const TableFormat& format() const { return *table_.format; }
  const TableSource& table() const { return *table_.source; }
  TableSource::Typing typing() const { return table().traits().typing; }
  bool is_json() const { return typing() == TableSource::Typing::kJson; }
  bool has_pipe() const;
  uint64_t bytes() const { return table().EstimateBytes(); }
  Shapes& shapes() { return shapes_; }
  const std::vector<Input>& inputs() const { return table().inputs(); }

  // Those that the files do not have themselves. The first `starred_path_columns` are part of *.
  const std::vector<PathColumn>& path_columns() const { return path_columns_; }
  size_t starred_path_columns() const { return starred_path_columns_; }

  // What a script wants, since BeginPass. With a path, the scan looks out for a name that has not been seen yet.
  void BeginPass();
  void NoteName(Shape& shape, const JsonPath* path, size_t at);
  void NoteStar() { starred_ = true; }
  void NoteWarning(std::string warning) { warnings_.insert(std::move(warning)); }

  // The first rows of some fields, and about how many rows there are in all. The same on every rank.
  struct Sample {
    std::vector<Column> columns;
    size_t rows = 0;
    double all_rows = 0;
  };
  // Collective.
  Sample TakeSample(std::vector<Field> fields);

  // Collective. The request gets the fields added that only look out for names.
  Readers Read(ScanRequest& request);

  // From any worker. If the value is `used`, the pass is invalidated; on a pipe that is an error, whose cause is
  // returned.
  std::optional<std::string> ReportMisfit(const Shape& shape, bool used, uint64_t input, const Misfit& misfit);
  std::optional<std::string> ReportKey(const Shape& object, const std::string& key, uint64_t input, uint64_t offset);
  bool invalidated() const { return invalidated_.load(std::memory_order_relaxed); }

  // What has been reported on this rank since WidenTypes.
  Graph::State Findings();

  // Collective. Widens the shapes to fit all that was reported, and returns whether the pass was invalidated.
  bool WidenTypes();

  // Once its statements have run, only the tables that they stored refer to it.
  void Retire() { retired_ = true; }
  bool retired() const { return retired_; }

  // Collective. Throws if it has a pipe, and that has been read.
  void BeginScan();
  bool scanned() const { return scanned_; }

  bool sampled_whole() const { return sampled_whole_; }
  bool HasUnseenNames() const;

  // After all has been read: refuses a name that no record has, and gives the warnings.
  void CheckNames() const;

 private:
  using Position = std::pair<uint64_t, uint64_t>;
  struct Finding {
    Position position;
    size_t shape = 0;
    Readings fitting;
    std::string text;  // An excerpt or, for a new key, all of it.
    bool is_key = false;
  };

  void AddPathColumns();
  void Report(Finding finding);
  std::string PackFindings() const;
  void UnpackFindings(std::string_view packed, std::vector<Finding>& findings);

  Job& job_;
  SourceSpec spec_;
  OpenedTable table_;
  Shapes shapes_;
  std::vector<PathColumn> path_columns_;
  size_t starred_path_columns_ = 0;
  bool unstarred_keys_ = false;
  bool sampled_whole_ = false;
  bool retired_ = false;
  bool scanned_ = false;

  std::map<size_t, size_t> named_at_;  // By shape.
  std::vector<Field> lookouts_;
  bool starred_ = false;
  std::set<std::string> warnings_;

  std::mutex mutex_;  // Guards findings_.
  std::vector<Finding> findings_;
  std::atomic<bool> invalidated_ = false;
};

}  // namespace muster::sql
