#include "job/open_table.h"

#include <filesystem>

#include <fmt/core.h>

#include "base/units.h"
#include "formats/registry/formats.h"
#include "job/summary.h"
#include "storage/input/peek.h"

namespace muster {
namespace {

// Collective. Spark's _SUCCESS and _metadata say nothing of the files beside them.
const TableFormat* Recognise(Cluster& cluster, std::vector<Input>& inputs, size_t head_bytes) {
  auto first = std::ranges::find_if(inputs, [](const Input& input) {
    return input.size > 0 && !std::filesystem::path(input.path).filename().native().starts_with('_');
  });
  const TableFormat* named = first == inputs.end() ? nullptr : FormatOfPath(first->path);
  if (named != nullptr && named->make_source()->traits().typing == TableSource::Typing::kDeclared) return named;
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
    const TableFormat* const found = Recognise(job.cluster(), context.inputs, TextSource::kPeekedBytes);
    table = make(found != nullptr ? found : FormatNamed("csv"));
  } else if (const TableFormat* found = spec.may_be_declared ? Recognise(job.cluster(), context.inputs, 64) : nullptr;
             found != nullptr && found->make_source()->traits().typing == TableSource::Typing::kDeclared) {
    table = make(found);
  }
  table.source->Open(std::move(context));
  return table;
}

}  // namespace muster
