#include "base/vector_units.h"

#include <sys/auxv.h>

#include <mutex>

#include <hwy/targets.h>

namespace muster {

void ChooseVectorUnit() {
#if HWY_ARCH_ARM && !defined(HWY_NEON_WITHOUT_AES)
  // Before 1.0.4, Highway overlooks NEON in 32-bit programs, and on processors without AES, such as a Raspberry Pi 3's
  // or 4's. Nothing here uses AES.
#if HWY_ARCH_ARM_A64
  const bool overlooked = (getauxval(AT_HWCAP) & HWCAP_AES) == 0;
#else
  constexpr unsigned long kNeeded = HWCAP_ARM_NEON | HWCAP_ARM_VFPv4;
  const bool overlooked = (getauxval(AT_HWCAP) & kNeeded) == kNeeded;
#endif
  static std::once_flag once;
  if (overlooked) std::call_once(once, hwy::SetSupportedTargetsForTest, HWY_NEON | HWY_SCALAR);
#endif
}

}  // namespace muster
