#include "formats/json/json_writer.h"

#include <fmt/compile.h>

namespace muster {

void AppendJsonString(Buffer& out, std::string_view text) {
  constexpr std::string_view kEscaped = "\"\\\n\r\t";
  out.Put('"');
  for (const char c : text) {
    if (static_cast<unsigned char>(c) >= ' ' && c != '"' && c != '\\') {
      out.Put(c);
    } else if (const size_t letter = kEscaped.find(c); letter != std::string_view::npos) {
      out.Put('\\');
      out.Put("\"\\nrt"[letter]);
    } else {
      fmt::format_to(out.Extend(6), FMT_COMPILE("\\u{:04x}"), int{c});
    }
  }
  out.Put('"');
}

}  // namespace muster
