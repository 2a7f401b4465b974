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

double TableSource::Sample(const ScanRequest& request, RecordReader::Emit emit) {
  struct Enough {};
  const Readers readers = Read(request);
  const Input& first = inputs().front();
  Worker& worker = context().cluster.worker(0);
  if (context().cluster.rank() != (first.ranks.empty() ? 0 : first.ranks.front())) return 0;
  double rows = 0;
  try {
    const std::unique_ptr<PartReader> reader = std::get<PartFormat>(readers)(worker);
    const PartReader::Index index = reader->ReadIndex(first);
    rows = static_cast<double>(index.rows) * static_cast<double>(TableSource::EstimateBytes()) /
           static_cast<double>(first.size);
    size_t seen = 0;
    for (const InputPart& part : index.parts) {
      reader->Read(first, index.layout, part, [&](Batch& batch) {
        emit(batch);
        seen += batch.rows();
        if (seen >= Batch::kFullRows) throw Enough();
      });
    }
  } catch (const Enough&) {  // NOLINT(bugprone-empty-catch)
  } catch (const Error&) {   // NOLINT(bugprone-empty-catch)
  }
  return rows;
}

double TextSource::Sample(const ScanRequest& request, RecordReader::Emit emit) {
  constexpr double kUsualCompression = 4;
  const Format format = FormatFor(request);
  double rows = 0;
  SampleInputs([&](Window& window, bool whole) {
    uint64_t last = 0;
    try {
      ReadSample(format, window, false, [&](Batch& batch) {
        rows += static_cast<double>(batch.rows());
        for (const uint64_t offset : batch.offsets) last = std::max(last, offset);
        emit(batch);
      });
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
    }
    if (inputs().size() == 1 && whole && window.end() <= kSampledBytes) return true;
    const bool is_as_stored = std::ranges::count(inputs(), window.name(), &Input::path) > 0;
    const double bytes = inputs().size() == 1 && whole
                             ? static_cast<double>(window.end())
                             : static_cast<double>(EstimateBytes()) * (is_as_stored ? 1 : kUsualCompression);
    rows = std::max(rows, 1.0) * bytes / static_cast<double>(last > 0 ? last : window.end() + 1);
    return true;
  });
  return rows;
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
