#include "formats/edges/edge_source.h"

#include "base/units.h"
#include "formats/edges/edge_reader.h"
#include "formats/forwarding_reader.h"
#include "storage/input/peek.h"

namespace muster {
namespace {

class EdgeSource final : public TextSource {
 public:
  bool SetOption(const TableOption& option) override {
    if (option.name == "header") {
      hints_.header = option.truth();
    } else if (option.name == "delim" || option.name == "sep") {
      hints_.separator = option.character();
    } else if (option.name == "comment" && option.is_text()) {
      hints_.comment_marks = option.text;
    } else {
      return false;
    }
    return true;
  }

  Traits traits() const override { return {.typing = Typing::kCells, .has_one_type = true}; }

  bool Describe(Shapes& shapes) override {
    // An id is a whole number or else text.
    Readings ids = Readings::Only(Reading::kText);
    ids.Add(Reading::kInt);
    ids.Add(Reading::kHuge);
    const auto narrow = [&](const Batch& batch) {
      for (const Column& column : batch.columns) {
        uint64_t cell = 0;
        for (size_t row = 0; row < batch.rows() && ids.Has(Reading::kHuge); ++row) {
          if (!ReadShortInt(column.GetText(row), cell)) ids.Narrow(Readings::OfText(column.GetText(row)));
        }
      }
    };
    const bool all = SampleInputs([&](Window& window, bool whole) {
      ReadSample(EdgeFormat({.hints = hints_, .on_error = OnError::kSkip}), window, whole, narrow);
      return true;
    });
    for (const char* name : {"source", "target"}) shapes.Member(shapes.root(), name).Narrow(ids);
    return all;
  }

 private:
  Format FormatFor(const ScanRequest& request) override {
    EdgeOptions options{hints_, request.mirrors_edges, on_error(),
                        request.shapes != nullptr && !request.fields.empty()};
    if (request.shapes == nullptr && request.fields[0].path.empty()) {
      options.hints.columns = {static_cast<uint8_t>(request.fields[0].place.value_or(0)),
                               static_cast<uint8_t>(request.fields[1].place.value_or(1))};
    }
    // The inputs may be pieces of one file, of which only the first has the heading.
    if (inputs().size() > 1) {
      Window window(context().cluster, context().cluster.worker(0));
      Peek(context().cluster, context().inputs.front(), 256 * kKiB, window);
      options.first_piece = ReadEdgeHeading(window, options);
    }
    if (request.shapes == nullptr) return EdgeFormat(std::move(options));
    std::vector<GuessedField> fields;
    fields.reserve(request.fields.size());
    for (const ScanRequest::Field& field : request.fields) fields.push_back({field.shape->id - 1, field.reading});
    return GuessedFormat(EdgeFormat(std::move(options)), std::move(fields));
  }

  EdgeHints hints_;
};

}  // namespace

std::unique_ptr<TableSource> MakeEdgeSource() { return std::make_unique<EdgeSource>(); }

}  // namespace muster
