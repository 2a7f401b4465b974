#include "spectra/analysis/plugin.h"

#include <dlfcn.h>

#include <fmt/core.h>

#include "base/error.h"

namespace muster::spectra {

events::Pipeline LoadPlugin(const std::string& path) {
  void* const library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw Error(fmt::format("cannot load the plugin {}", dlerror()));
  const auto version = reinterpret_cast<int (*)()>(dlsym(library, "muster_plugin_version"));
  if (version != nullptr && version() != events::kInterfaceVersion) {
    throw Error(fmt::format(
        "{} was built for version {} of the plugin interface, but this muster has version {}; build it again", path,
        version(), events::kInterfaceVersion));
  }
  const auto add = reinterpret_cast<void (*)(events::Pipeline&)>(dlsym(library, "muster_plugin"));
  if (version == nullptr || add == nullptr) throw Error(fmt::format("{} is no plugin: it has no MUSTER_PLUGIN", path));
  events::Pipeline pipeline;
  add(pipeline);
  return pipeline;
}

}  // namespace muster::spectra
