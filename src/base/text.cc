#include "base/text.h"

#include <absl/strings/str_replace.h>
#include <utf8proc.h>

#include "base/bytes.h"

namespace muster {

size_t ValidUtf8Bytes(std::string_view text) {
  size_t at = 0;
  while (at < text.size()) {
    if (text.size() - at >= 8) {
      const uint64_t high = Load<uint64_t>(text.data() + at) & 0x8080808080808080;
      if (high == 0) {
        at += 8;
        continue;
      }
      at += __builtin_ctzll(high) / 8;
    }
    utf8proc_int32_t character = 0;
    const auto bytes = utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()) + at,
                                        static_cast<utf8proc_ssize_t>(text.size() - at), &character);
    if (bytes < 0) break;
    at += bytes;
  }
  return at;
}

void LineCounter::Add(std::string_view text) {
  for (const char c : text) {
    breaks_ += c == '\r' || (c == '\n' && !after_return_) ? 1 : 0;
    after_return_ = c == '\r';
  }
}

std::string CommandText(const std::vector<std::string>& words) {
  constexpr size_t kLongest = 4000;
  std::string command;
  for (const std::string& word : words) {
    if (!command.empty()) command += ' ';
    const bool plain = !word.empty() && word.find_first_of(" \t\n\"'\\$`*?[]()<>|&;#") == std::string::npos;
    command +=
        plain ? word
              : '"' + absl::StrReplaceAll(word, {{"\"", "\\\""}, {"\\", "\\\\"}, {"$", "\\$"}, {"`", "\\`"}}) + '"';
  }
  return command.size() > kLongest ? command.substr(0, kLongest) + "..." : command;
}

}  // namespace muster
