#pragma once

#include <filesystem>

#include "spectra/rest/http_server.h"
#include "spectra/rest/query.h"

namespace muster::spectra {

struct AccessOptions {
  std::string listen;  // Empty for loopback.
  std::string token;
  std::vector<std::string> roots;  // None for the working folder.
  bool open = false;
  bool allow_exec = false;
};

// Who may do what through the server. docs/spectra/live.md gives the rules. Thread-safe.
class Access {
 public:
  enum class Use : uint8_t { kRead, kWriteSpectra, kWriteFilter };

  explicit Access(AccessOptions options);

  // Why the request may have been made by a page of another site, if it may. Such a page may only link to the
  // displayer.
  std::optional<std::string> WhyForeign(const HttpRequest& request, bool for_displayer, bool changes) const;

  bool has_token() const { return !options_.token.empty(); }
  bool MayChange(const HttpRequest& request, const Query& query) const;

  // These throw RestError.
  void RequireExec() const;

  // The file that `path` means, with links resolved. A relative one starts at the first root.
  std::string Confine(const std::string& path, Use use) const;

 private:
  const AccessOptions options_;
  std::vector<std::filesystem::path> roots_;
};

}  // namespace muster::spectra
