#include "formats/arrow/arrow_source.h"

#include <numeric>

#include <fmt/core.h>

#include "base/hash.h"
#include "cluster/collectives.h"
#include "columns/nested.h"

namespace muster::arrow {
namespace {

constexpr uint64_t kRowsOfPart = 32 * kChunkRows;

void PutFields(std::span<const Type::Child> fields, Buffer& out) {
  out.Put<uint64_t>(fields.size());
  for (const auto& [name, type] : fields) {
    out.PutText(name);
    out.Put(type.id());
    out.Put<uint64_t>(type.parameters().size());
    for (const int parameter : type.parameters()) out.Put(parameter);
    PutFields(type.children(), out);
  }
}

Fields GetFields(ByteReader& in) {
  Fields fields(in.Get<uint64_t>());
  for (auto& [name, type] : fields) {
    name = in.GetText();
    const auto id = in.Get<Type::Id>();
    std::vector<int> parameters(in.Get<uint64_t>());
    for (int& parameter : parameters) parameter = in.Get<int>();
    type = Type(id, std::move(parameters), GetFields(in));
  }
  return fields;
}

// Those of the shape among its siblings, and of the structs around it, the outermost first.
std::vector<size_t> PlacesOf(const Shape* shape) {
  std::vector<size_t> places;
  for (; shape->parent != nullptr; shape = shape->parent)
    places.insert(places.begin(), std::ranges::find(shape->parent->members, shape) - shape->parent->members.begin());
  return places;
}

Error ErrorInTable(const std::string& name, std::string_view cause) {
  return Error(fmt::format("cannot read the table {}: {}", Excerpt(name), cause));
}

}  // namespace

class HeldTable::Reader final : public PartReader {
 public:
  Reader(const HeldTable& table, const ScanRequest& request, Worker& worker)
      : table_(table), end_(request.end), worker_(worker) {
    for (const ScanRequest::Field& field : request.fields) {
      MUSTER_CHECK(field.shape->declared && CellOf(*field.shape->declared) == CellOf(field.type));
      places_.push_back(PlacesOf(field.shape));
      batch_.columns.emplace_back(field.type);
    }
  }

  Index ReadIndex(const Input& /*input*/) override { return table_.index_; }

  uint64_t Read(const Input& /*input*/, std::string_view /*layout*/, const InputPart& part,
                RecordReader::Emit emit) override {
    if (part.begin >= RowsWithin(end_)) return 0;
    uint64_t bytes = 0;
    table_.WithBatch(part.stored_at, [&](const ArrayReader& reader, const ArrowArray& array) {
      const uint64_t rows = std::min({array.length - part.stored_bytes, kRowsOfPart, RowsWithin(end_) - part.begin});
      for (uint64_t row = 0; row < rows; row += kChunkRows, worker_.Poll()) {
        batch_.offsets.Resize(std::min<uint64_t>(rows - row, kChunkRows));
        std::iota(batch_.offsets.begin(), batch_.offsets.end(), part.begin + row);
        Fill(reader, array, static_cast<int64_t>(part.stored_bytes + row));
        bytes += batch_.bytes() - batch_.offsets.bytes().size();
        emit(batch_);
      }
    });
    return bytes;
  }

 private:
  void Fill(const ArrayReader& reader, const ArrowArray& array, int64_t first) {
    try {
      for (size_t i = 0; i < places_.size(); ++i)
        reader.ReadField(places_[i], array, first, batch_.rows(), batch_.columns[i]);
    } catch (const Error& error) {
      throw ErrorInTable(table_.name_, error.what());
    }
  }

  const HeldTable& table_;
  const std::shared_ptr<const std::atomic<uint64_t>> end_;
  Worker& worker_;
  std::vector<std::vector<size_t>> places_;
  Batch batch_;
};

class HeldTable::Source final : public TableSource {
 public:
  explicit Source(const HeldTable& table) : table_(table) {}

  Traits traits() const override { return {}; }

  bool Describe(Shapes& shapes) override {
    for (const auto& [name, type] : table_.columns_) shapes.Declare(shapes.root(), name, type);
    return false;
  }

  Readers Read(const ScanRequest& request) override {
    for (const ScanRequest::Field& field : request.fields) {
      const size_t column = PlacesOf(field.shape)[0];
      if (table_.index_.rows == 0 || !table_.reader_.value().children()[column].has_own_order()) continue;
      context().tell({.what = fmt::format("the categories of {} are compared as values, and not in their own order",
                                          Excerpt(field.shape->name)),
                      .advice = "to sort by that, add their codes as a column",
                      .input_name = table_.name_});
    }
    return PartFormat([this, request](Worker& worker) { return std::make_unique<Reader>(table_, request, worker); });
  }

