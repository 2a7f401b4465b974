// From a reader's batches to chunks.
#include "columns/number_text.h"
#include "formats/prefix_format.h"
#include "job/job.h"
#include "sql/run/steps.h"
#include "storage/input_file.h"

namespace muster::sql {
namespace {

// What the workers of one scan share.
struct SharedScan {
  Source& source;
  std::vector<ScanReader> readers;
  std::vector<Source::Field> fields;  // The first `used` have columns; the others only look out for names.
  size_t used = 0;
  std::vector<std::pair<const Expr*, size_t>> columns;  // With their places in `fields`.
  Exprs positions;
};

class ScanLane {
 public:
  ScanLane(const Wiring& wiring, const SharedScan* scan) : scan_(*scan), source_(scan->source), chunk_(wiring.slots) {
    for (const Source::Field& field : scan_.fields) typed_.columns.emplace_back(TypeOf(field.reading));
    for (const Expr* position : scan_.positions) chunk_.columns[position->slot] = positions_.view();
    std::memset(positions_.present(), 1, kChunkRows);
  }

  void Consume(Worker& worker, const Batch& read) {
    if (std::exchange(input_, read.input) != read.input) name_ = DisplayName(source_.inputs()[input_].path);
    const Batch& batch = source_.is_json() || source_.is_csv() ? read : Typed(read);
    ReportSurprises(batch);
    // What follows is only read to learn of other surprises, so that one more pass is enough.
    if (source_.invalidated()) return;
    for (size_t first = 0; first < batch.rows(); first += kChunkRows) {
      Slice(batch, first);
      for (const ScanReader& reader : scan_.readers) reader.next->Consume(worker, chunk_);
    }
  }

  void Finish(Worker& worker) {
    for (const ScanReader& reader : scan_.readers) reader.next->Finish(worker);
  }

 private:
  void Slice(const Batch& batch, size_t first) {
    chunk_.rows = std::min(batch.rows() - first, kChunkRows);
    chunk_.input = name_;
    chunk_.offsets = batch.offsets.data() + first;
    for (const auto& [column, field] : scan_.columns)
      chunk_.columns[column->slot] = batch.columns[field].view().From(first, column->type);
    if (scan_.positions.empty()) return;
    const uint64_t base = batch.input << (63 - std::bit_width(source_.inputs().size()));
    std::transform(chunk_.offsets, chunk_.offsets + chunk_.rows, positions_.cells<uint64_t>(),
                   [base](uint64_t offset) { return base | offset; });
  }

  void ReportSurprises(const Batch& batch) {
    const auto fail_if = [&](const std::optional<std::string>& cause, uint64_t offset) {
      if (cause) throw InputError(name_, offset, *cause);
    };
    std::vector<Misfit> misfits = batch.misfits;
    std::ranges::stable_sort(misfits, {}, &Misfit::offset);  // On a pipe, the first is the job's fault.
    for (const Misfit& misfit : misfits) {
      fail_if(source_.ReportMisfit(*scan_.fields[misfit.column].shape, misfit.column < scan_.used, batch.input, misfit),
              misfit.offset);
    }
    for (const auto& [key, offset] : batch.unknown_keys) fail_if(source_.ReportKey(key, batch.input, offset), offset);
  }

  // The readers of lines and edges give bytes. This does for them what those of CSV and JSON do by themselves.
  const Batch& Typed(const Batch& read) {
    typed_.Clear();
    typed_.input = read.input;
    for (size_t row = 0; row < read.rows(); ++row) {
      for (size_t field = 0; field < scan_.fields.size(); ++field) AddTyped(read, row, field);
      typed_.offsets.Push(read.offsets[row]);
    }
    return typed_;
  }

  void AddTyped(const Batch& read, size_t row, size_t field) {
    const Reading reading = scan_.fields[field].reading;
    const Text text = read.columns[*source_.FixedColumn(scan_.fields[field])].GetText(row);
    Column& column = typed_.columns[field];
    if (uint64_t cell = 0; reading == Reading::kInt && ReadShortInt(text, cell)) {
      column.Add(cell);
    } else if (const std::optional<uint64_t> number = ReadCell(text, reading); !number) {
      column.AddNull();
      typed_.AddMisfit(field, Readings::OfText(text), read.offsets[row], text);
    } else if (reading == Reading::kHuge) {
      column.Add(ParseHuge(text).value_or(0));
    } else if (IsKeptAsText(reading)) {
      column.Add(text);
    } else {
      column.Add(*number);
    }
  }

  const SharedScan& scan_;
  Source& source_;
  uint64_t input_ = UINT64_MAX;
  std::string name_;
  Batch typed_;
  Column positions_{Type::kInt, kChunkRows};
  Chunk chunk_;
};

}  // namespace

void AddScan(const Wiring& wiring, Job& job, Source& source, size_t inputs, std::vector<ScanReader> readers,
             const std::shared_ptr<const std::atomic<uint64_t>>& end, Scan::Speculation* speculation) {
  auto& scan = wiring.graph.Add<SharedScan>(SharedScan{source, std::move(readers)});
  for (const ScanReader& reader : scan.readers) {
    if (Has(reader.needs, reader.step->position)) scan.positions.push_back(reader.step->position);
    for (const auto& [column, field] : reader.step->fields) {
      if (!Has(reader.needs, column)) continue;
      scan.columns.emplace_back(column, std::ranges::find(scan.fields, field) - scan.fields.begin());
      if (scan.columns.back().second == scan.fields.size()) scan.fields.push_back(field);
    }
  }
  scan.used = scan.fields.size();
  const Format format = source.MakeFormat(scan.fields);
  BatchSink& sink = wiring.graph.Add<SinkOfLanes<BatchSink, const Batch&, ScanLane>>(wiring.AddLanes<ScanLane>(&scan));
  const std::span<const Input> read = std::span(source.inputs()).first(inputs);
  wiring.graph.Add<Scan>(wiring.cluster(), read, end ? PrefixFormat(format, end) : format, job.options().split_bytes,
                         std::vector{&sink}, speculation);
}

}  // namespace muster::sql
