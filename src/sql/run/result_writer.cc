#include "sql/run/result_writer.h"

#include "cluster/collectives.h"
#include "sql/run/line_writer.h"

namespace muster::sql {
namespace {

// The source whose records a node's rows follow, each chunk a run that no other's rows fall into; or null.
const Source* SourceThatOrders(const Node* node) {
  for (;; node = node->inputs[0]) {
    if (const auto* scan = std::get_if<ScanStep>(&node->step))
      return scan->source->spec().hints.keep_empty_rows ? nullptr : scan->source;
    const bool computes = std::holds_alternative<ComputeStep>(node->step) && node->order == node->inputs[0]->order;
    if (!computes && !std::holds_alternative<UnnestStep>(node->step)) return nullptr;
  }
}

// The shown columns that cannot be had back from the key. A key does not keep the sign of a zero.
Exprs CarriedColumns(const Table& table) {
  Exprs columns;
  for (const NamedExpr& column : table.columns) columns.push_back(column.expr);
  columns = ColumnsOf(columns);
  const Exprs order = ExprsOf(table.node->order);
  std::erase_if(columns, [&](const Expr* column) { return column->type != Type::kDouble && Has(order, column); });
  return columns;
}

// The order's fields, up to the last that is shown.
PackedFields ShownOrder(const Table& table) {
  SortKeys order = table.node->order;
  const auto is_shown = [&](const Expr* key) {
    return key->type != Type::kDouble && std::ranges::count(table.columns, key, &NamedExpr::expr) > 0;
  };
  while (!order.empty() && !is_shown(order.back().expr)) order.pop_back();
  return FieldsOf(order);
}

void AppendLines(LineWriter& writer, std::string_view key, Chunk& chunk, Buffer& block) {
  const size_t start = BeginRow(block);
  block.Append(key);
  const size_t key_end = block.size();
  writer.Append(chunk, block);
  EndRow(block, start, key_end);
}

class LinesOfChunksLane {
 public:
  LinesOfChunksLane(const Wiring& wiring, const Table* table, const Style& style, RowSink* next)
      : order_(FieldsOf(table->node->order)), writer_(*table, style), out_(wiring.cluster(), *next) {}

  void Consume(Worker& worker, Chunk& chunk) {
    for (const PackedField& field : order_) chunk.Flat(field.slot, field.type);
    AppendLines(writer_, PackedRows(order_, chunk.columns, 1)[0], chunk, out_.block());
    out_.FlushIfFull(worker);
  }
  void Finish(Worker& worker) { out_.Finish(worker); }

 private:
  const PackedFields order_;
  LineWriter writer_;
  RowWriter out_;
};

class LinesOfSortedRows final : public RowSink {
 public:
  LinesOfSortedRows(const Cluster& cluster, const Table& table, const Style& style, size_t slots, RowSink& next)
      : lanes_(cluster.threads(), [&, slots] { return std::make_unique<Lane>(table, style, slots, next); }),
        next_(next) {}

  void Consume(Worker& worker, std::string_view block) override { lanes_[worker].Consume(worker, block); }
  bool Ready(Worker& worker) override { return next_.Ready(worker); }
  void Finish(Worker& worker) override { lanes_.Finish(worker); }

 private:
  struct Lane {
    Lane(const Table& table, const Style& style, size_t slots, RowSink& sink)
        : key(ShownOrder(table)),
          value(CarriedFields(CarriedColumns(table))),
          writer(table, style),
          chunk(slots),
          next(sink) {}

    void Consume(Worker& worker, std::string_view block) {
      Scratch lines;
      for (RowCursors rows(block); rows.Next();) {
        const std::string_view first_key = rows.row(0).key();
        key.Unpack(rows.keys());
        value.Unpack(rows.values());
        key.Show(chunk);
        value.Show(chunk);
        chunk.rows = rows.size();
        AppendLines(writer, first_key, chunk, *lines);
      }
      next.Consume(worker, lines->view());
    }
    void Finish(Worker& worker) { next.Finish(worker); }

    Unpacker key;
    Unpacker value;
    LineWriter writer;
    Chunk chunk;
    RowSink& next;
  };

  Lanes<Lane> lanes_;
  RowSink& next_;
};

}  // namespace

ResultWriter::ResultWriter(Job& job, const Table& table, const Style& style, const OrderedOutput& output,
                           std::string lead, bool is_next)
    : job_(job),
      table_(table),
      style_(style),
      output_(output),
      lead_(std::move(lead)),
      kept_(job.runtime()),
      unsorted_(job.runtime()) {
  if (style.format == Style::Format::kTable) aligned_.emplace(table);
  const Source* const source = SourceThatOrders(table.node);
  if (source == nullptr) return;
  // A worker takes the splits of one input in order, but not several inputs.
  route_ = source->inputs().size() > 1 || output.in_parts() ? Route::kSortedLines : Route::kKeptLines;
  if (route_ == Route::kSortedLines || !is_next) return;
  const bool can_truncate = job.is_first_rank() && output.file()->can_truncate();
  if (AllSum(job.network(), job.main_worker(), {can_truncate ? 1U : 0U}).front() > 0) route_ = Route::kStreamedLines;
}

ChunkSink& ResultWriter::AddSink(const Wiring& wiring) {
  slots_ = wiring.slots;
  if (route_ == Route::kSortedRows) return AddPacking(wiring, {table_.node->order, CarriedColumns(table_)}, unsorted_);
  RowSink* lines = &unsorted_;
  if (route_ == Route::kKeptLines) lines = &kept_;
  if (route_ == Route::kStreamedLines) {
    if (job_.is_first_rank()) streamed_from_ = output_.file()->size();
    WriteHeading();
    lines = &AddGather(wiring.graph);
  }
  return wiring.AddChunkSink<LinesOfChunksLane>(&table_, style_, lines);
}

void ResultWriter::Discard() {
  if (streamed_from_) output_.file()->Truncate(*streamed_from_);
}

void ResultWriter::Finish() {
  if (route_ != Route::kStreamedLines) {
    WriteHeading();
    Graph graph(job_.runtime());
    RowSink& gather = AddGather(graph);
    if (route_ == Route::kKeptLines) {
      AddReplay(graph, kept_, gather);
    } else if (route_ == Route::kSortedLines) {
      output_.AddSort(graph, unsorted_, gather);
    } else {
      output_.AddSort(graph, unsorted_, graph.Add<LinesOfSortedRows>(job_.cluster(), table_, style_, slots_, gather));
    }
    graph.Run();
  }
  if (aligned_ && job_.is_first_rank()) output_.file()->Write(job_.main_worker(), aligned_->Finish());
}

void ResultWriter::WriteHeading() {
  if (!job_.is_first_rank()) return;
  output_.file()->Write(job_.main_worker(), lead_);
  Write(job_.main_worker(), LineWriter(table_, style_).Heading());
}

RowSink& ResultWriter::AddGather(Graph& graph) {
  return output_.AddGather(graph, [this](Worker& worker, Row row) { Write(worker, row.value()); });
}

void ResultWriter::Write(Worker& worker, std::string_view lines) {
  if (!aligned_) return output_.file()->Write(worker, lines);
  for (size_t end = 0; !lines.empty(); lines.remove_prefix(end + 1)) {
    end = lines.find('\n');
    output_.file()->Write(worker, aligned_->Add(lines.substr(0, end)));
  }
}

}  // namespace muster::sql
