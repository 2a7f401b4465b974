#include "formats/csv/csv_reader.h"
#include "readings.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace muster;
  CsvRequest request{.hints = {.keep_empty_rows = size % 4 == 1, .null_padding = size % 7 == 0},
                     .on_error = testing::OnErrorFor(size)};
  if (size % 5 == 0) request.hints.escape = '\\';
  try {
    Window window = testing::FuzzWindow();
    window.Adopt(Buffer({data, size}), "fuzz", 0);
    request.first = ReadCsvHeading(window, request.hints);
  } catch (const InputError&) {
    return 0;
  }
  // Each column is read as text, and in one of the ways that give a number.
  for (size_t column = 0; column < std::min<size_t>(request.first.names.size(), 8); ++column) {
    const auto other =
        static_cast<Reading>(1 + (size + column) % static_cast<size_t>(Reading::kShortYearFirstTimestamp));
    for (const Reading reading : {Reading::kText, other}) request.fields.push_back({column, reading});
  }
  testing::ThreeReadings({data, size}, CsvFormat(request), testing::StepFor(size)).RequireAgreement();
  return 0;
}
