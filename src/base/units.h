// Sizes, counts and times as people write them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace muster {

inline constexpr uint64_t kKiB = 1024;
inline constexpr uint64_t kMiB = kKiB * kKiB;
inline constexpr uint64_t kGiB = kMiB * kKiB;

// "4096", "64M", "1.5g", "2 GiB", "2GB". Every unit is a power of 1,024.
std::optional<uint64_t> ParseSize(std::string_view text);

// A whole decimal number and nothing else.
std::optional<uint64_t> ParseCount(std::string_view text);

std::string FormatSize(uint64_t bytes);                            // "1.5 GiB"
std::string FormatSizeOption(uint64_t bytes);                      // "1536M", rounded up
std::string FormatCount(uint64_t count);                           // "1,234,567"
std::string FormatCountOf(uint64_t count, std::string_view noun);  // "1 rank", "1,024 ranks"
std::string FormatPercent(double share);                           // "7.5%", "42%"
std::string FormatDuration(double seconds);                        // "0.31 s", "4 min 05 s"

}  // namespace muster
