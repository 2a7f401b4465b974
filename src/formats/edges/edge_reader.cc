#include "formats/edges/edge_reader.h"

#include <algorithm>
#include <cctype>

#include <fmt/core.h>

#include "base/units.h"
#include "formats/line_reader.h"
#include "storage/input/transcode.h"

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
  explicit EdgeReader(EdgeOptions options)
      : LineReader(2), options_(std::move(options)), marks_(options_.hints.comment_marks.value_or("#%")) {}

  OnError on_error() const override { return options_.on_error; }

  // Returns it with the offset of the first row of data.
  std::pair<EdgeHeading, uint64_t> ReadHeading(Window& window, uint64_t offset, std::vector<Remark>& remarks) const {
    Banner banner;
    offset = PassComments(window, offset, banner);
    std::vector<std::string> rows;
    std::vector<std::string> uncommented;
    std::vector<uint64_t> ends;
    const uint64_t top = offset;
    for (std::optional<Line> line;
         rows.size() < kSampleRows && offset - top < kSampleBytes && (line = LineAt(window, offset, top));
         offset = line->next) {
      window.RefuseBinary(line->offset, line->text);
      if (IsEmptyRow(line->text)) continue;
      rows.emplace_back(line->text.substr(0, kSampleBytes));
      ends.push_back(line->next);
      if (!IsCommentRow(line->text, marks_)) uncommented.push_back(rows.back());
    }
    const char separator = options_.hints.separator.value_or(ChooseEdgeSeparator(uncommented));
    for (size_t row = rows.size(); row-- > 0;) {
      if (!IsCommentRow(rows[row], marks_, separator)) continue;
      rows.erase(rows.begin() + static_cast<ptrdiff_t>(row));
      ends.erase(ends.begin() + static_cast<ptrdiff_t>(row));
    }

    EdgeHints hints = options_.hints;
    const std::optional<EdgeHeading>& first = options_.first_piece;
    if (first && hints.header == true && std::count(rows.begin(), rows.end(), first->header) == 0) hints.header.reset();
    EdgeHeading heading = DetectEdgeHeading(rows, separator, hints);
    if (heading.ambiguous) {
      window.Fail(top, fmt::format("the first {} rows may be a title and a header; give --header if they are, or "
                                   "--no-header if they are edges",
                                   heading.rows));
    }
    heading.dialect.symmetric = banner.symmetric;
    if (first && !banner.present && heading.rows == 0 && heading.fields == first->fields &&
        separator == first->dialect.separator) {
      heading.dialect = first->dialect;
    } else if (first && !banner.present && first->fields == 0) {
      heading.dialect.symmetric = first->dialect.symmetric;  // The first piece holds the banner alone.
    }
    // Comments are usual at the top, and above numbers they are nothing else.
    if (!heading.dialect.numbered && heading.rows == 0 && !banner.present && separator == EdgeDialect::kBlanks) {
      remarks = std::move(banner.could_be_edges);
    }
    return {heading, heading.rows == 0 ? top : ends[heading.rows - 1]};
  }

 private:
  // What the comments at the top of a file declare.
  struct Banner {
    bool present = false;
    bool size_line = false;
    bool symmetric = false;
    std::vector<Remark> could_be_edges;
  };

  void RemarkOnComment(const Line& line, char separator, std::vector<Remark>& remarks) const {
    if (options_.hints.comment_marks || !CouldBeEdge(line.text, separator)) return;
    AddRemark(remarks,
              {.what = fmt::format("the row {} could be an edge, but was taken for a comment", Excerpt(line.text)),
               .advice = "give --comment '' (in SQL, comment => '') if it is an edge, or '#%' if not",
               .unit = "row",
               .offset = line.offset});
  }

  static void ReadBanner(const Window& window, const Line& line, Banner& banner) {
    std::string text(line.text.substr(0, 200));
    for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    if (text.starts_with("%%matrixmarket")) {
      if (text.find("coordinate") == std::string::npos) {
        window.Fail(line.offset, "only Matrix Market files in coordinate form are edge lists");
      }
      banner = {.present = true, .size_line = true, .symmetric = text.find("general") == std::string::npos};
    } else if (text.starts_with("% sym ") || text.starts_with("% asym ")) {
      banner = {.present = true, .symmetric = text[2] == 's'};
    } else if (text.starts_with("% bip ")) {
      window.Fail(line.offset,
                  "this graph is bipartite: its two columns number different things, which would be mixed up");
    }
  }

  // Passes the rows at the top that are comments whatever the separator, and Matrix Market's size line.
  uint64_t PassComments(Window& window, uint64_t offset, Banner& banner) const {
    for (std::optional<Line> line; (line = LineAt(window, offset, offset)); offset = line->next) {
      const auto is_comment = [&](char separator) { return IsCommentRow(line->text, marks_, separator); };
      if (std::ranges::all_of(std::string_view(banner.present ? " " : "\t,;|"), is_comment)) {
        ReadBanner(window, *line, banner);
        RemarkOnComment(*line, EdgeDialect::kBlanks, banner.could_be_edges);
      } else if (!IsEmptyRow(line->text) && !std::exchange(banner.size_line, false)) {
        break;
      }
    }
    return offset;
  }

  Preamble FindFirstLine(Window& window, uint64_t offset) override {
    std::vector<Remark> remarks;
    const auto [heading, first_row] = ReadHeading(window, offset, remarks);
    Buffer dialect;
    dialect.Put(heading.dialect);
    return {first_row, std::string(dialect.view()), std::move(remarks)};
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
    if (IsCommentRow(row, marks_, dialect_.separator)) return RemarkOnComment(line, dialect_.separator, batch.remarks);
    if (!IsEmptyRow(row)) ParseFields(window, line, batch);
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

    if (dialect_.numbered) ids = {WithoutZeroFraction(ids[0]), WithoutZeroFraction(ids[1])};
    std::string fault;
    std::string_view advice = "--on-error skip leaves such rows out";
    if (fields < needed) {
      fault = fmt::format("has {}, but an edge needs {}", FormatCountOf(fields, "field"), needed);
    } else if (ids[0].empty() || ids[1].empty()) {
      fault = "has an empty id";
    } else if (std::max(ids[0].size(), ids[1].size()) > kLongestId) {
      fault = "has an id of over 4,096 bytes, the limit";
    } else if (line.text.find('\0') != std::string_view::npos) {
      fault = "has a NUL byte";
    } else if (options_.requires_utf8 &&
               std::ranges::any_of(ids, [](auto id) { return ValidUtf8Bytes(id) < id.size(); })) {
      fault = "is not UTF-8";
      advice = kAdviceOnEncoding;
    } else {
      return Add(ids[0], ids[1], line.offset, batch);
    }
    if (options_.on_error == OnError::kFail) {
      window.Fail(line.offset, fmt::format("the row {} {}; {}", Excerpt(line.text), fault, advice));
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
  const std::string marks_;  // Of comments.
  EdgeDialect dialect_;
  bool first_two_columns_ = true;
  std::array<std::string, 3> unquoted_;  // For the source, the target, and any other field.
};

}  // namespace

Format EdgeFormat(EdgeOptions options) {
  return [options = std::move(options)] { return std::make_unique<EdgeReader>(options); };
}

EdgeHeading ReadEdgeHeading(Window& window, const EdgeOptions& options) {
  std::vector<Remark> remarks;
  return EdgeReader(options).ReadHeading(window, window.SkipByteOrderMark(), remarks).first;
}

}  // namespace muster
