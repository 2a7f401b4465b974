// A job's table, as an Arrow stream and as rows.
#include "formats/arrow/array_reader.h"
#include "formats/arrow/arrow_table.h"
#include "python/values.h"

namespace muster::python {
namespace {

py::capsule StreamOf(const std::shared_ptr<arrow::Table>& table) {
  using Stream = arrow::Owned<ArrowArrayStream>;
  auto stream = std::make_unique<Stream>();
  arrow::ExportStream(table, *stream);
  return py::capsule(stream.release(), kStreamCapsule, [](PyObject* capsule) {
    delete static_cast<Stream*>(PyCapsule_GetPointer(capsule, kStreamCapsule));
  });
}

// One batch, whose rows are made a few at a time.
class BatchRows {
 public:
  BatchRows(const arrow::Table& table, size_t batch) : reader_(ReaderOf(table)) { table.ExportBatch(batch, array_); }

  // Up to `most` further ones. Each value is text, if `as_text`.
  py::list Next(int64_t most, bool as_text) {
    py::list rows;
    TextArena arena;
    const std::vector<arrow::ArrayReader>& columns = reader_.children();
    for (const int64_t end = std::min(next_ + most, array_.length); next_ < end; ++next_, arena.Clear()) {
      const py::tuple row(columns.size());
      for (size_t i = 0; i < columns.size(); ++i) {
        const Type type = columns[i].type();
        const Scalar value = columns[i].At(*array_.children[i], next_, arena);
        row[i] = as_text && !value.is_null() ? MessageOf(TextOf(type, value)) : values_.Make(type, value, arena);
      }
      rows.append(row);
    }
    return rows;
  }

 private:
  static arrow::ArrayReader ReaderOf(const arrow::Table& table) {
    arrow::Owned<ArrowSchema> schema;
    table.ExportSchema(schema);
    return arrow::ArrayReader(schema);
  }

  const arrow::ArrayReader reader_;
  const ValueMaker values_;
  arrow::Owned<ArrowArray> array_;
  int64_t next_ = 0;
};

}  // namespace

void AddTable(py::module_& module) {
  py::class_<BatchRows>(module, "Batch").def("next", &BatchRows::Next);
  py::class_<arrow::Table, std::shared_ptr<arrow::Table>>(module, "Table")
      .def("rows", &arrow::Table::rows)
      .def("batches", &arrow::Table::batches)
      .def("stream", &StreamOf)
      .def("batch", [](const arrow::Table& table, size_t batch) { return std::make_unique<BatchRows>(table, batch); })
      .def("columns", [](const arrow::Table& table) {
        std::vector<std::pair<std::string, std::string>> columns;
        for (const auto& [name, type] : table.columns()) columns.emplace_back(name, NameOf(type));
        return columns;
      });
}

}  // namespace muster::python
