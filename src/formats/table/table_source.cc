#include "formats/table/table_source.h"

#include "base/units.h"
#include "formats/forwarding_reader.h"
#include "storage/input/peek.h"

namespace muster {

ScanRequest ScanRequest::OfEdges(std::optional<std::array<uint8_t, 2>> places) {
  ScanRequest request;
  for (const char* name : {"source", "target"}) {
    const size_t end = request.fields.size();
    request.fields.push_back(
        {.path = places ? JsonPath() : JsonPath{name}, .type = Type::kText, .place = places ? (*places)[end] : end});
  }
  return request;
}

uint64_t TableSource::EstimateBytes() const {
  uint64_t total = 0;
  for (const Input& input : inputs()) total += input.size == kEndOfInput ? 1024 * kGiB : input.size;
  return total;
}

Readers TextSource::Read(const ScanRequest& request) {
  return request.end ? PrefixFormat(FormatFor(request), request.end) : FormatFor(request);
}

bool TextSource::SampleInputs(FunctionRef<bool(Window& window, bool whole)> sample) {
  std::vector<Input>& all = context().inputs;
  Window window(context().cluster, context().cluster.worker(0));
  for (Input& input : all) {
    if (input.size == 0 && &input != &all.back()) continue;
    const bool whole = Peek(context().cluster, input, kPeekedBytes, window);
    const std::string_view head = window.From(0).substr(0, kKiB);
    if (head.starts_with("PAR1") && head.find('\0') != std::string_view::npos)
      throw Error(window.name() + " is a Parquet file; read it with read_parquet");
    if (head.starts_with("PK\3\4"))
      throw Error(DisplayName(input.path) + " is a zip archive or a spreadsheet; unpack it, or save it as CSV");
    if (sample(window, whole)) break;
  }
  return all.size() == 1 && window.end() <= kSampledBytes;
}

void TextSource::ReadSample(const Format& format, Window& window, bool whole, RecordReader::Emit visit) {
  const std::unique_ptr<RecordReader> reader = format();
  try {
    const RecordReader::Preamble preamble = reader->ReadPreamble(window);
    uint64_t step = 1;
    for (uint64_t next = preamble.first_record; next < kSampledBytes; step = 16 * kKiB) {
      next = reader->Read(window, {preamble.layout, next, next + step}, visit);
    }
  } catch (const InputError&) {
    if (whole) throw;  // Otherwise the scan will meet it, if it is more than the end of the window.
  }
}

}  // namespace muster
