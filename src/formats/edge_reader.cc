#include "formats/edge_reader.h"

#include <algorithm>
#include <cctype>

#include <fmt/core.h>

#include "base/units.h"
#include "formats/edge_dialect.h"
#include "formats/line_reader.h"

namespace muster {
namespace {

constexpr size_t kSampleRows = 200;
constexpr uint64_t kSampleBytes = 64 * kKiB;
constexpr size_t kLongestId = 4 * kKiB;

// How many digits `text` begins with, up to 24. Padding must follow it.
size_t CountDigits(const char* text) {
  constexpr uint64_t kEachByte = 0x0101010101010101;
  for (size_t at = 0; at < 24; at += 8) {
    const uint64_t values = Load<uint64_t>(text + at) ^ (kEachByte * '0');
    const uint64_t others = (values | (values + kEachByte * 0x76)) & (kEachByte * 0x80);
    if (others != 0) return at + __builtin_ctzll(others) / 8;
  }
  return 24;
}

class EdgeReader final : public LineReader {
 public:
  explicit EdgeReader(EdgeOptions options) : LineReader(2), options_(options) {}

 private:
  // What the comments at the top of a file declare.
  struct Banner {
    bool size_line = false;
    bool symmetric = false;
  };

  static void ReadBanner(const Window& window, const Line& line, Banner& banner) {
    std::string text(line.text.substr(0, 200));
    for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    if (text.starts_with("%%matrixmarket")) {
      if (text.find("coordinate") == std::string::npos) {
        window.Fail(line.offset, "only Matrix Market files in coordinate form are edge lists");
      }
      banner = {.size_line = true, .symmetric = text.find("general") == std::string::npos};
    } else if (text.starts_with("% sym ")) {
      banner.symmetric = true;
    }
  }

  uint64_t FindFirstLine(Window& window, uint64_t offset, Buffer& dialect) override {
    Banner banner;
    for (std::optional<Line> line; (line = LineAt(window, offset, offset)); offset = line->next) {
      if (IsCommentRow(line->text)) {
        ReadBanner(window, *line, banner);
      } else if (!IsEmptyRow(line->text) && !std::exchange(banner.size_line, false)) {
        break;
      }
    }

    const uint64_t first_row = offset;
    std::vector<std::string> rows;
    std::vector<uint64_t> starts = {first_row};  // Of the data, if that many rows are passed.
    for (std::optional<Line> line;
         rows.size() < kSampleRows && offset - first_row < kSampleBytes && (line = LineAt(window, offset, first_row));
         offset = line->next) {
      if (line->text.find('\0') != std::string_view::npos) window.Fail(line->offset, "this is not a text file");
      if (IsCommentRow(line->text) || IsEmptyRow(line->text)) continue;
      rows.emplace_back(line->text.substr(0, kSampleBytes));
      starts.push_back(line->next);
    }
    EdgeHeading heading = DetectEdgeHeading(rows, options_.header);
    if (heading.ambiguous) {
      window.Fail(first_row, fmt::format("{} rows of text come before the numbers; give --header if they are a title "
                                         "and a header, or --no-header if they are edges",
                                         heading.rows));
    }
    heading.dialect.symmetric = banner.symmetric;
    dialect.Put(heading.dialect);
    return starts[heading.rows];
  }

  void SetDialect(std::string_view dialect) override {
    dialect_ = ByteReader(dialect).Get<EdgeDialect>();
    first_two_columns_ = dialect_.columns == EdgeDialect().columns;
  }

  void Parse(const Window& window, const Line& line, Batch& batch) override {
    // Most rows are two numbers with one separator between them.
    const std::string_view row = line.text;
    if (const size_t first = CountDigits(row.data()); first > 0 && first + 1 < row.size() && first_two_columns_) {
      const bool separated = row[first] == dialect_.separator || (row[first] == '\t' && dialect_.separator == ' ');
      if (separated && first + 1 + CountDigits(row.data() + first + 1) == row.size()) {
        return Add(row.substr(0, first), row.substr(first + 1), line.offset, batch);
      }
    }
    if (!IsEmptyRow(row) && !IsCommentAmongRows(row)) ParseFields(window, line, batch);
  }

  // In a CSV, "#tag,user" is an edge.
  bool IsCommentAmongRows(std::string_view row) const {
    if (!IsCommentRow(row)) return false;
    if (dialect_.separator == EdgeDialect::kBlanks) return true;
    const size_t separator = row.find(dialect_.separator);
    return separator == std::string_view::npos || separator < 2 || row.find(' ') < separator;
  }

  void ParseFields(const Window& window, const Line& line, Batch& batch) {
    FieldSplitter splitter(line.text, dialect_.separator);
    std::array<std::string_view, 2> ids;
    size_t fields = 0;
    const size_t needed = std::max(dialect_.columns[0], dialect_.columns[1]) + 1;
    // A later field that opens a quote may hide a line break, and so must be looked at too.
    for (; fields < needed || splitter.rest().find('"') != std::string_view::npos; ++fields) {
      const size_t role =
          std::find(dialect_.columns.begin(), dialect_.columns.end(), fields) - dialect_.columns.begin();
      const std::optional<std::string_view> field = splitter.Next(unquoted_[role]);
      if (!field) break;
      if (role < ids.size()) ids[role] = *field;
    }
    if (splitter.badly_quoted() && (dialect_.separator != EdgeDialect::kBlanks || fields <= needed)) {
      window.Fail(line.offset, fmt::format("{} has a quoted field that does not end where it should; a field may not "
                                           "hold a line break",
                                           Excerpt(line.text)));
    }

    std::string fault;
    if (fields < needed) {
      fault = fmt::format("has {}, but an edge needs {}", FormatCountOf(fields, "field"), needed);
    } else if (ids[0].empty() || ids[1].empty()) {
      fault = "has an empty id";
    } else if (std::max(ids[0].size(), ids[1].size()) > kLongestId) {
      fault = "has an id of over 4,096 bytes, the limit";
    } else if (line.text.find('\0') != std::string_view::npos) {
      fault = "has a NUL byte";
    } else {
      return Add(ids[0], ids[1], line.offset, batch);
    }
    if (options_.on_error == OnError::kFail) {
      window.Fail(line.offset,
                  fmt::format("the row {} {}; --on-error skip leaves such rows out", Excerpt(line.text), fault));
    }
    ++batch.skipped;
  }

  void Add(std::string_view source, std::string_view target, uint64_t offset, Batch& batch) const {
    batch.columns[0].AddText(source);
    batch.columns[1].AddText(target);
    batch.offsets.Push(offset);
    if (dialect_.symmetric && options_.mirror_symmetric && source != target) {
      batch.columns[0].AddText(target);
      batch.columns[1].AddText(source);
      batch.offsets.Push(offset + 1);  // Every row needs a position of its own.
    }
  }

  const EdgeOptions options_;
  EdgeDialect dialect_;
  bool first_two_columns_ = true;
  std::array<std::string, 3> unquoted_;  // For the source, the target, and any other field.
};

}  // namespace

Format EdgeFormat(EdgeOptions options) {
  return [options] { return std::make_unique<EdgeReader>(options); };
}

}  // namespace muster
