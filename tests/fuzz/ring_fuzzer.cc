// Reads any bytes as an event file. They may be refused, but nothing else may go wrong.
#include "formats/ring/ring_reader.h"
#include "readings.h"

namespace {

using namespace muster;

void Interpret(const RingItem& item) {
  using enum RingType;
  try {
    if (item.type() <= kResumeRun) item.AsStateChange();
    if (item.type() == kPacketTypes || item.type() == kMonitoredVariables) item.AsStrings();
    if (item.type() == kScalers || item.type() == kTimestampedScalers) item.AsScalers();
    if (item.type() == kEventCount) item.AsEventCount();
    if (item.type() == kRingFormat) item.AsRingFormat();
    if (item.type() != kPhysicsEvent) item.original_source();
  } catch (const Unreadable&) {
    return;
  }
  // The reader has vouched for these, so they must not throw.
  if (item.type() != kPhysicsEvent) return;
  item.body_header();
  if (IsBuilt(item.body())) ForEachFragment(item.body(), [](const Fragment&) {});
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  Window window = testing::FuzzWindow();
  window.Adopt(Buffer({data, size}), "fuzz", 0);
  const std::unique_ptr<RecordReader> reader = RingFormat({})();
  try {
    const auto [first, layout, remarks] = reader->ReadPreamble(window);
    if (first == kEndOfInput) return 0;
    reader->GuessRecordStart(window, layout);
    reader->Read(window, {layout, first, kEndOfInput}, [](const Batch& batch) {
      for (size_t row = 0; row < batch.rows(); ++row) {
        // A copy of the exact size, so that the sanitizer sees a read beyond it.
        const std::string_view text = batch.columns[kItemColumn].GetText(row);
        const std::vector<char> item(text.begin(), text.end());
        if (!item.empty())
          Interpret({{item.data(), item.size()}, static_cast<int>(batch.columns[kFormatColumn].Get<uint64_t>(row))});
      }
    });
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
