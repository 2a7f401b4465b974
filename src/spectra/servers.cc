#include "spectra/servers.h"

#include <fmt/core.h>

#include "spectra/net/endpoint.h"

namespace muster::spectra {
namespace {

// The option's, or else the Init variable's.
std::optional<int> PortOf(const Interp& interp, uint64_t option, const std::string& variable) {
  if (option != Options::kNoPort) return static_cast<int>(option);
  const std::optional<std::string> text = interp.Get(variable);
  if (!text) return std::nullopt;
  const std::optional<uint64_t> port = ParseCount(*text);
  if (!port || *port < 1024 || *port > UINT16_MAX)
    throw Error(fmt::format("{} must be a number from 1024 to 65535, not {}", variable, Excerpt(*text)));
  return static_cast<int>(*port);
}

// How other programs reach the root.
std::string HostName(const Job& job, const Options& options) {
  const std::string& listen = options.access.listen;
  if (listen.empty()) return std::string(kLoopback);
  return listen == "0.0.0.0" || listen == "::" ? job.cluster().machine().host : listen;
}

}  // namespace

Servers::Servers(Shell& shell, const Options& options) {
  Root& root = shell.scope().root;
  Interp& interp = shell.interp();
  // An Init file also serves the online analysis, whose ports a batch job must not take.
  const auto wanted = [&](uint64_t option, const char* variable) {
    return options.batch && option == Options::kNoPort ? std::nullopt : PortOf(interp, option, variable);
  };
  if (const std::optional<int> port = wanted(options.mirror_port, "MirrorPort")) {
    mirror_port_ =
        OpenMirror(root, options.access.listen.empty() ? std::string(kLoopback) : options.access.listen, *port);
    if (!interp.Get("MirrorPort")) interp.SetConstant("MirrorPort", std::to_string(*mirror_port_));
    root.job().Say(fmt::format("mirroring on port {}", *mirror_port_));
  }
  if (const std::optional<int> port = wanted(options.http_port, "HTTPDPort")) {
    rest_.emplace(shell, options.access, *port, options.http_port == Options::kNoPort);
    if (!interp.Get("HTTPDPort")) interp.SetConstant("HTTPDPort", std::to_string(rest_->port()));
    const std::string host = HostName(root.job(), options);
    root.job().Say(fmt::format("serving http://{}:{}/", host.find(':') == std::string::npos ? host : '[' + host + ']',
                               rest_->port()));
  }
  StartDisplayer(shell, options);
}

void Servers::StartDisplayer(Shell& shell, const Options& options) const {
  Root& root = shell.scope().root;
  std::string command = options.displayer;
  if (const std::string type = shell.interp().Get("DisplayType").value_or("none");
      command.empty() && !options.batch && type != "none" && type != "batch") {
    if (type != "qtpy" && type != "xamine" && type != "spectra")
      throw Error("DisplayType must be qtpy, xamine, spectra, none or batch");
    command = fmt::format(
        "command -v {0} >/dev/null && exec {0}; echo 'muster: warning: DisplayType asks for {0}, which is not in the "
        "PATH'",
        type == "qtpy"     ? "CutiePie"
        : type == "xamine" ? "Xamine"
                           : "spectra");
  }
  if (command.empty()) return;
  Strings words = {"env", "XAMINE_SHMEM=" + DisplayKey(root),
                   fmt::format("XAMINE_SHMEM_SIZE={}", root.catalog().bindings.area_bytes)};
  if (rest_)
    words.insert(words.end(), {"RESThost=" + HostName(root.job(), options), fmt::format("RESTport={}", rest_->port())});
  if (mirror_port_) words.push_back(fmt::format("MIRRORport={}", *mirror_port_));
  words.insert(words.end(), {"sh", "-c", "exec >&2; " + command});
  root.sink().Call(root.worker(), {.kind = Request::Kind::kStartDisplayer, .words = words});
}

}  // namespace muster::spectra
