#include <set>

#include <fmt/core.h>

#include "cluster/collectives.h"
#include "formats/parquet/fault.h"
#include "formats/parquet/parquet.h"
#include "formats/parquet/read/parquet_reader.h"
#include "formats/parquet/read/wanted_column.h"

namespace muster::parquet {
namespace {

class ParquetSource final : public TableSource {
 public:
  Traits traits() const override { return {}; }

  bool Describe(Shapes& shapes) override {
    const Type row = RowType();
    for (const Type::Child& column : row.children()) shapes.Declare(shapes.root(), column.name, column.type);
    return false;
  }

  // Compressed, a table takes about a quarter of its text.
  uint64_t EstimateBytes() const override { return 4 * TableSource::EstimateBytes(); }

  Readers Read(const ScanRequest& request) override {
    if (request.shapes == nullptr && !request.fields.empty() && request.fields[0].place &&
        !request.fields[0].path.empty())
      WarnOfGuessedEnds();
    return ParquetFormat(context(), request);
  }

 private:
  // As a footer with no row groups.
  std::string SchemaOf(const Input& input) const {
    InputFile file(context().cluster.worker(0), input.path, input.size);
    try {
      Buffer bytes;
      ReadFooter(file, context().cluster.budget(), bytes);
      const std::vector<SchemaElement> elements = ParseFooter(bytes.view()).schema;
      const Schema checked(elements);
      Buffer schema;
      AppendFooter(schema, elements, {}, 0, {});
      return std::string(schema.view());
    } catch (const Fault& fault) {
      throw ErrorIn(file.name(), fault.cause);
    }
  }

  // Collective. That of the first file or, by name, of all.
  Type RowType() const {
    Cluster& cluster = context().cluster;
    Buffer mine;
    std::set<std::string> seen;
    for (size_t i = 0; i < (context().union_by_name ? inputs().size() : 1); ++i) {
      const std::vector<int>& ranks = inputs()[i].ranks;
      if ((ranks.empty() ? static_cast<int>(i % cluster.ranks()) : ranks[i % ranks.size()]) != cluster.rank()) continue;
      const auto [schema, is_new] = seen.insert(context().union_by_name ? SchemaOf(inputs()[i]) : FirstSchema());
      if (!is_new) continue;
      mine.Put<uint64_t>(i);
      mine.PutText(*schema);
    }
    std::map<uint64_t, std::string> schemas;
    for (const std::string& theirs : AllGather(cluster.network(), cluster.worker(0), mine.view())) {
      for (ByteReader in(theirs); !in.done();) {
        const auto input = in.Get<uint64_t>();
        schemas[input] = in.GetText();
      }
    }
    Type row;
    for (const auto& [input, schema] : schemas)
      row = United(row, Schema(ParseFooter(schema).schema).root.type, inputs()[input]);
    return row;
  }

  // A file that cannot be read is a fault only if a scan needs it, and a filter on its folder may spare that.
  std::string FirstSchema() const {
    constexpr size_t kMostTried = 16;
    for (size_t i = 0; i + 1 < std::min(inputs().size(), kMostTried) && inputs()[i].ranks.empty(); ++i) {
      try {
        return SchemaOf(inputs()[i]);
      } catch (const Error&) {
        if (inputs()[i].path.find('=') == std::string::npos) throw;
        if (i + 2 == inputs().size()) return SchemaOf(inputs().back());
      }
    }
    return SchemaOf(inputs().front());
  }

  static Type United(Type so_far, Type row, const Input& input) {
    if (const std::optional<Type> common = CommonType(so_far, row)) return *common;
    for (const Type::Child& column : row.children()) {
      const std::optional<size_t> place = FindField(so_far, column.name);
      if (!place || CommonType(so_far.children()[*place].type, column.type)) continue;
      throw ErrorIn(
          input.path,
          fmt::format("its column {} is {}, but {} in an earlier file; read them apart, and cast them for UNION ALL",
                      Excerpt(column.name), NameOf(column.type), NameOf(so_far.children()[*place].type)));
    }
    throw ErrorIn(input.path,
                  "it has columns that differ only in letter case, and not in the same way as the other files");
  }

  void WarnOfGuessedEnds() const {
    const Type row = RowType();
    const bool has_source = FindField(row, "source").has_value();
    const bool has_target = FindField(row, "target").has_value();
    if (row.children().size() < 2 || (has_source && has_target)) return;
    if (has_source && FindField(row, "source") == 1)
      throw ErrorIn(inputs()[0].path, "it has a source but no target; give --columns");
    if (has_target && FindField(row, "target") == 0)
      throw ErrorIn(inputs()[0].path, "it has a target but no source; give --columns");
    if (row.children().size() == 2) return;
    context().tell({.what = "no two columns are named source and target, so their places decide",
                    .advice = "if the ids are not the first two columns, give --columns",
                    .input_name = inputs()[0].path});
  }
};

}  // namespace
}  // namespace muster::parquet

namespace muster {

std::unique_ptr<TableSource> MakeParquetSource() { return std::make_unique<parquet::ParquetSource>(); }

}  // namespace muster
