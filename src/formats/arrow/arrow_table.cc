#include "formats/arrow/arrow_table.h"

#include <algorithm>
#include <cerrno>

#include "base/units.h"
#include "formats/table/table_sink.h"

namespace muster::arrow {
namespace {

// A piece is its count of rows, and then that of each array.
void MovePiece(uint64_t rows, std::span<ArrayBuilder> arrays, Buffer& out) {
  out.Put(rows);
  for (ArrayBuilder& array : arrays) array.MovePieceTo(out);
}

uint64_t TakePiece(std::string_view piece, std::span<ArrayBuilder> arrays) {
  ByteReader in(piece);
  const auto rows = in.Get<uint64_t>();
  for (ArrayBuilder& array : arrays) array.AddPiece(in);
  return rows;
}

class PieceSink final : public TableSink {
 public:
  bool SetOption(const TableOption& /*option*/) override { return false; }
  std::string extension() const override { return ""; }
  bool is_text() const override { return false; }
  void Open(std::vector<Column> columns) override { columns_ = std::move(columns); }
  std::unique_ptr<Stager> MakeStager() const override { return std::make_unique<PieceStager>(columns_); }
  const BlockEncoder* encoder() const override { return nullptr; }

 private:
  class PieceStager final : public Stager {
   public:
    explicit PieceStager(const std::vector<Column>& columns) : columns_(columns) {
      for (const Column& column : columns) arrays_.emplace_back(column.type);
    }

    void AppendPiece(Chunk& chunk, Buffer& out) override {
      for (size_t i = 0; i < columns_.size(); ++i)
        arrays_[i].Add(chunk.Flat(columns_[i].slot, columns_[i].type), chunk.rows);
      MovePiece(chunk.rows, arrays_, out);
    }

   private:
    const std::vector<Column>& columns_;
    std::vector<ArrayBuilder> arrays_;
  };

