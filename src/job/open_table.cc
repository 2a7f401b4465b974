#include "job/open_table.h"

#include <filesystem>

#include <fmt/core.h>

#include "base/units.h"
#include "formats/registry/formats.h"
#include "job/summary.h"
#include "storage/input/peek.h"

namespace muster {
namespace {

bool DeclaresTypes(const TableFormat* format) {
  return format != nullptr && format->make_source()->traits().typing == TableSource::Typing::kDeclared;
}

// Spark and its kin keep their own affairs beside a table's files: _SUCCESS, _metadata, _temporary/, _delta_log/.
// Only the part of a path that the user did not spell out counts.
bool IsBookkeeping(const Input& input, const std::vector<std::string>& patterns) {
  size_t spelt = 0;
  for (const std::string& pattern : patterns)
    spelt = std::max<size_t>(spelt, std::ranges::mismatch(input.path, pattern).in1 - input.path.begin());
  for (size_t at = input.path.find('_', spelt); at != std::string::npos; at = input.path.find('_', at + 1)) {
    const std::string name = input.path.substr(at, input.path.find('/', at) - at);
    if (at > 0 && input.path[at - 1] != '/') continue;
    if (name.find('=') == std::string::npos && !DeclaresTypes(FormatOfPath(name))) return true;
  }
  return false;
}

// Collective.
const TableFormat* Recognise(Cluster& cluster, std::vector<Input>& inputs, const TableSpec& spec, size_t head_bytes) {
  const auto is_data = [&](const Input& input) { return input.size > 0 && !IsBookkeeping(input, spec.paths); };
  auto first = std::ranges::find_if(inputs, is_data);
  for (const Input& input : inputs) {
    const TableFormat* const named = is_data(input) ? FormatOfPath(input.path) : nullptr;
    if (named == nullptr || !DeclaresTypes(named)) continue;
    const auto other = std::ranges::find_if(inputs, [&](const Input& one) {
      return is_data(one) && FormatOfPath(one.path) != named && std::filesystem::path(one.path).has_extension();
    });
    if (other == inputs.end()) return named;
    throw Error(fmt::format("{} is {}, but {} is not; choose the files with a glob, such as '*{}'", input.path,
                            named->title, other->path, named->extensions.front()));
  }
  const TableFormat* named = first == inputs.end() ? nullptr : FormatOfPath(first->path);
  if (named != nullptr || first == inputs.end()) {
    first = std::ranges::find_if(inputs.begin(), inputs.end() - 1, [](const Input& input) { return input.size > 0; });
    named = FormatOfPath(first->path);
  }
  if (named != nullptr || (first->size == kEndOfInput && head_bytes < kKiB)) return named;
  Window window(cluster, cluster.worker(0));
  Peek(cluster, *first, head_bytes, window);
  return FormatThatBegins(window.From(0));
}

}  // namespace

OpenedTable OpenTable(Job& job, const TableSpec& spec, std::string_view more_options) {
  TableSource::Context context{.cluster = job.cluster(),
                               .on_error = job.options().on_error,
                               .records = job.options().records,
                               .tell = [&job](const Remark& remark) { Tell(job, remark); }};
  std::string encoding;
  const auto make = [&](const TableFormat* format) {
    OpenedTable table{format, format->make_source()};
    for (const TableOption& option : spec.options) {
      if (option.name == "encoding" && option.is_text() &&
          format->source_options.find("encoding") != std::string_view::npos) {
        encoding = option.text;
      } else if (option.name == "union_by_name") {
        context.union_by_name = option.truth();
      } else if (option.name == "ignore_errors") {
        if (option.truth()) context.on_error = OnError::kSkip;
      } else if (!table.source->SetOption(option)) {
        throw OptionError(
            fmt::format("the option {} is not supported in this form; the options here are {}{}{}union_by_name and "
                        "ignore_errors",
                        option.name, format->source_options, format->source_options.empty() ? "" : ", ", more_options),
            option.name_at);
      }
    }
    return table;
  };
  // A bad option is known before the inputs are looked for.
  OpenedTable table = spec.format.empty() ? OpenedTable() : make(FormatNamed(spec.format));
  context.inputs = job.ListInputs(spec.paths);
  for (Input& input : context.inputs) input.encoding = encoding.empty() ? input.encoding : encoding;
  if (spec.format.empty()) {
    const TableFormat* const found = Recognise(job.cluster(), context.inputs, spec, TextSource::kPeekedBytes);
    table = make(found != nullptr ? found : FormatNamed("csv"));
  } else if (const TableFormat* found =
                 spec.may_be_declared ? Recognise(job.cluster(), context.inputs, spec, 64) : nullptr;
             DeclaresTypes(found)) {
    table = make(found);
  }
  const auto is_bookkeeping = [&](const Input& input) { return IsBookkeeping(input, spec.paths); };
  if (DeclaresTypes(table.format) && !std::ranges::all_of(context.inputs, is_bookkeeping))
    std::erase_if(context.inputs, is_bookkeeping);
  context.by_place = spec.by_place;
  table.source->Open(std::move(context));
  return table;
}

}  // namespace muster
