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
  const auto layout = reinterpret_cast<size_t (*)()>(dlsym(library, "muster_plugin_layout"));
  if (version == nullptr || add == nullptr || layout == nullptr)
    throw Error(fmt::format("{} is no plugin: it has no MUSTER_PLUGIN", path));
  if (layout() != events::kLibraryLayout) {
    throw Error(
        fmt::format("{} was built with another C++ library than muster, or with _GLIBCXX_DEBUG or the old ABI", path));
  }
  events::Pipeline pipeline;
  InProcessor(path, [&] { add(pipeline); });
  return pipeline;
}

void InProcessor(const std::string& name, FunctionRef<void()> call) {
  try {
    call();
  } catch (const std::exception& fault) {
    throw Error(fmt::format("the processor {}: {}", name, fault.what()));
  } catch (const std::string& fault) {
    throw Error(fmt::format("the processor {}: {}", name, fault));
  } catch (...) {
    throw Error(fmt::format("the processor {} threw something that is not a std::exception", name));
  }
}

}  // namespace muster::spectra