 private:
  const HeldTable& table_;
};

HeldTable::HeldTable(Cluster& cluster, const std::string& spill, const GivenTable& given)
    : cluster_(cluster), name_(given.name), reservation_(cluster.budget()) {
  try {
    const PhaseScope phase(cluster.worker(0).recorder(), Phase::kRead);
    if (given.stream != nullptr) TakeIn(*given.stream, spill);
    Agree(given.in_parts);
  } catch (const HostError&) {
    throw;
  } catch (const Error& error) {
    throw ErrorInTable(name_, error.what());
  }
}

void HeldTable::TakeIn(ArrowArrayStream& stream, const std::string& spill) {
  const auto check = [&](int code) {
    if (code == 0) return;
    const char* const cause = stream.get_last_error(&stream);
    throw Error(cause != nullptr ? cause : std::generic_category().message(code));
  };
  Owned<ArrowSchema> schema;
  check(stream.get_schema(&stream, &schema));
  const ArrayReader& reader = reader_.emplace(schema);
  std::vector<Column> chunk;
  for (const ArrayReader& column : reader.children()) {
    columns_.push_back({column.name(), column.type()});
    chunk.emplace_back(column.type());
  }
  if (columns_.empty()) throw Error("it has no columns");
  columns_ = WithDistinctNames(std::move(columns_));
  Worker& worker = cluster_.worker(0);
  for (;; worker.Poll()) {
    Owned<ArrowArray> batch;
    check(stream.get_next(&stream, &batch));
    if (batch.release == nullptr) break;
    const uint64_t bytes = reader.BytesOf(batch);
    bytes_ += bytes;
    // Half of what may be kept is left to the query's operators.
    if (!rest_builder_ && bytes_ <= cluster_.budget().limit() / 4 && reservation_.TryResizeIfSpare(bytes_)) {
      AddParts(held_.size(), batch.length);
      held_.push_back(std::move(batch));
      continue;
    }
    if (!rest_builder_) rest_builder_.emplace(cluster_, spill, columns_).SpillAll();
    std::vector<Vector> views(chunk.size());
    for (int64_t first = 0; first < batch.length; first += kChunkRows, worker.Poll()) {
      const size_t rows = std::min<int64_t>(batch.length - first, kChunkRows);
      for (size_t i = 0; i < chunk.size(); ++i) {
        reader.ReadField({&i, 1}, batch, first, rows, chunk[i]);
        views[i] = chunk[i].view();
      }
      rest_builder_->AddRows(worker, views, rows);
    }
  }
  if (!rest_builder_) return;
  rest_ = rest_builder_->Finish(worker);
  Owned<ArrowSchema> own;
  rest_->ExportSchema(own);
  rest_reader_.emplace(own);
  for (size_t batch = 0; batch < rest_->batches(); ++batch) AddParts(held_.size() + batch, rest_->rows_of(batch));
}

void HeldTable::AddParts(size_t batch, uint64_t rows) {
  for (uint64_t first = 0; first < rows; first += kRowsOfPart)
    index_.parts.push_back({index_.rows + first, batch, first});
  index_.rows += rows;
}

void HeldTable::WithBatch(size_t batch, FunctionRef<void(const ArrayReader&, const ArrowArray&)> visit) const {
  if (batch < held_.size()) return visit(reader_.value(), held_[batch]);
  Owned<ArrowArray> loaded;
  rest_->ExportBatch(batch - held_.size(), loaded);
  visit(rest_reader_.value(), loaded);
}

// However they fall into batches.
uint64_t HeldTable::HashOfRows() const {
  uint64_t hash = 0;
  Buffer packed;
  TextArena arena;
  for (size_t batch = 0; batch < held_.size() + (rest_ ? rest_->batches() : 0); ++batch) {
    WithBatch(batch, [&](const ArrayReader& reader, const ArrowArray& array) {
      for (int64_t row = 0; row < array.length; ++row, arena.Clear(), packed.Clear()) {
        packed.Put(hash);
        for (size_t i = 0; i < columns_.size(); ++i)
          AppendItem(packed, columns_[i].type, reader.children()[i].At(*array.children[i], array.offset + row, arena));
        hash = HashBytes(packed.view());
        if (row % kChunkRows == 0) cluster_.worker(0).Poll();
      }
    });
  }
  return hash;
}

void HeldTable::RequireSameRows() const {
  const std::vector<std::string> hashes =
      AllGather(cluster_.network(), cluster_.worker(0), std::to_string(HashOfRows()));
  const int first = inputs_[0].ranks[0];
  for (const Input& input : inputs_) {
    if (hashes[input.ranks[0]] == hashes[first]) continue;
    throw Error(fmt::format("rank {} has other rows in it than rank {}; if each has a part, give it as one",
                            input.ranks[0], first));
  }
}

void HeldTable::Agree(bool in_parts) {
  Buffer mine;
  PutFields(columns_, mine);
  mine.Put<uint64_t>(index_.rows == 0 ? 0 : bytes_ + 1);
  mine.Put(in_parts);
  const std::vector<std::string> all = AllGather(cluster_.network(), cluster_.worker(0), mine.view());
  columns_.clear();
  for (int rank = 0; rank < cluster_.ranks(); ++rank) {
    ByteReader in(all[rank]);
    const Fields columns = GetFields(in);
    const auto bytes = in.Get<uint64_t>();
    in_parts |= in.Get<bool>();
    if (columns_.empty() || (inputs_.empty() && bytes > 0)) columns_ = columns;
    if (bytes == 0) continue;
    inputs_.push_back({.path = name_, .size = bytes, .ranks = {rank}});
    if (columns != columns_)
      throw Error(fmt::format("rank {} has other columns in it than rank {}", rank, inputs_[0].ranks[0]));
  }
  if (columns_.empty()) throw Error("no rank has it");
  if (inputs_.empty()) inputs_.push_back({.path = name_, .size = 1, .ranks = {0}});
  if (in_parts || inputs_.size() == 1) return;
  RequireSameRows();
  inputs_.resize(1);
}

std::unique_ptr<TableSource> HeldTable::MakeSource(std::function<void(const Remark&)> tell) const {
  auto source = std::make_unique<Source>(*this);
  source->Open({.cluster = cluster_, .inputs = inputs_, .tell = std::move(tell)});
  return source;
}

}  // namespace muster::arrow
