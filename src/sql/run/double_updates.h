// Adds a column of doubles to their groups' states. Vector code makes them integers first, which leaves a few
// instructions for each state. numbers[i] goes to the slot at `at` of states[i], and padding follows the numbers.
#pragma once

#include <cstdint>
#include <span>

namespace muster::sql {

// To sums as in wide_sum.h. False if any was an outlier, which is left out.
bool AddDoubles(const double* numbers, std::span<char* const> states, size_t at);

// Each slot keeps the largest OrderedBits(number) ^ flip.
void KeepLargestDoubles(const double* numbers, uint64_t flip, std::span<char* const> states, size_t at);

}  // namespace muster::sql
