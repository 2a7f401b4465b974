// An input of a script. It outlives a pass over the data, and so carries what one pass has learnt to the next.
#pragma once

#include <mutex>

#include "formats/csv/csv_reader.h"
#include "formats/edges/edge_reader.h"
#include "formats/json/json_reader.h"
#include "job/job.h"
#include "sql/sources/shape.h"

namespace muster::sql {

struct SourceSpec {
  enum class Kind : uint8_t { kAnything, kJson, kCsv, kEdges, kLines };

  const std::string& path() const { return paths.front(); }  // The one that messages name.

  Kind kind = Kind::kAnything;
  std::vector<std::string> paths;
  std::optional<JsonPath> records;
  CsvHints hints;
  std::optional<std::string> comment_marks;  // Of an edge list.
  std::string encoding;
  bool all_text = false;
};

class Source {
 public:
  // What a scan reads into one column.
  struct Field {
    bool operator==(const Field&) const = default;

    Shape* shape = nullptr;
    JsonPath path;
    Reading reading = Reading::kText;
  };

  // Collective. Guesses the types from the start of the first input that has any records.
  Source(Job& job, SourceSpec spec);

  const SourceSpec& spec() const { return spec_; }
  bool is_json() const { return spec_.kind == SourceSpec::Kind::kJson; }
  bool is_csv() const { return spec_.kind == SourceSpec::Kind::kCsv; }
  bool has_pipe() const;
  uint64_t bytes() const;
  Shapes& shapes() { return shapes_; }
  const std::vector<Input>& inputs() const { return inputs_; }

  // A table's column in the batches of a format that has a fixed set of them.
  std::optional<size_t> FixedColumn(const Field& field) const;

  // What a script wants, since BeginPass. With a path, the scan looks out for a name that has not been seen yet.
  void BeginPass();
  void NoteName(Shape& shape, const JsonPath* path, size_t at);
  void NoteStar() { starred_ = true; }
  void NoteWarning(std::string warning) { warnings_.insert(std::move(warning)); }

  // Collective. `fields` gets those added that only look out for names.
  Format MakeFormat(std::vector<Field>& fields);

  // From any worker. If the value is `used`, the pass is invalidated; on a pipe that is an error, whose cause is
  // returned.
  std::optional<std::string> ReportMisfit(const Shape& shape, bool used, uint64_t input, const Misfit& misfit);
  std::optional<std::string> ReportKey(const std::string& key, uint64_t input, uint64_t offset);
  bool invalidated() const { return invalidated_.load(std::memory_order_relaxed); }

  // Collective. Widens the shapes to fit all that was reported, and returns whether the pass was invalidated.
  bool WidenTypes();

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

  std::optional<JsonPath> RecordsPath() const { return spec_.records ? spec_.records : job_.options().records; }
  EdgeOptions OptionsOfEdges(OnError on_error) const;
  void ChooseKind(const Input& input, std::string_view head);
  bool SampleJson(Window& window, bool whole);
  bool SampleCsv(Window& window, bool whole);
  bool SampleEdges(Window& window, bool whole);
  void Report(Finding finding);

  Job& job_;
  SourceSpec spec_;
  std::vector<Input> inputs_;
  Shapes shapes_;
  CsvHeading heading_;
  JsonTable json_table_;
  bool sampled_whole_ = false;

  std::map<size_t, size_t> named_at_;  // By shape.
  std::vector<Field> lookouts_;
  bool starred_ = false;
  std::set<std::string> warnings_;

  std::mutex mutex_;  // Guards findings_.
  std::vector<Finding> findings_;
  std::atomic<bool> invalidated_ = false;
};

// The sources of some statements. Equal ones are shared, and so are their scans.
class Catalog {
 public:
  // `pipes` are the paths of the pipes that the job has opened; it adds to them.
  Catalog(Job& job, std::set<std::string>& pipes) : job_(job), pipes_(pipes) {}

  // Collective.
  Source& Open(const SourceSpec& spec);
  std::deque<Source>& sources() { return sources_; }

 private:
  Job& job_;
  std::set<std::string>& pipes_;
  std::deque<Source> sources_;
};

}  // namespace muster::sql
