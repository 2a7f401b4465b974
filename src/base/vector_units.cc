#include "base/vector_units.h"

#include <sys/auxv.h>

#include <mutex>

#include <hwy/targets.h>

namespace muster {

void ChooseVectorUnit() {
#if HWY_ARCH_ARM_A64 && !defined(HWY_NEON_WITHOUT_AES)
  // Before 1.0.4, Highway takes a processor without AES, such as a Raspberry Pi 3's or 4's, for one without NEON, and
  // prints a warning. Nothing here uses AES.
  static std::once_flag once;
  if ((getauxval(AT_HWCAP) & HWCAP_AES) == 0) std::call_once(once, hwy::SetSupportedTargetsForTest, HWY_NEON);
#endif
}

}  // namespace muster
