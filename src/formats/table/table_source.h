// Where tables come from. SQL, the library, `plan` and `friends` know no more of a format than this.
#pragma once

#include "formats/part_reader.h"
#include "formats/table/json_path.h"
#include "formats/table/shape.h"
#include "formats/table/table_option.h"
#include "storage/input/input_list.h"

namespace muster {

// What is wanted of a table in one scan.
struct ScanRequest {
  // A column of the batches. Either the source has described it, and it has a `shape`; or it is found by its path, and
  // a value that is not of its `type` is a bad one.
  struct Field {
    bool operator==(const Field&) const = default;

    Shape* shape = nullptr;
    JsonPath path;
    Reading reading = Reading::kText;  // For a shape that is guessed.
    Type type;
    std::optional<size_t> place;  // Of the column to take if none has the name. Then a null is a bad value too.
  };

  // Only rows in which the field lies within the bounds are wanted. A source may give others as well.
  struct Range {
    struct Bound {
      Scalar value;  // Null if there is none.
      bool excluded = false;
    };

    size_t field = 0;
    Type type;  // Of the bounds. The field's own casts to it without changing the order.
    Bound low;
    Bound high;
  };

  // The two ends of edges, as text: the columns at `places` if those are given, and else source and target.
  static ScanRequest OfEdges(std::optional<std::array<uint8_t, 2>> places);

  std::vector<Field> fields;
  std::vector<Range> ranges;
  const Shapes* shapes = nullptr;  // If the fields have them. Then a batch may have views in place of columns.
  bool every_column = false;       // So a column that was not described must not pass unnoticed.
  bool mirrors_edges = false;      // If a file says that each row stands for both directions.
  // If set, only about that many bytes at the start are wanted; see PrefixFormat.
  std::shared_ptr<const std::atomic<uint64_t>> end;
};

class TableSource {
 public:
  // Where its types come from.
  enum class Typing : uint8_t {
    kDeclared,
    kCells,  // Guessed from text, which a field can also be read as.
    kJson,   // Likewise, and any path into a record can be asked for, seen or not.
  };

  struct Traits {
    Typing typing = Typing::kDeclared;
    bool has_one_type = false;  // For all its columns.
    bool keeps_order = true;    // No batch has rows that lie between those of another.
  };

  struct Context {
    Cluster& cluster;
    std::vector<Input> inputs;
    OnError on_error = OnError::kFail;
    bool union_by_name = false;  // A column that a file lacks is null there.
    bool by_place = false;       // The columns are given names, so the headers of files of cells need not agree.
    std::optional<JsonPath> records;
    std::function<void(const Remark&)> tell;
  };

  // An object around the records, which was passed over.
  struct Wrapper {
    std::string key;     // Of the records.
    std::string option;  // That would choose them.
    std::vector<std::string> keys;
  };

  virtual ~TableSource() = default;

  // Before Open. False if there is no such option; throws OptionError for a bad value.
  virtual bool SetOption(const TableOption& /*option*/) { return false; }
  virtual void Open(Context context) { context_.emplace(std::move(context)); }

  virtual Traits traits() const = 0;
  const std::vector<Input>& inputs() const { return context_->inputs; }
  bool counts_rows() const { return traits().typing == Typing::kDeclared; }  // In its offsets, and not bytes.
  OnError on_error() const { return context_->on_error; }

  // Collective. Gives the root of `shapes` a member for each column. True if it has seen every value to do so.
  virtual bool Describe(Shapes& shapes) = 0;
  virtual std::optional<Wrapper> wrapper() const { return std::nullopt; }

  // About how large the table would be as text.
  virtual uint64_t EstimateBytes() const;

  // Collective. Shows `emit` the first batches, on one rank or on all, for the sake of estimates: faults are left for a
  // scan to find. There it returns about how many rows the table has, and elsewhere 0.
  virtual double Sample(const ScanRequest& request, RecordReader::Emit emit);

  // Collective. How a scan is to split the inputs, and to read the splits.
  virtual Readers Read(const ScanRequest& request) = 0;

 protected:
  Context& context() { return *context_; }
  const Context& context() const { return *context_; }

 private:
  std::optional<Context> context_;
};

// For a format that is text, and whose types are guessed from its first rows.
class TextSource : public TableSource {
 public:
  static constexpr uint64_t kSampledBytes = uint64_t{512} << 10;
  // A JSON wrapper may take a MiB to show itself.
  static constexpr size_t kPeekedBytes = size_t{1280} << 10;

  double Sample(const ScanRequest& request, RecordReader::Emit emit) final;
  Readers Read(const ScanRequest& request) final;

 protected:
  virtual Format FormatFor(const ScanRequest& request) = 0;

  // Collective. Shows `sample` the start of each input that is not empty, and whether that is all of it, until it
  // returns true. Returns whether there is no more to the table than kSampledBytes.
  bool SampleInputs(FunctionRef<bool(Window& window, bool whole)> sample);

  // Shows `visit` the batches of the first records in a window that may end in the middle of one.
  static void ReadSample(const Format& format, Window& window, bool whole, RecordReader::Emit visit);
};

}  // namespace muster
