// Any bytes give rows or a message. Every value is written as text, so that the sanitizers see all of it.
#include <sys/mman.h>
#include <unistd.h>

#include "formats/parquet/parquet.h"
#include "formats/values/value_text.h"
#include "readings.h"

namespace muster::testing {
namespace {

// A few bytes can stand for any number of equal rows.
constexpr size_t kMostRows = 100'000;

void ReadAllColumns(const Input& input) {
  Cluster& cluster = FuzzCluster();
  const std::unique_ptr<TableSource> source = MakeParquetSource();
  source->Open({.cluster = cluster, .inputs = {input}, .tell = [](const Remark&) {}});
  Shapes shapes;
  source->Describe(shapes);
  ScanRequest request{.shapes = &shapes};
  for (Shape* column : shapes.root().members) request.fields.push_back({.shape = column, .type = column->type()});

  const Readers readers = source->Read(request);
  const std::unique_ptr<PartReader> reader = std::get<PartFormat>(readers)(cluster.worker(0));
  const PartReader::Index index = reader->ReadIndex(input);
  size_t rows = 0;
  for (const InputPart& part : index.parts) {
    reader->Read(input, index.layout, part, [&](Batch& batch) {
      rows += batch.rows();
      if (rows > kMostRows) throw Error("enough");
      Buffer text;
      for (size_t column = 0; column < request.fields.size(); ++column) {
        const Type type = request.fields[column].type;
        for (size_t row = 0; row < batch.rows(); ++row) {
          const Scalar value = Scalar::At(batch.column(column), row, type);
          if (!value.is_null()) AppendValue(text, type, value.view(), 0);
        }
      }
    });
  }
}

}  // namespace
}  // namespace muster::testing

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  static const int kFile = memfd_create("fuzz", 0);
  if (ftruncate(kFile, 0) != 0 || pwrite(kFile, data, size, 0) != static_cast<ssize_t>(size)) std::abort();
  try {
    muster::testing::ReadAllColumns({.path = "/proc/self/fd/" + std::to_string(kFile), .size = size});
  } catch (const muster::Error&) {  // NOLINT(bugprone-empty-catch)
  }
  return 0;
}
