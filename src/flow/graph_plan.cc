#include "flow/graph_plan.h"

#include <filesystem>

#include <fmt/core.h>

#include "base/units.h"
#include "cluster/collectives.h"
#include "exec/saved_output.h"
#include "flow/adapters.h"
#include "flow/kept.h"
#include "job/open_table.h"
#include "job/ordered_output.h"
#include "ops/aggregate.h"
#include "ops/top_k.h"
#include "storage/input/input_file.h"

namespace muster::flow {
namespace {

// What is collected exists several times over: packed, in transit, and decoded.
constexpr uint64_t kBudgetsPerCollection = 8;

KeyNames NamesOf(std::string operation, detail::NameOfKey name) {
  return {std::move(operation), [name](std::string_view key) { return ExcerptOfJson(name(key)); }};
}

TableSpec SpecOf(const detail::Source& source) {
  constexpr std::array kFormats = {"lines", "edges", "json", "csv", "parquet"};
  TableSpec spec{
      kFormats[static_cast<size_t>(source.format)], source.inputs, {}, source.format == detail::Source::Format::kEdges};
  TableOptions& options = spec.options;
  if (source.header) options.push_back(TableOption::Truth("header", *source.header));
  if (source.keep_empty_rows) options.push_back(TableOption::Truth("keep_empty_rows", true));
  if (source.null_padding) options.push_back(TableOption::Truth("null_padding", true));
  if (source.skip) options.push_back({"skip", std::to_string(*source.skip)});
  if (source.plain_quotes) options.push_back({"quote", ""});
  if (source.comment_marks) options.push_back({"comment", *source.comment_marks});
  for (const auto& [name, character] : {std::pair("delim", source.separator),
                                        {"escape", source.escape},
                                        {"comment", source.comment},
                                        {"decimal_separator", source.decimal_separator}}) {
    if (character) options.push_back(TableOption::Character(name, *character));
  }
  return spec;
}

ScanRequest RequestOf(const detail::Source& source) {
  if (source.format == detail::Source::Format::kEdges) return ScanRequest::OfEdges(std::nullopt);
  constexpr std::array kTypes = {Type::kUnsigned, Type::kInt, Type::kDouble, Type::kText};
  ScanRequest request;
  for (const auto& [name, type] : source.fields) {
    request.fields.push_back(
        {.path = source.format == detail::Source::Format::kCsv ? JsonPath{name} : ParseJsonPath(name),
         .type = kTypes[static_cast<size_t>(type)]});
  }
  return request;
}

}  // namespace

void GraphPlan::Run() {
  graph_.Run();
  for (const auto& write : late_writes_) write();
  job_.PublishOutputs();
  for (const auto& step : after_run_) step();
}

void GraphPlan::on_cut(Finish flush) {
  graph_.FlushAtCuts([flush = std::move(flush)](Worker& worker) { flush(LaneOf(worker)); });
}

void GraphPlan::scan(const detail::Source& source, RecordSink::Function take, Finish finish) {
  if (source.inputs.empty()) throw UsageError("no input is given");
  const JobOptions& options = job_.options();
  TableSource& table = *sources_.emplace_back(OpenTable(job_, SpecOf(source)).source);
  const std::vector<Input>& inputs = table.inputs();
  for (const Input& input : inputs) {
    if (input.size == kEndOfInput && !pipes_read_.insert(input.path).second) {
      throw Error(fmt::format("{} can be read only once; keep() the dataset that more than one action needs",
                              DisplayName(input.path)));
    }
  }
  const Readers readers = table.Read(RequestOf(source));
  auto& sink = graph_.Add<RecordSink>(table, std::move(take), std::move(finish));
  graph_.Add<Scan>(job_.cluster(), inputs, readers, options.split_bytes, std::vector<BatchSink*>{&sink});
}

void GraphPlan::generate(uint64_t count, std::function<void(Lane, uint64_t)> take, Finish finish) {
  if (Broadcast(job_.network(), job_.main_worker(), BytesOf(count)) != BytesOf(count)) {
    throw Error(fmt::format("rank {} gives generate another count than rank 0", job_.cluster().rank()));
  }
  job_.RequireUnchanged("the count of generate", BytesOf(count));
  const uint64_t workers = job_.cluster().workers();
  // Workers take turns in short runs, so that a costly range of indexes is shared.
  const uint64_t run = std::clamp<uint64_t>(count / workers / 64, 1, 4096);
  graph_.Add<Produce>([=, take = std::move(take), finish = std::move(finish)](Worker& worker) {
    for (uint64_t first = worker.id() * run; first < count; first += workers * run) {
      const uint64_t end = std::min(count, first + run);
      for (uint64_t index = first; index < end; ++index) take(LaneOf(worker), index);
      worker.counters().records += end - first;
      worker.Poll();
    }
    finish(LaneOf(worker));
  });
}

void GraphPlan::replay(detail::Kept& kept, detail::Inlet out) {
  if (!graph_.is_finished() && !kept.leases.empty() && kept.leases[0]->missing)
    job_.checkpoint()->Refuse("the program uses a dataset that it had finished with");
  graph_.Add<Produce>([&kept, out = std::move(out)](Worker& worker) {
    kept.rows(worker).ForEachBlock(worker, [&](std::string_view block) { out.take(LaneOf(worker), block); });
    out.finish(LaneOf(worker));
  });
}

detail::Inlet GraphPlan::aggregate(detail::Reducer reducer, detail::Inlet out) {
  const auto& combiner = graph_.Add<ReducerCombiner>(std::move(reducer));
  auto& sink = graph_.Add<InletSink>(std::move(out));
  return InletTo(graph_.SaveInput(graph_.Add<Aggregate>(job_.runtime(), combiner, graph_.NextResultRank(), sink)));
}

detail::Inlet GraphPlan::group(GroupConsumer::Function take, Finish finish, detail::NameOfKey name) {
  auto& consumer = graph_.Add<GroupConsumer>(std::move(take), std::move(finish));
  return InletTo(
      graph_.SaveInput(graph_.Add<Group>(job_.runtime(), consumer, Group::Order::kAny, NamesOf("group_by_key", name))));
}

std::pair<detail::Inlet, detail::Inlet> GraphPlan::join(detail::JoinKind kind, JoinConsumer::Function take,
                                                        Finish finish, detail::NameOfKey name) {
  constexpr std::array kKinds = {JoinKind::kInner, JoinKind::kLeft, JoinKind::kSemi};
  auto& consumer = graph_.Add<JoinConsumer>(std::move(take), std::move(finish));
  auto& stage = graph_.Add<Join>(job_.runtime(), kKinds[static_cast<size_t>(kind)], consumer, NamesOf("a join", name));
  return {InletTo(graph_.SaveInput(stage.left())), InletTo(graph_.SaveInput(stage.right()))};
}

detail::Inlet GraphPlan::keep(std::shared_ptr<detail::Kept>& kept) {
  kept = std::make_shared<detail::Kept>(job_.runtime());
  after_run_.emplace_back([kept] { kept->ShortenPositions(); });
  return InletTo(graph_.SaveResult(*kept, kept->leases));
}

detail::Inlet GraphPlan::write(const std::string& path) {
  if (!written_.insert(std::filesystem::weakly_canonical(std::filesystem::absolute(path))).second) {
    throw Error(fmt::format("two actions that run together both write {}", Excerpt(path)));
  }
  const OrderedOutput output(job_, path, ".txt");
  const auto write_line = [file = output.file()](Worker& worker, Row row) { file->Write(worker, row.value()); };
  if (job_.checkpoint() == nullptr)
    return InletTo(output.AddTo(graph_, OrderedOutput::Rows::kUnsorted, false, write_line));

  // Every run writes every output, so that is left to a step of its own.
  auto& lines = graph_.Add<UnsortedRows>(job_.runtime());
  auto& leases = graph_.Add<Leases>();
  late_writes_.emplace_back([this, &lines, &leases, output, write_line] {
    SavedOutput saved(job_.runtime(), job_.checkpoint(), !output.in_parts());
    saved.Replay(job_.main_worker(), output.file(), [&](std::string_view /*kind*/, std::string_view bytes) {
      output.file()->Write(job_.main_worker(), bytes);
    });
    const auto write_and_save = [&](Worker& worker, Row row) {
      if (saved.CanCutBefore(row.key())) saved.Offer(worker, {std::string(row.key())});
      write_line(worker, row);
      saved.Add(worker, "", row.value());
    };
    if (!saved.is_whole()) {
      Graph graph(job_.runtime());
      output.AddSort(graph, lines, output.AddGather(graph, write_and_save), &saved);
      graph.Run();
    }
    saved.End(std::move(leases));
  });
  return InletTo(graph_.SaveResult(lines, leases));
}

detail::Inlet GraphPlan::gather(uint64_t limit, size_t element_bytes, bool everywhere,
                                std::function<void(uint64_t, std::string_view)> done) {
  struct Gathered {
    Buffer values;
    uint64_t count = 0;
  };
  auto& gathered = graph_.Add<Gathered>();
  after_run_.emplace_back([this, &gathered, everywhere, done = std::move(done)] {
    gathered.values.Put(gathered.count);
    if (everywhere && job_.cluster().ranks() > 1) {
      gathered.values = Buffer(Broadcast(job_.network(), job_.main_worker(), gathered.values.view()));
    }
    const auto count = gathered.values.Pop<uint64_t>();
    done(count, gathered.values.view());
    gathered.values = {};
  });

  graph_.SaveState({[&gathered] { return std::string(BytesOf(gathered.count)).append(gathered.values.view()); },
                    [&gathered](std::string_view saved) {
                      gathered.count += Load<uint64_t>(saved.data());
                      gathered.values.Append(saved.substr(sizeof gathered.count));
                    }});

  const uint64_t most_bytes = job_.cluster().budget().limit() / kBudgetsPerCollection;
  const auto take = [&gathered, element_bytes, most_bytes](Worker&, uint64_t, Row row) {
    gathered.values.Append(row.value());
    if (gathered.values.size() + ++gathered.count * element_bytes <= most_bytes) return;
    throw Error(
        fmt::format("a result that is collected needs over {}, an eighth of the budget; raise --memory, or write() it",
                    FormatSize(most_bytes)));
  };
  return InletTo(graph_.SaveInput(graph_.Add<TopK>(job_.runtime(), TopK::Limit{.k = limit}, take)));
}

}  // namespace muster::flow
