#include "formats/parquet/read/parquet_reader.h"

#include <numeric>

#include <fmt/ranges.h>

#include "base/units.h"
#include "formats/parquet/fault.h"
#include "formats/parquet/read/field_reader.h"
#include "formats/parquet/read/pruning.h"
#include "formats/parquet/read/wanted_column.h"

namespace muster::parquet {
namespace {

// What the pages of a rank's workers may always take, of the 32 MiB above the budget.
constexpr uint64_t kLeastRoomForPages = 12 * kMiB;

class ParquetReader final : public PartReader {
 public:
  ParquetReader(const TableSource::Context& context, const ScanRequest& request, Worker& worker)
      : source_(context),
        request_(request),
        worker_(worker),
        group_(context.cluster.budget(),
               std::max(context.cluster.sizing().worker_bytes / 2, kLeastRoomForPages / context.cluster.threads()),
               2 * static_cast<uint64_t>(context.cluster.threads())) {
    group_.recorder = &worker.recorder();
    if (request.shapes != nullptr) batch_.views.resize(request.fields.size());
    for (size_t i = 0; request.shapes == nullptr && i < request.fields.size(); ++i)
      batch_.columns.emplace_back(request.fields[i].type);
  }

  Index ReadIndex(const Input& input) override {
    InputFile& file = Open(input);
    try {
      Buffer bytes;
      const uint64_t footer_at = ReadFooter(file, source_.cluster.budget(), bytes);
      const Footer footer = ParseFooter(bytes.view());
      Index index;
      for (const auto& [rows, group] : footer.groups) {
        if (rows == 0 || index.rows >= RowsWanted()) continue;
        index.parts.push_back({index.rows, footer_at + (group.data() - bytes.data()), group.size()});
        index.rows += rows;
        RequireSound(rows <= kMostRows && index.rows <= kMostRows, "it has impossibly many rows");
      }
      Buffer layout;
      AppendSchema(layout, footer.schema);
      index.layout = layout.view();
      Match(index.layout);  // So that a file with no rows is held to the table too.
      return index;
    } catch (const Fault& fault) {
      throw ErrorIn(file.name(), fault.cause);
    }
  }

  uint64_t Read(const Input& input, std::string_view layout, const InputPart& part, RecordReader::Emit emit) override {
    InputFile& file = Open(input);
    try {
      Match(layout);
      group_.file = &file;
      group_.bytes_read = part.stored_bytes;
      const RowGroup group = ParseRowGroup(file.ReadAt(part.stored_at, part.stored_bytes, group_.stored));
      RequireSound(group.columns.size() == schema_->leaves.size(),
                   "a row group does not have the columns of the schema");
      if (std::ranges::all_of(request_.ranges,
                              [&](const auto& range) { return columns_[range.field].MayHaveRowsIn(range, group); })) {
        ReadRows(group, part.begin, emit);
      }
      return group_.bytes_read;
    } catch (const Fault& fault) {
      throw ErrorIn(file.name(), fault.cause);
    }
  }

 private:
  static constexpr int64_t kMostRows = int64_t{1} << 40;

  uint64_t RowsWanted() const { return RowsWithin(request_.end); }

  InputFile& Open(const Input& input) {
    if (std::exchange(open_input_, &input) != &input)
      file_ = std::make_unique<InputFile>(worker_, input.path, input.size);
    return *file_;
  }

  void Match(std::string_view layout) {
    if (schema_ && layout == layout_) return;
    columns_.clear();
    schema_.reset();
    Schema schema(ParseFooter(layout).schema);
    layout_.clear();
    schema_ = std::move(schema);
    for (const ScanRequest::Field& field : request_.fields)
      columns_.emplace_back(group_, *schema_, field, source_.union_by_name);
    for (const Field& own : schema_->root.children) {
      const auto is_own = [&](const Shape* known) { return EqualsIgnoringCase(known->name, own.name); };
      if (!request_.every_column || std::ranges::any_of((*request_.shapes)[0].members, is_own)) continue;
      throw Fault{fmt::format("it has a column {}, which the first file lacks; {}", Excerpt(own.name), kAdviceToUnite)};
    }
    layout_ = layout;
  }

