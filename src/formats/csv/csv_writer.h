#pragma once

#include <string>

#include "base/buffer.h"
#include "base/short_bytes.h"

namespace muster {

// Writes the fields of CSV. Text is quoted if it holds the separator, a quote or a line break, or if it is empty, which
// tells it from a null.
struct CsvWriter {
  // What gets an apostrophe in front, so that a spreadsheet takes it for text.
  enum class Guard : uint8_t {
    kNothing,
    kFormulas,
    kNumbersToo,  // Those that it would round to 15 digits, or rob of their leading zeros.
  };

  // The most that Write makes of `size` bytes.
  static size_t MostBytes(size_t size) { return 2 * size + 3; }

  // Padding must follow both `text` and the room at `out`. Returns the field's end.
  [[gnu::always_inline]] char* Write(char* out, std::string_view text) const {
    if (text.size() - 1 >= kShortBytes || guard != Guard::kNothing) return WritePlainly(out, text, false);
    const auto copy = [&](size_t at) __attribute__((always_inline)) {
      const auto bytes = Load<Bytes16>(text.data() + at);
      Store(out + at, bytes);
      return (Where(bytes == static_cast<uint8_t>(separator)) | Where(bytes == '"') | Where(bytes <= '\r')) &
             ShortMask<Bytes16>(text.size(), at);
    };
    return AllZeros(copy(0) | copy(16)) ? out + text.size() : WritePlainly(out, text, false);
  }

  // The same for any text. A number's sign does not make it a formula.
  char* WritePlainly(char* out, std::string_view text, bool is_number) const;
  void Append(Buffer& out, std::string_view text, bool is_number = false) const;
  std::string Field(std::string_view text) const;

  char separator = ',';
  Guard guard = Guard::kNothing;
};

}  // namespace muster
