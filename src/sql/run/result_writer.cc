#include "sql/run/result_writer.h"

#include "cluster/collectives.h"
#include "exec/checkpoint.h"

namespace muster::sql {
namespace {

// The source whose records a node's rows follow, each chunk a run that no other's rows fall into; or null.
const Source* SourceThatOrders(const Node* node) {
  for (;; node = node->inputs[0]) {
    if (const auto* scan = std::get_if<ScanStep>(&node->step))
      return scan->source->table().traits().keeps_order ? scan->source : nullptr;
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
PackedFields ShownOrder(const Table& table, bool partitioned) {
  SortKeys order = table.node->order;
  const auto is_shown = [&](const Expr* key) {
    return key->type != Type::kDouble && std::ranges::count(table.columns, key, &NamedExpr::expr) > 0;
  };
  while (order.size() > (partitioned ? 1 : 0) && !is_shown(order.back().expr)) order.pop_back();
  return FieldsOf(order);
}

// A folder's name, if there is one, follows the piece.
void AppendPiece(TableSink::Stager& stager, std::string_view key, Chunk& chunk, std::optional<Text> folder,
                 Buffer& block) {
  const size_t start = BeginRow(block);
  block.Append(key);
  const size_t key_end = block.size();
  stager.AppendPiece(chunk, block);
  if (folder) block.PushText(*folder);
  EndRow(block, start, key_end);
}

class PiecesOfChunksLane {
 public:
  PiecesOfChunksLane(const Wiring& wiring, const Table* table, const TableSink* sink, RowSink* next)
      : order_(FieldsOf(table->node->order)), stager_(sink->MakeStager()), out_(wiring.cluster(), *next) {}

  void Consume(Worker& worker, Chunk& chunk) {
    for (const PackedField& field : order_) chunk.Flat(field.slot, field.type);
    AppendPiece(*stager_, PackedRows(order_, chunk.columns, 1)[0], chunk, std::nullopt, out_.block());
    out_.FlushIfFull(worker);
  }
  void Flush(Worker& worker) { out_.Flush(worker); }
  void Finish(Worker& worker) { out_.Finish(worker); }

 private:
  const PackedFields order_;
  const std::unique_ptr<TableSink::Stager> stager_;
  RowWriter out_;
};

class PiecesOfSortedRows final : public RowSink {
 public:
  PiecesOfSortedRows(const Cluster& cluster, const Table& table, const TableSink& sink, bool partitioned, size_t slots,
                     RowSink& next)
      : lanes_(cluster.threads(),
               [&, partitioned, slots] { return std::make_unique<Lane>(table, sink, partitioned, slots, next); }),
        next_(next) {}

  void Consume(Worker& worker, std::string_view block) override { lanes_[worker].Consume(worker, block); }
  bool Ready(Worker& worker) override { return next_.Ready(worker); }
  void Finish(Worker& worker) override { lanes_.Finish(worker); }

 private:
  struct Lane {
    Lane(const Table& table, const TableSink& sink, bool in_folders, size_t slots, RowSink& out)
        : key(ShownOrder(table, in_folders)),
          value(CarriedFields(CarriedColumns(table))),
          stager(sink.MakeStager()),
          partitioned(in_folders),
          chunk(slots),
          next(out) {}

    void Consume(Worker& worker, std::string_view block) {
      Scratch pieces;
      for (RowCursors rows(block); rows.Next();) {
        for (size_t first = 0; first < rows.size(); first += chunk.rows) {
          const std::string_view first_key = rows.row(first).key();
          chunk.rows = partitioned ? RowsOfFolder(rows, first) : rows.size();
          key.Unpack(rows.keys().subspan(first, chunk.rows));
          value.Unpack(rows.values().subspan(first, chunk.rows));
          key.Show(chunk);
          value.Show(chunk);
          AppendPiece(*stager, first_key, chunk, partitioned ? std::optional(*key.column(0).as<Text>()) : std::nullopt,
                      *pieces);
        }
      }
      next.Consume(worker, pieces->view());
    }
    void Finish(Worker& worker) { next.Finish(worker); }

    // A key begins with the folder's name, which a 0 closes.
    static size_t RowsOfFolder(const RowCursors& rows, size_t first) {
      const std::string_view key = rows.row(first).key();
      const std::string_view folder = key.substr(0, key.find('\0') + 1);
      size_t end = first + 1;
      while (end < rows.size() && rows.row(end).key().starts_with(folder)) ++end;
      return end - first;
    }

    Unpacker key;
    Unpacker value;
    std::unique_ptr<TableSink::Stager> stager;
    bool partitioned;
    Chunk chunk;
    RowSink& next;
  };

  Lanes<Lane> lanes_;
  RowSink& next_;
};

std::unique_ptr<TableSink> OpenSink(const Destination& destination, const Table& table) {
  std::vector<TableSink::Column> columns;
  columns.reserve(table.columns.size());
  for (const NamedExpr& column : table.columns) columns.push_back({column.name, column.expr->type, column.expr->slot});
  std::unique_ptr<TableSink> sink = destination.MakeSink();
  sink->Open(std::move(columns));
  return sink;
}

}  // namespace

ResultWriter::ResultWriter(Job& job, const Table& table, const Output& output, std::string lead, bool is_next)
    : job_(job),
      table_(table),
      output_(output),
      sink_(OpenSink(output.destination, table)),
      lead_(std::move(lead)),
      files_(job.runtime(), sink_->encoder(), !output.ordered.in_parts(),
             [&output](Worker& worker, const std::string& name) -> OutputFile& {
               return output.folder != nullptr ? output.folder->Next(worker, name) : *output.ordered.file();
             }),
      kept_(job.runtime()),
      unsorted_(job.runtime()) {
  if (output.destination.is_aligned()) aligned_.emplace(table);
  if (output.destination.is_of_host()) {
    arrow::Fields columns;
    for (const NamedExpr& column : table.columns) columns.push_back({column.name, column.expr->type});
    for_host_.emplace(job.MakeTable(std::move(columns)));
  }
  const Source* const source = SourceThatOrders(table.node);
  if (source == nullptr) return;
  // A worker takes the splits of one input in order, but not several inputs.
  route_ = source->inputs().size() > 1 || output.ordered.in_parts() ? Route::kSortedPieces : Route::kKeptPieces;
  // Nor do the rows of an earlier run come in order.
  if (const Checkpoint* saved = job.checkpoint(); saved != nullptr && saved->is_taken_over(saved->next_step()))
    route_ = Route::kSortedPieces;
  if (route_ == Route::kSortedPieces || !is_next) return;
  const bool can_truncate = job.is_first_rank() && (for_host_ || output.ordered.file()->can_truncate());
  if (AllSum(job.network(), job.main_worker(), {can_truncate ? 1U : 0U}).front() > 0) route_ = Route::kStreamedPieces;
}

ChunkSink& ResultWriter::AddSink(const Wiring& wiring) {
  slots_ = wiring.slots;
  if (route_ == Route::kSortedRows)
    return AddPacking(wiring, {table_.node->order, CarriedColumns(table_)},
                      wiring.graph.SaveResult(unsorted_, leases_));
  Graph& graph = wiring.graph;
  if (route_ == Route::kStreamedPieces && job_.is_first_rank() && !for_host_)
    streamed_from_ = output_.ordered.file()->size();
  RowSink& pieces = route_ == Route::kSortedPieces ? graph.SaveResult(unsorted_, leases_)
                    : route_ == Route::kKeptPieces ? graph.SaveResult(kept_, leases_)
                                                   : graph.SaveResult(AddGather(graph), leases_);
  return wiring.AddChunkSink<PiecesOfChunksLane>(&table_, sink_.get(), &pieces);
}

void ResultWriter::Discard() {
  files_.Abandon();
  if (streamed_from_) output_.ordered.file()->Truncate(*streamed_from_);
}

void ResultWriter::Finish() {
  const bool sorts = route_ == Route::kSortedPieces || route_ == Route::kSortedRows;
  SavedOutput& saved = saved_.emplace(job_.runtime(), job_.checkpoint(),
                                      sorts && !aligned_ && !for_host_ && !output_.ordered.in_parts());
  files_.GoOnWith(job_.main_worker(), saved, output_.ordered.file());
  if (route_ != Route::kStreamedPieces && !saved.is_whole()) WriteKeptRows();
  if (aligned_ && job_.is_first_rank()) files_.Write(job_.main_worker(), aligned_->Finish());
  files_.Finish();
  saved.End(std::move(leases_));
  if (!for_host_) return;
  job_.tables().clear();
  job_.tables().push_back(*std::move(for_host_));
}

void ResultWriter::WriteKeptRows() {
  Graph graph(job_.runtime());
  RowSink* next = &AddGather(graph);
  if (route_ == Route::kSortedRows)
    next = &graph.Add<PiecesOfSortedRows>(job_.cluster(), table_, *sink_, is_partitioned(), slots_, *next);
  if (route_ == Route::kKeptPieces) {
    AddReplay(graph, kept_, *next);
  } else {
    output_.ordered.AddSort(graph, unsorted_, *next, &saved_.value());
  }
  graph.Run();
}

RowSink& ResultWriter::AddGather(Graph& graph) {
  if (output_.ordered.file() != nullptr && !(saved_ && saved_->is_begun())) BeginOnlyFile();
  files_.AddTo(graph);
  return output_.ordered.AddGather(graph, [this](Worker& worker, Row row) { Take(worker, row); });
}

// The parts of text, joined, are one file with one heading.
void ResultWriter::BeginOnlyFile() {
  files_.BeginFile(job_.main_worker(), "");
  if (!job_.is_first_rank()) return;
  files_.Write(job_.main_worker(), lead_);
  Write(job_.main_worker(), sink_->Heading());
}

void ResultWriter::Take(Worker& worker, Row row) {
  std::string_view piece = row.value();
  if (for_host_) return for_host_->AddPiece(worker, piece);
  if (is_partitioned()) {
    const size_t size = Load<uint64_t>(piece.data() + piece.size() - sizeof(uint64_t));
    piece.remove_suffix(size + sizeof(uint64_t));
    EnterFolder(worker, {piece.data() + piece.size(), size});
  }
  if (saved_ && saved_->CanCutBefore(row.key())) files_.OfferCut(worker, row.key());
  Write(worker, piece);
}

void ResultWriter::EnterFolder(Worker& worker, std::string_view folder) {
  if (folder == open_folder_) return;
  // A cut comes after the heading of its row's file.
  const bool is_begun = !open_folder_ && saved_ && saved_->is_begun();
  open_folder_ = folder;
  if (is_begun) return;
  files_.BeginFile(worker, *open_folder_ + NameOfPartitionFile(*sink_));
  Write(worker, sink_->Heading());
}

void ResultWriter::Write(Worker& worker, std::string_view piece) {
  if (!aligned_) return files_.Write(worker, piece);
  for (size_t end = 0; !piece.empty(); piece.remove_prefix(end + 1)) {
    end = piece.find('\n');
    files_.Write(worker, aligned_->Add(piece.substr(0, end)));
  }
}

}  // namespace muster::sql
