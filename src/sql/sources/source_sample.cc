// A source's first guess at its format, columns and types.
#include <fmt/core.h>

#include "base/units.h"
#include "exec/json_input.h"
#include "exec/peek.h"
#include "formats/json/json_outline.h"
#include "job/summary.h"
#include "sql/parse/script.h"
#include "sql/sources/source.h"
#include "storage/input_file.h"

namespace muster::sql {
namespace {

constexpr uint64_t kSampledBytes = 512 * kKiB;
constexpr size_t kSampledCsvRows = 2000;
constexpr size_t kRowsSearchedForNumbers = 50;  // In a column that is already text.

// Shows `visit` the batches of the first records in a window that may end in the middle of one.
void ReadSample(const Format& format, Window& window, bool whole, RecordReader::Emit visit) {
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

// The first cell of the last row, if that looks like the sums that people put under a sheet.
std::optional<std::string> LabelOfTotalRow(std::string_view rows, const CsvDialect& dialect) {
  static constexpr std::array kLabels = {"total", "totals", "grand total", "sum"};
  rows = rows.substr(0, rows.find_last_not_of(std::string("\r\n ") + dialect.separator) + 1);
  const size_t last_break = rows.find_last_of("\r\n");
  if (last_break == std::string_view::npos) return std::nullopt;
  for (const auto& [cell, quoted] : SplitCsvRow(rows.substr(last_break + 1), dialect).cells) {
    std::string label = LowerCase(TrimBlanks(cell));
    if (label.empty()) continue;
    if (label.ends_with(':')) label.pop_back();
    return std::ranges::count(kLabels, label) > 0 || label.ends_with(" total") || label.starts_with("total ")
               ? std::optional(cell)
               : std::nullopt;
  }
  return std::nullopt;
}

}  // namespace

Source::Source(Job& job, SourceSpec spec) : job_(job), spec_(std::move(spec)), inputs_(job.ListInputs(spec_.paths)) {
  using enum SourceSpec::Kind;
  for (Input& input : inputs_) input.encoding = spec_.encoding.empty() ? input.encoding : spec_.encoding;
  if (spec_.kind == kLines) {
    shapes_.Member(shapes_.root(), "line").Narrow(Readings::Only(Reading::kText));
    return;
  }
  Window window(job.cluster(), job.main_worker());
  bool judged = false;
  for (Input& input : inputs_) {
    if (input.size == 0 && &input != &inputs_.back()) continue;
    const bool whole = Peek(job.cluster(), input, kPeekedJsonBytes, window);
    ChooseKind(input, window.From(0));
    if (is_json() && !std::exchange(judged, true))
      json_table_ = JudgeJsonTable(job.cluster(), inputs_, {.records = RecordsPath()});
    sampled_whole_ = inputs_.size() == 1 && window.end() <= kSampledBytes;
    if (is_csv() ? SampleCsv(window, whole) : is_json() ? SampleJson(window, whole) : SampleEdges(window, whole)) break;
  }
}

void Source::ChooseKind(const Input& input, std::string_view head) {
  std::string name = LowerCase(input.path);
  if (name.ends_with(".gz") || name.ends_with(".zst")) name.erase(name.rfind('.'));
  if (name.ends_with(".parquet") ||
      (head.starts_with("PAR1") && head.substr(0, kKiB).find('\0') != std::string_view::npos)) {
    throw Refusal{DisplayName(input.path) + " is a Parquet file, which is not supported; export it as CSV or JSON"};
  }
  if (head.starts_with("PK\3\4"))
    throw Refusal{DisplayName(input.path) + " is a zip archive or a spreadsheet; unpack it, or save it as CSV"};
  if (spec_.kind != SourceSpec::Kind::kAnything) return;
  head.remove_prefix(std::min(head.find_first_not_of(" \t\r\n\xEF\xBB\xBF"), head.size()));
  const bool json = name.ends_with("json") || name.ends_with(".jsonl") ||
                    (!name.ends_with(".csv") && !name.ends_with(".tsv") &&
                     (head.empty() || IsOpeningBracket(head.front()) || BeginsWithAssignment(head)));
  spec_.kind = json ? SourceSpec::Kind::kJson : SourceSpec::Kind::kCsv;
}

bool Source::SampleJson(Window& window, bool whole) {
  std::vector<std::string> records;
  const JsonOptions options{.fields = {{{JsonPath()}, muster::Type::kJson}},
                            .records = RecordsPath(),
                            .table = json_table_,
                            .on_error = OnError::kSkip};
  ReadSample(JsonFormat(options), window, whole, [&](const Batch& batch) {
    sampled_whole_ &= batch.skipped == 0;
    for (size_t row = 0; row < batch.rows(); ++row) {
      if (!batch.columns[0].IsNull(row)) records.emplace_back(batch.columns[0].GetText(row));
    }
  });
  shapes_.Learn(records);
  return !records.empty() || !whole;
}

bool Source::SampleCsv(Window& window, bool whole) {
  heading_ = ReadCsvHeading(window, spec_.hints);
  if (heading_.names.empty()) return false;
  // At once, since they may explain why the script is refused.
  for (const Remark& remark : std::exchange(heading_.remarks, {})) Tell(job_, remark);
  if (const auto label = whole ? LabelOfTotalRow(window.From(heading_.first_record), heading_.dialect) : std::nullopt) {
    job_.Warn(
        fmt::format("{}: the last row begins with {}, and is read as data; if it is a sum of the others, leave it "
                    "out with WHERE",
                    window.name(), Excerpt(*label)));
  }
  for (size_t column = 0; column < heading_.names.size(); ++column) {
    Shape& shape = shapes_.Member(shapes_.root(), heading_.names[column]);
    shape.readings = spec_.all_text ? Readings::Only(Reading::kText) : heading_.SpellingsOf(column, spec_.hints);
    shape.readings.Remove(Reading::kAbsent);
  }
  // Otherwise the scan says whether a column with nothing but "" here is text, or has numbers further down.
  const bool empty_text_counts =
      !heading_.quotes_all && (has_pipe() || (inputs_.size() == 1 && whole && window.end() <= kCsvHeadingBytes));
  size_t rows = 0;
  ForEachTopRow(window, heading_, spec_.hints, [&](const CsvRow& row) {
    for (size_t column = 0; column < heading_.names.size(); ++column) {
      Shape& shape = shapes_[column + 1];
      const auto& [cell, quoted] = row.cells[column];
      const bool settled = spec_.all_text || (shape.reading() == Reading::kText && !shape.readings.ambiguous() &&
                                              !shape.readings.blank() && rows >= kRowsSearchedForNumbers);
      const bool blank = TrimBlanks(cell).empty();
      if (blank && quoted && empty_text_counts) shape.Narrow(Readings::OfEmptyText());
      if (settled || blank || cell == spec_.hints.null_text) continue;
      if (shape.Narrow(Readings::OfText(cell))) {
        shape.blame =
            fmt::format("{} in the row at byte {} of {}", Excerpt(cell), row.text.data() - window.At(0), window.name());
      }
    }
    // Only a column that is still open to doubt is worth the whole sample.
    return ++rows < kSampledCsvRows ||
           std::ranges::any_of(
               shapes_.root().members,
               [](const Shape* shape) { return shape->readings.ambiguous() || shape->readings.blank(); });
  });
  return true;
}

bool Source::SampleEdges(Window& window, bool whole) {
  // An id is a whole number or else text, and both columns have one type.
  Readings ids = Readings::Only(Reading::kText);
  ids.Add(Reading::kInt);
  ids.Add(Reading::kHuge);
  ReadSample(EdgeFormat(OptionsOfEdges(OnError::kSkip)), window, whole, [&](const Batch& batch) {
    for (const Column& column : batch.columns) {
      uint64_t cell = 0;
      for (size_t row = 0; row < batch.rows() && ids.Has(Reading::kHuge); ++row) {
        if (!ReadShortInt(column.GetText(row), cell)) ids.Narrow(Readings::OfText(column.GetText(row)));
      }
    }
  });
  for (const char* name : {"source", "target"}) shapes_.Member(shapes_.root(), name).Narrow(ids);
  return true;
}

}  // namespace muster::sql
