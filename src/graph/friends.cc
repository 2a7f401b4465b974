#include "graph/friends.h"

#include <fmt/core.h>

#include "base/units.h"
#include "graph/line_table.h"
#include "graph/mutual.h"
#include "graph/one_pair.h"
#include "graph/suggest.h"
#include "job/open_table.h"
#include "job/ordered_output.h"

namespace muster::graph {
namespace {

bool WritesCsv(const Options& options) {
  return options.suggest > 0 || (options.format == OutputFormat::kCsv && !options.count);
}

template <class Id>
class Analysis {
 public:
  Analysis(Job& job, const Options& options, const OrderedOutput& output, EdgeStore& edges, const Census& census)
      : job_(job),
        options_(options),
        output_(output),
        edges_(edges),
        census_(census),
        style_(census, job.gives_tables()   ? LineStyle::Form::kEscaped
                       : WritesCsv(options) ? LineStyle::Form::kCsv
                                            : LineStyle::Form::kText),
        writer_(style_, [this](Worker& worker, std::string_view text) { Write(worker, text); }) {
    if (job.gives_tables()) table_.emplace(job, options, census);
  }

  void Run() {
    if (WritesCsv(options_) && !table_)
      WriteOnFirstRank(options_.suggest > 0 ? "user,candidate,count\n" : "a,b,count,mutual\n");
    if (options_.pair) {
      Graph graph(job_.runtime());
      RunOnePair<Id>(graph, edges_, census_, options_.directed, *options_.pair, style_, AddOutput(graph, false));
    } else {
      Adjacency<Id> adjacency(job_.runtime(), edges_, census_, options_.directed);
      Describe(adjacency);
      RunOnLists(adjacency);
    }
    writer_.EndOpenLine(job_.main_worker());
  }

 private:
  void RunOnLists(Adjacency<Id>& adjacency) {
    using Need = ListJoin<Id>::Need;
    ListJoin<Id> join(job_.runtime(), adjacency,
                      options_.suggest > 0 ? Need::kFolloweesFollowers : Need::kFriendsFollowees);
    if (options_.count) return WriteCounts(adjacency, CountMutual(job_.runtime(), adjacency, join, options_.directed));
    Graph graph(job_.runtime());
    if (options_.suggest > 0) {
      AddSuggestions(graph, join, options_.suggest, style_, AddOutput(graph, false));
    } else {
      AddMutualLines(graph, adjacency, join, style_, AddOutput(graph, LinesComeInOrder(adjacency, join)));
    }
    graph.Run();
  }

  RowSink& AddOutput(Graph& graph, bool in_order) {
    return output_.AddTo(graph, in_order ? OrderedOutput::Rows::kInOrder : OrderedOutput::Rows::kUnsorted, true,
                         [this](Worker& worker, Row row) { writer_.Take(worker, row); });
  }

  void WriteCounts(const Adjacency<Id>& adjacency, uint64_t mutual) {
    const std::string triangles = options_.directed ? "" : std::to_string(mutual / 3);
    if (table_) {
      return WriteOnFirstRank(
          fmt::format("{},{},{},{},{}\n", adjacency.nodes, adjacency.edge_count, adjacency.pairs, mutual, triangles));
    }
    WriteOnFirstRank(fmt::format("nodes {}\nedges {}\npairs {}\nmutual {}\n", adjacency.nodes, adjacency.edge_count,
                                 adjacency.pairs, mutual));
    if (!options_.directed) WriteOnFirstRank("triangles " + triangles + '\n');
  }

  void Write(Worker& worker, std::string_view text) {
    table_ ? table_->Write(worker, text) : output_.file()->Write(worker, text);
  }

  void WriteOnFirstRank(std::string_view text) {
    if (job_.is_first_rank()) Write(job_.main_worker(), text);
  }

  void Describe(const Adjacency<Id>& adjacency) {
    job_.Note(fmt::format("{} with {} ids, {}, {} of friends", FormatCountOf(adjacency.nodes, "user"),
                          TextId<Id> ? "text" : "integer", FormatCountOf(adjacency.edge_count, "edge"),
                          FormatCountOf(adjacency.pairs, "pair")));
    job_.Note(fmt::format("dropped {} and {}", FormatCountOf(census_.rows - adjacency.edge_count, "repeated row"),
                          FormatCountOf(census_.self_loops, "self loop")));
    if (adjacency.edge_count == 0) {
      job_.Warn("the input has no edges");
    } else if (adjacency.pairs == 0 && options_.suggest == 0) {
      job_.Warn(
          "no two users follow each other, so there are no pairs; if a row is a friendship, leave out --directed");
    }
  }

  Job& job_;
  const Options& options_;
  const OrderedOutput& output_;
  EdgeStore& edges_;
  const Census& census_;
  const LineStyle style_;
  std::optional<LineTable> table_;
  LineWriter writer_;
};

}  // namespace

void FindFriends(Job& job, const Options& options) {
  TableSpec spec{.format = "edges", .paths = options.inputs, .may_be_declared = true};
  const EdgeHints& hints = options.hints;
  if (hints.header) spec.options.push_back(TableOption::Truth("header", *hints.header));
  if (hints.separator) spec.options.push_back(TableOption::Character("delim", *hints.separator));
  if (hints.comment_marks) spec.options.push_back({"comment", *hints.comment_marks});
  const std::unique_ptr<TableSource> source = OpenTable(job, spec).source;
  const OrderedOutput output = job.gives_tables()
                                   ? OrderedOutput(options.out.ends_with('/'))
                                   : OrderedOutput(job, options.out, WritesCsv(options) ? ".csv" : ".txt");
  EdgeStore edges(job.runtime());
  {
    ScanRequest request = ScanRequest::OfEdges(hints.columns);
    request.mirrors_edges = options.directed;
    const Readers readers = source->Read(request);
    Graph graph(job.runtime(), job.checkpoint());
    edges.SaveIn(graph);
    graph.Add<Scan>(job.cluster(), source->inputs(), readers, job.options().split_bytes,
                    std::vector<BatchSink*>{&edges});
    graph.Run();
  }
  const Census census = edges.TakeCensus();
  if (!census.stray_id.empty()) {
    job.Warn(fmt::format("most ids are integers, but not {}, so all are read as text; is its row no edge?",
                         Excerpt(census.stray_id)));
  }
  switch (census.id_type) {
    case Census::IdType::kNarrow: return Analysis<uint32_t>(job, options, output, edges, census).Run();
    case Census::IdType::kWide: return Analysis<uint64_t>(job, options, output, edges, census).Run();
    case Census::IdType::kText: return Analysis<std::string_view>(job, options, output, edges, census).Run();
  }
}

}  // namespace muster::graph
