#include "formats/lines/line_source.h"

#include "formats/forwarding_reader.h"
#include "formats/line_reader.h"

namespace muster {
namespace {

class LineSource final : public TextSource {
 public:
  Traits traits() const override { return {Typing::kCells}; }

  bool Describe(Shapes& shapes) override {
    shapes.Member(shapes.root(), "line").Narrow(Readings::Only(Reading::kText));
    return false;
  }

 private:
  Format FormatFor(const ScanRequest& request) override {
    if (request.shapes == nullptr || request.fields.empty()) return LinesFormat();
    return GuessedFormat(LinesFormat(on_error()), std::vector<GuessedField>(request.fields.size()));
  }
};

}  // namespace

std::unique_ptr<TableSource> MakeLineSource() { return std::make_unique<LineSource>(); }

}  // namespace muster
