#include "cluster/build_id.h"

#include <link.h>
#include <sys/utsname.h>

#include <algorithm>
#include <span>
#include <string_view>

#include <fmt/core.h>

namespace muster {
namespace {

// An object's ELF notes hold the linker's hash of its contents.
int AppendNotes(dl_phdr_info* object, size_t /*size*/, void* out) {
  const std::string_view name = object->dlpi_name;
  const bool is_program = name.empty();
  const std::span headers(object->dlpi_phdr, object->dlpi_phnum);
  const auto holds_this_code = [&](const auto& header) {
    return reinterpret_cast<uintptr_t>(&AppendNotes) - object->dlpi_addr - header.p_vaddr < header.p_memsz;
  };
  if (!is_program && std::ranges::none_of(headers, holds_this_code)) return 0;
  for (const auto& header : headers) {
    if (header.p_type != PT_NOTE) continue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const auto* bytes = reinterpret_cast<const char*>(object->dlpi_addr + header.p_vaddr);
    static_cast<std::string*>(out)->append(bytes, header.p_memsz);
  }
  return 0;
}

}  // namespace

BuildId BuildId::OfThisProcess() {
  utsname system{};
  uname(&system);
  BuildId id{.platform = fmt::format("{}-bit {}", sizeof(void*) * 8, system.machine)};
  dl_iterate_phdr(AppendNotes, &id.hash);
  return id;
}

}  // namespace muster
