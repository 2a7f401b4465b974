// From a reader's batches to chunks.
#include "job/job.h"
#include "sql/plan/program.h"
#include "sql/run/steps.h"
#include "storage/input/input_file.h"

namespace muster::sql {
namespace {

// What the workers of one scan share.
struct SharedScan {
  Source& source;
  std::vector<ScanReader> readers;
  ScanRequest request;  // The first `used` fields have columns; the others only look out for names.
  size_t used = 0;
  std::vector<std::pair<const Expr*, size_t>> columns;  // With their places in `fields`.
  Exprs positions;
  std::vector<std::pair<const Expr*, const Column*>> path_columns;
  std::vector<size_t> places;        // Among the source's inputs, of those that are read.
  std::vector<Input> chosen_inputs;  // Those, unless they are its first.
};

class ScanLane {
 public:
  ScanLane(const Wiring& wiring, const SharedScan* scan) : scan_(*scan), source_(scan->source), chunk_(wiring.slots) {
    for (const Expr* position : scan_.positions) chunk_.columns[position->slot] = positions_.view();
    std::memset(positions_.present(), 1, kChunkRows);
  }

  void Consume(Worker& worker, const Batch& batch) {
    const uint64_t input = scan_.places[batch.input];
    if (std::exchange(input_, input) != input) name_ = DisplayName(source_.inputs()[input_].path);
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
    chunk_.input = {name_, source_.table().counts_rows()};
    chunk_.offsets = batch.offsets.data() + first;
    for (const auto& [column, field] : scan_.columns)
      chunk_.columns[column->slot] = batch.column(field).From(first, column->type);
    for (const auto& [column, values] : scan_.path_columns) {
      const Vector own = values->view().From(input_, column->type);
      chunk_.columns[column->slot] = Vector::Constant(own.cells, own.present);
    }
    if (scan_.positions.empty()) return;
    const uint64_t base = input_ << (63 - std::bit_width(source_.inputs().size()));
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
      fail_if(
          source_.ReportMisfit(*scan_.request.fields[misfit.column].shape, misfit.column < scan_.used, input_, misfit),
          misfit.offset);
    }
    for (const auto& [key, offset] : batch.unknown_keys)
      fail_if(source_.ReportKey(source_.shapes().root(), key, input_, offset), offset);
  }

  const SharedScan& scan_;
  Source& source_;
  uint64_t input_ = UINT64_MAX;
  std::string name_;
  Column positions_{Type::kInt, kChunkRows};
  Chunk chunk_;
};

// Sets `wanted` for each input whose path does not by itself fail one of the reader's conditions.
void MarkWantedInputs(const ScanReader& reader, size_t slots, std::vector<bool>& wanted) {
  // Text is read all the same, since its types and names are only known then.
  const bool may_go_unread = reader.step->source->typing() == TableSource::Typing::kDeclared;
  if (may_go_unread && std::ranges::any_of(reader.joins, [](const auto& join) { return join.second.none; })) return;
  const Exprs& columns = reader.step->path_columns;
  Exprs conditions;
  std::ranges::copy_if(reader.conditions, std::back_inserter(conditions), [&](const Expr* condition) {
    return !condition->columns.empty() &&
           std::ranges::includes(columns, condition->columns, {}, &Expr::slot, &Expr::slot);
  });
  Program program(conditions, 0);
  Chunk chunk(slots);
  chunk.rows = 1;
  for (size_t input = 0; input < wanted.size(); ++input) {
    for (size_t i = 0; i < columns.size(); ++i) {
      chunk.columns[columns[i]->slot] =
          reader.step->source->path_columns()[i].values.view().From(input, columns[i]->type);
    }
    bool passes = true;
    try {
      program.Run(chunk, 0, nullptr);
      for (size_t i = 0; i < conditions.size(); ++i)
        passes &= program.result(i).present[0] != 0 && program.result(i).as<Int>()[0] != 0;
    } catch (const BadValue&) {  // NOLINT(bugprone-empty-catch): the filter itself decides whether that is an error.
    }
    if (passes) wanted[input] = true;
  }
}

std::span<const Input> ChooseInputs(SharedScan& scan, size_t inputs, size_t slots) {
  std::vector<bool> wanted(inputs, scan.readers.empty());
  for (const ScanReader& reader : scan.readers) MarkWantedInputs(reader, slots, wanted);
  for (size_t input = 0; input < inputs; ++input) {
    if (wanted[input]) scan.places.push_back(input);
  }
  if (scan.places.size() == inputs) return std::span(scan.source.inputs()).first(inputs);
  for (const size_t place : scan.places) scan.chosen_inputs.push_back(scan.source.inputs()[place]);
  return scan.chosen_inputs;
}

void AddColumnsOf(const ScanReader& reader, SharedScan& scan) {
  std::vector<Source::Field>& fields = scan.request.fields;
  if (Has(reader.needs, reader.step->position)) scan.positions.push_back(reader.step->position);
  for (const auto& [column, field] : reader.step->fields) {
    if (!Has(reader.needs, column)) continue;
    scan.columns.emplace_back(column, std::ranges::find(fields, field) - fields.begin());
    if (scan.columns.back().second == fields.size()) fields.push_back(field);
  }
  for (size_t i = 0; i < reader.step->path_columns.size(); ++i) {
    const Expr* const column = reader.step->path_columns[i];
    if (Has(reader.needs, column)) scan.path_columns.emplace_back(column, &scan.source.path_columns()[i].values);
  }
}

void AddRanges(const Plan& plan, const ScanReader& reader, SharedScan& scan) {
  const auto add = [&](const Expr* tested, const ScanRequest::Range& range) {
    for (const auto& [column, field] : scan.columns) {
      if (column == tested) scan.request.ranges.emplace_back(range).field = field;
    }
  };
  for (const Expr* condition : reader.conditions) {
    if (const auto range = plan.RangeOf(condition)) add(range->first, range->second);
  }
  for (const auto& [key, right] : reader.joins) {
    if (!right.range.empty())
      add(key, {.type = key->type, .low = {Scalar::Of(right.range.least)}, .high = {Scalar::Of(right.range.most)}});
  }
}

}  // namespace

void AddScan(const Wiring& wiring, Job& job, const Plan& plan, Source& source, size_t inputs,
             std::vector<ScanReader> readers, const std::shared_ptr<const std::atomic<uint64_t>>& end,
             Scan::Speculation* speculation) {
  auto& scan = wiring.graph.Add<SharedScan>(SharedScan{source, std::move(readers), {.end = end}});
  for (const ScanReader& reader : scan.readers) AddColumnsOf(reader, scan);
  if (scan.readers.size() == 1) AddRanges(plan, scan.readers[0], scan);
  scan.used = scan.request.fields.size();
  const Readers formats = source.Read(scan.request);
  BatchSink& sink = wiring.graph.Add<SinkOfLanes<BatchSink, const Batch&, ScanLane>>(wiring.AddLanes<ScanLane>(&scan));
  wiring.graph.Add<Scan>(wiring.cluster(), ChooseInputs(scan, inputs, wiring.slots), formats, job.options().split_bytes,
                         std::vector{&sink}, speculation);
}

}  // namespace muster::sql
