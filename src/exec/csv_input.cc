#include "exec/csv_input.h"

#include <fmt/ranges.h>

#include "exec/peek.h"

namespace muster {
namespace {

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

}  // namespace

Format CsvFormatOfColumns(Cluster& cluster, std::vector<Input>& inputs, const std::vector<CsvColumn>& columns,
                          const CsvHints& hints, OnError on_error) {
  CsvRequest options{.hints = hints, .on_error = on_error};
  Window window(cluster, cluster.worker(0));
  for (size_t i = 0; i < inputs.size() && options.first.names.empty(); ++i) {
    Peek(cluster, inputs[i], 2 * kCsvHeadingBytes, window);
    options.first = ReadCsvHeading(window, hints);
  }
  for (size_t i = 0; i < columns.size() && !options.first.names.empty(); ++i) {
    const std::optional<size_t> place = options.first.Find(columns[i].name);
    if (!place) {
      window.Fail(0, fmt::format("there is no column {}, but there are {}", Excerpt(columns[i].name),
                                 Excerpt(fmt::format("{}", fmt::join(options.first.names, ", ")))));
    }
    options.fields.push_back({*place, SpellingOf(window, options.first, hints, *place, columns[i].type), false});
  }
  return CsvFormat(std::move(options));
}

}  // namespace muster
