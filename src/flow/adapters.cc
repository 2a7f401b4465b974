#include "flow/adapters.h"

#include <fmt/core.h>

#include "columns/chunk.h"
#include "storage/input/input_file.h"

namespace muster::flow {
namespace {

class BatchRecords final : public detail::Records {
 public:
  BatchRecords(Worker& worker, const Batch& batch, const TableSource& source)
      : worker_(worker), batch_(batch), source_(source) {}

  size_t size() const override { return batch_.rows(); }
  uint64_t input() const override { return batch_.input; }
  uint64_t offset(size_t row) const override { return batch_.offsets[row]; }
  bool is_null(size_t row, size_t field) const override { return batch_.columns[field].IsNull(row); }
  uint64_t bits(size_t row, size_t field) const override { return batch_.columns[field].Get<uint64_t>(row); }
  std::string_view text(size_t row, size_t field) const override { return batch_.columns[field].GetText(row); }

  void reject(size_t row, size_t field, std::string_view cause) const override {
    if (source_.on_error() == OnError::kFail) {
      const std::string name = DisplayName(source_.inputs()[batch_.input].path);
      RecordPlaces{name, source_.counts_rows()}.Fail(offset(row),
                                                     fmt::format("{} {}", Excerpt(text(row, field)), cause));
    }
    --worker_.counters().records;
    ++worker_.counters().skipped;
  }

 private:
  Worker& worker_;
  const Batch& batch_;
  const TableSource& source_;
};

}  // namespace

void RecordSink::Consume(Worker& worker, const Batch& batch) {
  take_(LaneOf(worker), BatchRecords(worker, batch, source_));
}

}  // namespace muster::flow
