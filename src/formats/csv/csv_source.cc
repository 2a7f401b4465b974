#include "formats/csv/csv_source.h"

#include <fmt/ranges.h>

#include "formats/csv/csv_reader.h"
#include "storage/input/peek.h"

namespace muster {
namespace {

constexpr size_t kSampledCsvRows = 2000;
constexpr size_t kRowsSearchedForNumbers = 50;  // In a column that is already text.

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

// For a column whose type is given: how its numbers are spelt is judged from the first rows.
Reading SpellingOf(const Window& window, const CsvHeading& heading, const CsvHints& hints, size_t column, Type type) {
  using enum Reading;
  if (type == Type::kText) return kText;
  Readings spellings = heading.SpellingsOf(column, hints);
  std::string witness;
  ForEachTopRow(window, heading, hints, [&](const CsvRow& row) {
    const Readings fitting = Readings::OfText(row.cells[column].text);
    if (!fitting.Has(kCommaDouble) && !fitting.Has(kGroupedDouble)) return true;
    if (!fitting.Has(kDouble)) witness = row.cells[column].text;
    spellings.Narrow(fitting);
    return spellings.Has(kCommaDouble) && spellings.Has(kGroupedDouble);
  });
  if (spellings.Has(kDouble)) return type == Type::kDouble ? kDouble : kInt;
  if (spellings.ambiguous()) {
    window.Fail(heading.first_record,
                fmt::format("the column {} holds {}, which can be read in two ways; give the option decimal_separator",
                            Excerpt(heading.names[column]), Excerpt(witness)));
  }
  if (type == Type::kInt) return spellings.Has(kCommaDouble) ? kInt : kGroupedInt;
  return spellings.Has(kCommaDouble) ? kCommaDouble : kGroupedDouble;
}

class CsvSource final : public TextSource {
 public:
  bool SetOption(const TableOption& option) override {
    if (option.name != "all_varchar") return hints_.Set(option);
    all_text_ = option.truth();
    return true;
  }

  void Open(Context context) override {
    if (hints_.separator == hints_.quote.value_or('"')) throw OptionError("delim and quote must differ", SIZE_MAX);
    if (hints_.escape == hints_.quote.value_or('"')) hints_.escape.reset();  // Doubling always works.
    TableSource::Open(std::move(context));
  }

  Traits traits() const override { return {.typing = Typing::kCells, .keeps_order = !hints_.keep_empty_rows}; }

  bool Describe(Shapes& shapes) override {
    return SampleInputs([&](Window& window, bool whole) {
      const bool is_first = first_.names.empty();
      CsvHeading heading = ReadCsvHeading(window, hints_, is_first ? nullptr : &first_);
      if (heading.names.empty() || (!is_first && first_.has_header && !heading.has_header)) return false;
      // At once, since they may explain why a script is refused.
      if (is_first) TellOfGuesses(window, whole, heading);
      AddColumns(shapes, window, whole, heading);
      if (is_first) first_ = std::move(heading);
      return !context().union_by_name;
    });
  }

 private:
  void TellOfGuesses(const Window& window, bool whole, CsvHeading& heading) const {
    for (const Remark& remark : std::exchange(heading.remarks, {})) context().tell(remark);
    const auto label = whole ? LabelOfTotalRow(window.From(heading.first_record), heading.dialect) : std::nullopt;
    if (!label) return;
    context().tell({.what = fmt::format("the last row begins with {}, and is read as data", Excerpt(*label)),
                    .advice = "if it is a sum of the others, leave it out with WHERE",
                    .input_name = window.name()});
  }

  // Adds the columns that no earlier file has.
  void AddColumns(Shapes& shapes, const Window& window, bool whole, const CsvHeading& heading) {
    std::vector<std::pair<size_t, Shape*>> added;
    for (size_t column = 0; column < heading.names.size(); ++column) {
      const size_t known = shapes.root().members.size();
      Shape& shape = shapes.Member(shapes.root(), heading.names[column]);
      if (shape.id <= known) continue;
      shape.readings = all_text_ ? Readings::Only(Reading::kText) : heading.SpellingsOf(column, hints_);
      shape.readings.Remove(Reading::kAbsent);
      added.emplace_back(column, &shape);
      if (!first_.names.empty()) more_names_.push_back(shape.name);
    }
    // Otherwise the scan says whether a column with nothing but "" here is text, or has numbers further down.
    const bool has_pipe = std::ranges::count(inputs(), kEndOfInput, &Input::size) > 0;
    const bool empty_text_counts =
        !heading.quotes_all && (has_pipe || (inputs().size() == 1 && whole && window.end() <= kCsvHeadingBytes));
    size_t rows = 0;
    ForEachTopRow(window, heading, hints_, [&](const CsvRow& row) {
      for (const auto& [column, shape] : added) {
        const auto& [cell, quoted] = row.cells[column];
        const bool settled = all_text_ || (shape->reading() == Reading::kText && !shape->readings.ambiguous() &&
                                           !shape->readings.blank() && rows >= kRowsSearchedForNumbers);
        const bool blank = TrimBlanks(cell).empty();
        if (blank && quoted && empty_text_counts) shape->Narrow(Readings::OfEmptyText());
        if (settled || blank || hints_.IsNullText(cell) || !shape->Narrow(Readings::OfText(cell))) continue;
        shape->blame =
            fmt::format("{} in the row at byte {} of {}", Excerpt(cell), row.text.data() - window.At(0), window.name());
      }
      // Only a column that is still open to doubt is worth the whole sample.
      const auto is_open = [](const auto& one) {
        return one.second->readings.ambiguous() || one.second->readings.blank();
      };
      return (++rows < kSampledCsvRows && !added.empty()) || std::ranges::any_of(added, is_open);
    });
  }

  Format FormatFor(const ScanRequest& request) override {
    CsvRequest options{.hints = hints_, .first = first_, .every_column = request.every_column, .on_error = on_error()};
    options.by_place = context().by_place && !context().union_by_name;
    if (context().union_by_name) options.more_names = more_names_;
    if (request.shapes == nullptr) {
      FindColumns(request.fields, options);
    } else {
      for (const ScanRequest::Field& field : request.fields)
        options.fields.push_back({field.shape->id - 1, field.reading, true, field.shape->reading()});
    }
    return CsvFormat(std::move(options));
  }

  void FindColumns(const std::vector<ScanRequest::Field>& fields, CsvRequest& options) {
    Window window(context().cluster, context().cluster.worker(0));
    for (size_t i = 0; i < inputs().size() && options.first.names.empty(); ++i) {
      Peek(context().cluster, context().inputs[i], 2 * kCsvHeadingBytes, window);
      options.first = ReadCsvHeading(window, hints_);
    }
    for (size_t i = 0; i < fields.size() && !options.first.names.empty(); ++i) {
      const auto& name = std::get<std::string>(fields[i].path.front());
      const std::optional<size_t> place = options.first.Find(name);
      if (!place) {
        window.Fail(0, fmt::format("there is no column {}, but there are {}", Excerpt(name),
                                   Excerpt(fmt::format("{}", fmt::join(options.first.names, ", ")))));
      }
      options.fields.push_back({*place, SpellingOf(window, options.first, hints_, *place, fields[i].type), false});
    }
  }

  CsvHints hints_;
  bool all_text_ = false;
  CsvHeading first_;
  std::vector<std::string> more_names_;
};

}  // namespace

std::unique_ptr<TableSource> MakeCsvSource() { return std::make_unique<CsvSource>(); }

}  // namespace muster
