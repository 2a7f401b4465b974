// Which sanitizer this build has. GCC and Clang say so in different ways.
#pragma once

#ifdef __has_feature
#define MUSTER_HAS_FEATURE(name) __has_feature(name)
#else
#define MUSTER_HAS_FEATURE(name) 0
#endif

#if defined(__SANITIZE_ADDRESS__) || MUSTER_HAS_FEATURE(address_sanitizer)
#define MUSTER_ADDRESS_SANITIZER 1
#else
#define MUSTER_ADDRESS_SANITIZER 0
#endif

namespace muster {

inline constexpr bool kAddressSanitizer = MUSTER_ADDRESS_SANITIZER;

#if defined(__SANITIZE_THREAD__) || MUSTER_HAS_FEATURE(thread_sanitizer)
inline constexpr bool kThreadSanitizer = true;
#else
inline constexpr bool kThreadSanitizer = false;
#endif

inline constexpr bool kSanitized = kAddressSanitizer || kThreadSanitizer;

}  // namespace muster