  std::vector<Column> columns_;
};

struct StreamState {
  std::shared_ptr<const Table> table;
  size_t next = 0;
  std::string error;
};

// No exception may pass into the caller's C.
int Guarded(ArrowArrayStream* stream, FunctionRef<void(StreamState&)> action) noexcept {
  auto& state = *static_cast<StreamState*>(stream->private_data);
  try {
    action(state);
    return 0;
  } catch (const std::exception& error) {
    state.error = error.what();
    return EIO;
  }
}

}  // namespace

Table::~Table() {
  for (const Batch& batch : batches_) {
    if (!batch.arrays) spill_->Drop(batch.ticket);
  }
}

Table::Arrays Table::MakeArrays() const {
  Arrays arrays;
  for (const Type::Child& column : columns_) arrays.emplace_back(column.type);
  return arrays;
}

void Table::ExportBatch(size_t batch, ArrowArray& out) const {
  std::shared_ptr<const Arrays> arrays = batches_[batch].arrays;
  if (!arrays) {
    Recorder unread(Recorder::Clock::now());
    Buffer piece;
    spill_->Get(unread, batches_[batch].ticket, piece);
    Arrays loaded = MakeArrays();
    TakePiece(piece.view(), loaded);
    std::ranges::for_each(loaded, &ArrayBuilder::Seal);
    arrays = std::make_shared<const Arrays>(std::move(loaded));
  }
  std::vector<Owned<ArrowArray>> children(arrays->size());
  for (size_t i = 0; i < children.size(); ++i) (*arrays)[i].Export(arrays, intervals_, children[i]);
  const void*& no_nulls = Keep(out, std::move(children), static_cast<const void*>(nullptr));
  out.buffers = &no_nulls;
  out.n_buffers = 1;
  out.length = static_cast<int64_t>(rows_of(batch));
}

void ExportStream(std::shared_ptr<const Table> table, ArrowArrayStream& out) {
  out.private_data = new StreamState{std::move(table)};
  out.get_schema = [](ArrowArrayStream* stream, ArrowSchema* schema) {
    return Guarded(stream, [&](StreamState& state) { state.table->ExportSchema(*schema); });
  };
  out.get_next = [](ArrowArrayStream* stream, ArrowArray* batch) {
    *batch = {};
    return Guarded(stream, [&](StreamState& state) {
      if (state.next < state.table->batches()) state.table->ExportBatch(state.next++, *batch);
    });
  };
  out.get_last_error = [](ArrowArrayStream* stream) {
    return static_cast<StreamState*>(stream->private_data)->error.c_str();
  };
  out.release = [](ArrowArrayStream* stream) {
    delete static_cast<StreamState*>(stream->private_data);
    stream->release = nullptr;
  };
}

Fields WithDistinctNames(Fields columns) {
  std::vector<TableSink::Column> named;
  for (const auto& [name, type] : columns) named.push_back({name, type});
  RenameRepeats(named);
  for (size_t i = 0; i < columns.size(); ++i) columns[i].name = named[i].name;
  return columns;
}

TableBuilder::TableBuilder(Cluster& cluster, std::string spill, Fields columns)
    : spill_(std::move(spill)),
      batch_bytes_(std::min(cluster.budget().limit() / 32, 32 * kMiB)),
      threads_(cluster.threads()),
      reservation_(cluster.budget()),
      table_(std::make_shared<Table>(WithDistinctNames(std::move(columns)))),
      open_(table_->MakeArrays()) {}

void TableBuilder::AddPiece(Worker& worker, std::string_view piece) {
  const PhaseScope phase(worker.recorder(), Phase::kWrite);
  open_rows_ += TakePiece(piece, open_);
  EndBatchIfFull(worker);
}

void TableBuilder::AddRows(Worker& worker, std::span<const Vector> columns, size_t rows) {
  for (size_t i = 0; i < open_.size(); ++i) open_[i].Add(columns[i], rows);
  open_rows_ += rows;
  EndBatchIfFull(worker);
}

void TableBuilder::AddRow(Worker& worker, std::span<const Scalar> values) {
  MUSTER_CHECK(values.size() == open_.size());
  for (size_t i = 0; i < open_.size(); ++i) {
    Scalar value = values[i];
    if (!value.is_null() && CellOf(table_->columns()[i].type) == Cell::kText) {
      padded_.Clear();
      padded_.Append(value.as<Text>());
      value = Scalar::Of(padded_.view());
    }
    open_[i].Add(value.view(), 1);
  }
  ++open_rows_;
  EndBatchIfFull(worker);
}

size_t TableBuilder::open_bytes() const {
  size_t bytes = 0;
  for (const ArrayBuilder& array : open_) bytes += array.bytes();
  return bytes;
}

void TableBuilder::EndBatchIfFull(Worker& worker) {
  if (open_bytes() >= batch_bytes_) EndBatch(worker);
}

void TableBuilder::EndBatch(Worker& worker) {
  Table::Batch batch{std::exchange(open_rows_, 0)};
  const size_t bytes = open_bytes();
  if (std::ranges::any_of(open_, &ArrayBuilder::HasMonths)) table_->intervals_ = Intervals::kWithMonths;
  if (!spills_all_ && reservation_.TryResizeIfSpare(reservation_.bytes() + bytes + bytes / 16)) {
    Table::Arrays full = std::exchange(open_, table_->MakeArrays());
    for (size_t i = 0; i < full.size(); ++i) {
      if (bytes >= batch_bytes_) open_[i].ReserveLike(full[i]);
      full[i].Seal();
    }
    batch.arrays = std::make_shared<const Table::Arrays>(std::move(full));
  } else {
    if (!table_->spill_) table_->spill_ = OpenSpillStore(spill_);
    Buffer piece;
    MovePiece(batch.rows, open_, piece);
    batch.ticket = table_->spill_->Put(worker.recorder(), piece.view());
  }
  table_->rows_ += table_->batches_.emplace_back(std::move(batch)).rows;
}

std::shared_ptr<const Table> TableBuilder::Finish(Worker& worker) {
  if (open_rows_ > 0) EndBatch(worker);
  open_.clear();
  return table_;
}

const TableFormat& PieceFormat() {
  static const TableFormat format{.name = "arrow", .title = "Arrow", .make_sink = []() -> std::unique_ptr<TableSink> {
                                    return std::make_unique<PieceSink>();
                                  }};
  return format;
}

}  // namespace muster::arrow
