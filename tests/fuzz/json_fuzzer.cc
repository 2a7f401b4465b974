#include "formats/json/json_reader.h"
#include "readings.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace muster;
  const auto field = [](const char* path, Type type) { return JsonField{{ParseJsonPath(path)}, type}; };
  const JsonOptions options{.fields = {field("a", Type::kText), field("b.c", Type::kInt), field("d[1]", Type::kDouble),
                                       field("e", Type::kJson), field("data.author_id", Type::kUnsigned)},
                            .ignore_case = size % 2 == 0,
                            .on_error = testing::OnErrorFor(size)};
  testing::ThreeReadings({data, size}, JsonFormat(options), testing::StepFor(size)).RequireAgreement();
  return 0;
}