  // The columns that have ranges are read first, and the others only where those may have a wanted row.
  void ReadRows(const RowGroup& group, uint64_t first_row, RecordReader::Emit emit) {
    std::vector<size_t> tested;
    std::vector<size_t> others;
    for (size_t i = 0; i < columns_.size(); ++i) {
      columns_[i].Start(group);
      (std::ranges::count(request_.ranges, i, &ScanRequest::Range::field) > 0 ? tested : others).push_back(i);
    }
    std::vector<Vector> values(columns_.size());
    const auto read = [&](const std::vector<size_t>& some, size_t most) {
      for (const size_t i : some) most = std::min(most, columns_[i].Available());
      for (const size_t i : some) values[i] = columns_[i].Read(most);
      return most;
    };
    const uint64_t end = std::min(first_row + group.rows, RowsWanted());
    for (uint64_t row = first_row; row < end; worker_.Poll()) {
      size_t left = read(tested, std::min<uint64_t>(end - row, kChunkRows));
      const auto may_hold = [&](const ScanRequest::Range& range) {
        return MayHaveRowsIn(range, request_.fields[range.field].type, values[range.field], left);
      };
      if (!std::ranges::all_of(request_.ranges, may_hold)) {
        for (const size_t i : others) columns_[i].Skip(left);
        worker_.counters().records += left;
        row += std::exchange(left, 0);
      }
      for (size_t rows = 0; left > 0; left -= rows, row += rows) {
        rows = read(others, left);
        Fill(values, row, rows);
        emit(batch_);
        for (const size_t i : tested) values[i] = values[i].From(rows, request_.fields[i].type);
      }
    }
  }

  void Fill(const std::vector<Vector>& values, uint64_t first_row, size_t rows) {
    batch_.skipped = 0;
    batch_.offsets.Resize(rows);
    std::iota(batch_.offsets.begin(), batch_.offsets.end(), first_row);
    if (request_.shapes != nullptr) {
      batch_.views = values;
      return;
    }
    std::vector<uint32_t> kept;
    for (uint32_t row = 0; row < rows; ++row) {
      size_t i = 0;
      while (i < values.size() &&
             !(request_.fields[i].place && Scalar::At(values[i], row, request_.fields[i].type).is_null()))
        ++i;
      if (i == values.size()) {
        batch_.offsets[kept.size()] = first_row + row;
        kept.push_back(row);
      } else if (source_.on_error == OnError::kFail) {
        throw Fault{
            fmt::format("row {} has NULL for an id; --on-error skip leaves such rows out", first_row + row + 1)};
      }
    }
    batch_.skipped = rows - kept.size();
    batch_.offsets.Resize(kept.size());
    for (size_t i = 0; i < values.size(); ++i) {
      Column& column = batch_.columns[i];
      column.Clear();
      for (const uint32_t row : kept) {
        const Scalar value = Scalar::At(values[i], row, column.type());
        column.type() == Type::kText && !value.is_null() ? column.AddText(value.as<Text>()) : column.AddScalar(value);
      }
    }
  }

  // The schema alone, as a footer.
  static void AppendSchema(Buffer& out, std::span<const SchemaElement> schema) { AppendFooter(out, schema, {}, 0, {}); }

  const TableSource::Context& source_;
  const ScanRequest& request_;
  Worker& worker_;
  const Input* open_input_ = nullptr;
  std::unique_ptr<InputFile> file_;
  GroupContext group_;
  std::string layout_;
  std::optional<Schema> schema_;
  std::deque<WantedColumn> columns_;
  Batch batch_;
};

}  // namespace

Error ErrorIn(const std::string& input, std::string_view cause) {
  return Error(fmt::format("{}: cannot read Parquet: {}", input, cause));
}

uint64_t ReadFooter(InputFile& file, const MemoryBudget& budget, Buffer& footer) {
  if (!file.seekable()) throw Fault{"its index is at its end, so it cannot come from a pipe; save it to a file"};
  const std::string_view head = file.ReadAt(0, kMagic.size(), footer);
  if (head == "PARE") throw Fault{"it is encrypted, which is not supported"};
  if (head != kMagic)
    throw Fault{head.empty() ? "the file is empty"
                             : "it does not begin with PAR1, so it is of another format, or compressed as a whole"};
  constexpr uint64_t kTrailerBytes = sizeof(uint32_t) + kMagic.size();
  if (file.size() < kMagic.size() + kTrailerBytes ||
      !file.ReadAt(file.size() - kTrailerBytes, kTrailerBytes, footer).ends_with(kMagic))
    throw Fault{"it is cut short, or still being written: it does not end with PAR1"};
  const uint64_t size = Load<uint32_t>(footer.data());
  RequireSound(size <= file.size() - kMagic.size() - kTrailerBytes, "its footer would be longer than the file");
  if (size > std::max(budget.limit() / 4, 8 * kMiB)) {
    throw Fault{fmt::format("its footer of {} is more than the budget allows; use --memory {}", FormatSize(size),
                            FormatSizeOption(4 * size))};
  }
  file.ReadAt(file.size() - kTrailerBytes - size, size, footer);
  return file.size() - kTrailerBytes - size;
}

PartFormat ParquetFormat(const TableSource::Context& context, ScanRequest request) {
  return [&context, shared = std::make_shared<const ScanRequest>(std::move(request))](Worker& worker) {
    return std::make_unique<ParquetReader>(context, *shared, worker);
  };
}

}  // namespace muster::parquet
