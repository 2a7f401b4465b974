#include "sql/sources/catalog.h"

#include <chrono>

#include "cluster/collectives.h"
#include "exec/checkpoint.h"
#include "job/summary.h"
#include "sql/parse/refusal.h"
#include "storage/input/input_file.h"

namespace muster::sql {

Catalog::Catalog(Job& job, std::span<const arrow::GivenTable> given)
    : job_(job),
      given_(given),
      now_(std::chrono::floor<std::chrono::microseconds>(std::chrono::system_clock::now()).time_since_epoch().count()) {
  const auto first = job.checkpoint() != nullptr ? job.checkpoint()->Recall("the time", BytesOf(now_)) : std::nullopt;
  now_ = Load<Int>(Broadcast(job.network(), job.main_worker(), first ? *first : BytesOf(now_)).data());
}

Source& Catalog::Open(const SourceSpec& spec) {
  for (Source& source : sources_) {
    SourceSpec as_opened = source.spec();
    // A bare path is JSON or CSV, or declares its types; so it is what any of those has opened.
    const bool is_bare = spec.table.format.empty() && !source.format().extensions.empty();
    as_opened.table.format = is_bare ? "" : source.format().name;
    if (as_opened == spec && !source.retired()) return source;
  }
  for (const Source& source : sources_) {
    if (!source.has_pipe() || source.spec().path() != spec.path()) continue;
    throw Refusal{DisplayName(spec.path()) + " can be read only once: in one way, and by statements that run together"};
  }
  return sources_.emplace_back(job_, spec, OpenTable(job_, spec.table, kOptionsOfAnyTable));
}

Source& Catalog::OpenGiven(const std::string& name) {
  const SourceSpec spec{.table = {std::string(arrow::PieceFormat().name), {name}}, .hive_partitioning = false};
  for (Source& source : sources_) {
    if (source.spec() == spec && !source.retired()) return source;
  }
  if (job_.checkpoint() != nullptr)
    throw Refusal{"--checkpoint needs inputs that can be read again, which this table cannot; save it to a file"};
  const arrow::GivenTable& given = *std::ranges::find(given_, name, &arrow::GivenTable::name);
  const arrow::HeldTable& held = held_.try_emplace(name, job_.cluster(), job_.options().spill, given).first->second;
  return sources_.emplace_back(
      job_, spec,
      OpenedTable{&arrow::PieceFormat(), held.MakeSource([this](const Remark& remark) { Tell(job_, remark); })});
}

}  // namespace muster::sql
