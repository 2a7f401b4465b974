#include "sql/sources/table_functions.h"

#include <fmt/core.h>

#include "formats/registry/formats.h"
#include "sql/parse/refusal.h"
#include "sql/parse/syntax.h"

namespace muster::sql {
namespace {

TableOption ValueOf(std::string name, const Term& value) {
  using enum TableOption::Kind;
  // As a parameter's number is.
  if (value.kind == Term::Kind::kCast && value.args[0].kind == Term::Kind::kString)
    return {std::move(name), value.args[0].text, kWord, {}, value.at};
  TableOption option{std::move(name), value.text, value.kind == Term::Kind::kString ? kText : kWord, {}, value.at};
  if (value.kind != Term::Kind::kCall || (value.text != kListFunction && value.text != kStructFunction)) return option;
  option.kind = value.text == kListFunction ? kList : kStruct;
  for (size_t i = 0; i < value.args.size(); ++i) {
    const bool has_key = option.kind == kStruct && i + 1 < value.args.size();
    std::string key = has_key ? value.args[i++].text : option.name;
    option.items.push_back(ValueOf(std::move(key), value.args[i]));
  }
  return option;
}

// Empty if it is to be recognised.
std::string FormatOfFunction(const Term& call) {
  if (call.kind == Term::Kind::kCall && call.text == kReadAnything) return "";
  std::string_view name = call.text == "parquet_scan" ? "read_parquet" : std::string_view(call.text);
  if (name.ends_with("_auto")) name.remove_suffix(5);
  const TableFormat* const format = name.starts_with("read_") ? FormatNamed(name.substr(5)) : nullptr;
  if (call.kind == Term::Kind::kCall && format != nullptr && format->make_source != nullptr)
    return std::string(format->name);
  std::string known;
  for (const TableFormat& other : AllFormats())
    known += other.make_source != nullptr ? fmt::format("read_{}, ", other.name) : "";
  throw Refusal{fmt::format("the table function {} is not supported; there are {}and unnest", call.text, known),
                call.at};
}

}  // namespace

TableOption ReadOption(const Term& option) {
  const bool equation =
      option.kind == Term::Kind::kCall && option.text == "=" && option.args[0].kind == Term::Kind::kName;
  if (option.kind != Term::Kind::kNamed && !equation) throw Refusal{"an option is written as name => value", option.at};
  TableOption read = ValueOf(equation ? LowerCase(option.args[0].text) : option.text, option.args.back());
  read.name_at = equation ? option.args[0].at : option.at;
  return read;
}

SourceSpec ReadSpec(const Term& call, ColumnOptions& column_options) {
  SourceSpec spec{{FormatOfFunction(call)}};
  const auto is_string = [](const Term& term) { return term.kind == Term::Kind::kString; };
  const bool listed =
      !call.args.empty() && call.args[0].kind == Term::Kind::kCall && call.args[0].text == kListFunction;
  const std::span<const Term> paths =
      listed ? call.args[0].args
             : std::span(call.args).first(spec.table.format.empty() || call.args.empty() ? call.args.size() : 1);
  if (paths.empty() || !std::ranges::all_of(paths, is_string))
    throw Refusal{call.text + " needs a path in single quotes first, or a list of them", call.at};
  std::ranges::transform(paths, std::back_inserter(spec.table.paths), &Term::text);

  for (const Term& term : std::span(call.args).subspan(listed ? 1 : paths.size())) {
    TableOption option = ReadOption(term);
    if (option.name == "hive_partitioning") {
      spec.hive_partitioning = option.truth();
    } else if (option.name == "filename") {
      if (option.is_text() || option.truth()) spec.filename = option.is_text() ? option.text : "filename";
    } else if (option.name == "columns") {
      column_options.columns = std::move(option);
    } else if (option.name == "names" || option.name == "column_names") {
      column_options.names = std::move(option);
    } else if (option.name == "types" || option.name == "dtypes" || option.name == "column_types") {
      column_options.types = std::move(option);
    } else {
      spec.table.options.push_back(std::move(option));
    }
  }
  spec.table.by_place = column_options.columns || column_options.names;
  std::ranges::stable_sort(spec.table.options, {}, &TableOption::name);
  return spec;
}

}  // namespace muster::sql
