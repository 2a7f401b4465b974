#include "formats/edges/edge_reader.h"
#include "readings.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace muster;
  const Format format = EdgeFormat({.mirror_symmetric = size % 2 == 0, .on_error = testing::OnErrorFor(size)});
  testing::ThreeReadings({data, size}, format, testing::StepFor(size)).RequireAgreement();
  return 0;
}
