// The formats of strftime and strptime. The codes are DuckDB's, with those of the C library that DuckDB leaves unused.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/buffer.h"
#include "columns/type.h"

namespace muster::sql {

class TimeFormat {
 public:
  enum class Use : uint8_t { kWrite, kRead };

  // Throws BadValue for an unknown code, and for codes that cannot be read together.
  TimeFormat(std::string_view format, Use use);

  const std::string& text() const { return text_; }

  void Write(Int time, Buffer& out) const;

  // Nothing if the text does not have the format. Throws BadValue if it has, but names a zone other than UTC.
  std::optional<Int> Read(std::string_view text) const;

  // A code, or one byte that stands for itself.
  struct Piece {
    char code = 0;  // 0 for a byte.
    char byte = 0;  // For a code, what it is padded with.
    bool upper_case = false;
    int width = 0;
    int least = 0;  // The range of a number.
    int most = 0;
  };

 private:
  void AddPieces(std::string_view format);
  void AddCode(std::string_view& format);
  bool HasAny(std::string_view codes) const;

  std::string text_;
  std::vector<Piece> pieces_;
};

}  // namespace muster::sql
