#include "spectra/rest/access.h"

#include <fstream>

#include <fmt/core.h>

#include "base/text.h"
#include "formats/ring/ring_item.h"
#include "spectra/analysis/decoders/xdr_filter.h"
#include "spectra/net/endpoint.h"

namespace muster::spectra {
namespace {

namespace fs = std::filesystem;

// Of "[::1]:80" or "name:80".
std::string WithoutPort(const std::string& host) {
  return host.starts_with('[') ? host.substr(1, host.find(']') - 1) : host.substr(0, host.find(':'));
}

// Of "http://name:80/path": "name:80".
std::string HostOfUrl(const std::string& url) {
  const size_t begin = url.find("://") == std::string::npos ? url.size() : url.find("://") + 3;
  return LowerCase(url.substr(begin, url.find('/', begin) - begin));
}

// In a time that does not depend on where they differ.
bool IsSecret(std::string_view given, std::string_view secret) {
  size_t difference = given.size() ^ secret.size();
  for (size_t i = 0; i < given.size(); ++i) difference |= static_cast<uint8_t>(given[i] ^ secret[i % secret.size()]);
  return difference == 0;
}

// Only a file of the kind that is to be written: raw data cannot be taken again.
bool MayReplace(const fs::path& file, Access::Use use) {
  std::string head(kXdrMarkBytes, ' ');
  if (std::ifstream(file).read(head.data(), kXdrMarkBytes).gcount() == 0)
    return !fs::exists(file) || fs::is_empty(file);
  if (use == Access::Use::kWriteFilter)
    return RingType{RingHeader(head.data()).type} == RingType::kParameterDefinitions || BeginsXdrFilter(head);
  return head.find('\0') == std::string::npos && (head.starts_with('"') || head.starts_with("[{\"de"));
}

}  // namespace

Access::Access(AccessOptions options) : options_(std::move(options)) {
  for (const std::string& root : options_.roots.empty() ? Strings{"."} : options_.roots) {
    std::error_code error;
    roots_.push_back(fs::canonical(root, error));
    if (error || !fs::is_directory(roots_.back())) throw UsageError(fmt::format("--root {} is not a folder", root));
  }
}

std::optional<std::string> Access::WhyForeign(const HttpRequest& request, bool for_displayer, bool changes) const {
  const std::string host = LowerCase(request.Header("host"));
  // Another site can point a name of its own at this host.
  const bool on_loopback =
      options_.listen.empty() || IsLoopback(options_.listen) || (options_.open && IsLoopback(request.local_address));
  if (on_loopback && !host.empty() && !IsLoopback(WithoutPort(host))) return "use the host name localhost";
  if (for_displayer) return std::nullopt;

  const std::string site = request.Header("sec-fetch-site");
  const std::string from = request.Header(request.headers.contains("origin") ? "origin" : "referer");
  if ((!site.empty() && site != "same-origin" && site != "none") || (!from.empty() && HostOfUrl(from) != host)) {
    return "the request comes from a page of another site";
  }
  // Over plain HTTP to another host, a browser need not say where a request comes from. Tcl's client poses as one.
  const std::string agent = request.Header("user-agent");
  const bool browser = agent.starts_with("Mozilla/") && agent.find(" Tcl/") == std::string::npos;
  if (changes && browser && site.empty() && from.empty()) return "a browser can change things only from the displayer";
  return std::nullopt;
}

bool Access::MayChange(const HttpRequest& request, const Query& query) const {
  if (options_.open) return true;
  if (options_.token.empty()) return options_.listen.empty() || IsLoopback(options_.listen);
  return IsSecret(query.Text("token", ""), options_.token) ||
         IsSecret(request.Header("authorization"), "Bearer " + options_.token);
}

void Access::RequireExec() const {
  if (!options_.allow_exec) throw RestError("forbidden", "this runs code, which needs --allow-exec");
}

std::string Access::Confine(const std::string& path, Use use) const {
  std::error_code error;
  // Normal first: links after a folder that does not exist, and then "..", would stay unresolved.
  const fs::path file = fs::weakly_canonical((roots_[0] / path).lexically_normal(), error);
  const auto root = std::ranges::find_if(roots_, [&](const fs::path& folder) {
    const fs::path way = file.lexically_relative(folder);
    return !way.empty() && *way.begin() != "..";
  });
  if (error || root == roots_.end()) {
    throw RestError("forbidden", fmt::format("{} is outside the folders that are served; give --root for each, as in "
                                             "--root . --root ~/stagearea",
                                             Excerpt(path)));
  }
  const fs::path inside = file.lexically_relative(*root);
  // What is left of a link leads nowhere, and a pipe would hold up the root.
  if (const fs::file_status status = fs::symlink_status(file, error);
      fs::exists(status) && !fs::is_regular_file(status)) {
    throw RestError("forbidden", fmt::format("{} is not a plain file", Excerpt(path)));
  }
  // A spectrum's name is free text, so a file that holds one could be made to run.
  const auto is_hidden = [](const fs::path& part) { return part.native().starts_with('.'); };
  if (use != Use::kRead &&
      (std::ranges::any_of(inside, is_hidden) || inside.extension() == ".tcl" || inside.extension() == ".so" ||
       (fs::exists(file, error) &&
        (fs::status(file, error).permissions() & fs::perms::owner_exec) != fs::perms::none))) {
    throw RestError("forbidden",
                    fmt::format("{} is hidden or holds code, so it cannot be written from here", Excerpt(path)));
  }
  if (use != Use::kRead && !MayReplace(file, use)) {
    throw RestError("forbidden",
                    fmt::format("{} holds something else, so it cannot be replaced from here", Excerpt(path)));
  }
  return file;
}

}  // namespace muster::spectra
