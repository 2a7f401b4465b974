#include "base/error.h"

#include <cerrno>
#include <system_error>

#include <fmt/format.h>

namespace muster {

Error UsageError(const std::string& message) { return Error(message, kExitUsage); }

InputError::InputError(const std::string& place, std::string_view cause)
    : Error(place + std::string(cause)), cause_begin_(place.size()) {}

InputError::InputError(std::string_view input, uint64_t offset, std::string_view cause, uint64_t line)
    : InputError(fmt::format("{}: byte {}{}: ", input, offset, line > 0 ? fmt::format(" (line {})", line) : ""),
                 cause) {
  input_size_ = input.size();
  offset_ = offset;
  line_ = line;
}

HostError SystemError(std::string_view action, std::string_view path) {
  const int code = errno;
  return HostError(fmt::format("{} {}: {}", action, path, std::generic_category().message(code)));
}

std::string Excerpt(std::string_view text) {
  constexpr size_t kShown = 40;
  // fmt's debug form escapes control characters and broken UTF-8.
  return fmt::format(fmt::runtime("{:?}{}"), text.substr(0, kShown), text.size() > kShown ? "..." : "");
}

std::string ExcerptOfJson(std::string_view value) {
  const std::string escaped = Excerpt(value);
  const size_t closing = escaped.rfind('"');
  std::string shown;
  for (size_t at = 1; at < closing; ++at) {
    if (escaped[at] == '\\' && (escaped[at + 1] == '"' || escaped[at + 1] == '\\')) ++at;
    shown += escaped[at];
  }
  return shown + escaped.substr(closing + 1);
}

void FailCheck(const char* condition, const char* file, int line) {
  throw Error(fmt::format("internal error, please report it: {} is false at {}:{}", condition, file, line));
}

}  // namespace muster
