// How a result is written.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace muster::sql {

struct Term;

struct Style {
  enum class Format : uint8_t { kTable, kCsv, kNdjson };

  // For numbered parts.
  std::string extension() const;

  Format format = Format::kCsv;
  char separator = ',';
  bool header = true;
  bool spreadsheet_safe = false;
};

// By the extension of `path`, unless a format is given. Throws Refusal.
Style StyleFor(const std::string& path, std::optional<Style::Format> format);

// Likewise, for the options of COPY.
Style StyleOfCopy(const std::string& path, const std::vector<Term>& options);

}  // namespace muster::sql
