// How the rows of an edge list are written, and how that is worked out. docs/friends.md has the rules.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace muster {

struct EdgeDialect {
  static constexpr char kBlanks = ' ';  // Runs of spaces and tabs.

  char separator = kBlanks;
  bool symmetric = false;                   // The file says that each row stands for both directions.
  std::array<uint8_t, 2> columns = {0, 1};  // Of the source and the target.
};

// The fields of one row, from the left.
class FieldSplitter {
 public:
  FieldSplitter(std::string_view row, char separator) : rest_(row), separator_(separator) {}

  // Without the blanks or quotes around it. `unquoted` holds it if it had to be copied.
  std::optional<std::string_view> Next(std::string& unquoted);

  // Whether a quoted field so far did not close, or had more after its closing quote.
  bool badly_quoted() const { return badly_quoted_; }
  std::string_view rest() const { return rest_; }

 private:
  std::string_view TakeQuoted(std::string& unquoted);

  std::string_view rest_;
  const char separator_;
  bool ended_ = false;
  bool badly_quoted_ = false;
};

// Nothing but blanks, separators and quotes, as spreadsheets save an empty row.
bool IsEmptyRow(std::string_view line);

// Begins with '#' or '%'. But with a separator other than blanks, "#tag,user" is a row.
bool IsCommentRow(std::string_view line, char separator = EdgeDialect::kBlanks);

// What the user has said about an input.
struct EdgeHints {
  std::optional<bool> header;
  std::optional<char> separator;
  std::optional<std::array<uint8_t, 2>> columns;
};

struct EdgeHeading {
  EdgeDialect dialect;
  size_t rows = 0;         // Of title and header, before the data.
  std::string header;      // The last of those.
  size_t fields = 0;       // In the first row of data.
  bool ambiguous = false;  // The rows may be data too.
};

// Both judge by the first rows of a file that are not empty or comments.
char ChooseEdgeSeparator(std::span<const std::string> rows);
EdgeHeading DetectEdgeHeading(std::span<const std::string> rows, char separator, const EdgeHints& hints);

}  // namespace muster
