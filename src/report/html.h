// Pages that work offline. They hold no script, and text becomes markup only by being escaped.
#pragma once

#include <string>
#include <type_traits>
#include <vector>

#include <fmt/core.h>

namespace muster {

class Html {
 public:
  Html() = default;

  // Fills in `markup` as fmt does. Text among `values` is escaped; numbers and Html go in as they are.
  template <size_t kSize, class... Values>
  explicit Html(const char (&markup)[kSize], const Values&... values)
      : text_(fmt::format(fmt::runtime(markup), Escaped(values)...)) {}

  Html& operator+=(const Html& more) {
    text_ += more.text_;
    return *this;
  }
  const std::string& text() const { return text_; }

 private:
  static std::string Escaped(std::string_view text);
  static std::string_view Escaped(const Html& html) { return html.text_; }
  template <class Number>
    requires std::is_arithmetic_v<Number>
  static Number Escaped(Number number) {
    return number;
  }

  std::string text_;
};

// A whole page, light or dark as the reader prefers.
std::string Page(std::string_view title, std::string_view command, const Html& body);

Html Section(std::string_view heading, std::string_view caption, const Html& content);

// Cells do not break, unless they are of the class "words". One of the class "share" has an empty heading, and is left
// out of a narrow page.
Html Table(const std::vector<std::string>& headings, const Html& rows);

// A large figure with its name, for a row of class "figures".
Html Figure(std::string_view name, std::string_view value, std::string_view remark = "");

}  // namespace muster
