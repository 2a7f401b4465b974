// What a reader has guessed or left out, which is no fault but which the user must be told.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace muster {

// Those of one scan with the same advice are one remark, with the place and words of the first and the count of all.
struct Remark {
  enum class Level : uint8_t { kNote, kWarning };

  // "INPUT: WHAT (3 rows in all); ADVICE"
  std::string Text() const;

  Level level = Level::kWarning;
  std::string what;
  std::string advice;
  std::string unit = "file";  // Of `count`.
  uint64_t offset = 0;
  uint64_t count = 1;

  // The scan fills these in.
  std::string input_name;
  uint64_t input = 0;
  uint64_t scan = 0;
};

void AddRemark(std::vector<Remark>& remarks, const Remark& more);

// The records that one worker read from one input, under --on-error skip.
struct InputTally {
  uint64_t scan = 0;
  uint64_t input = 0;
  uint64_t kept = 0;
  uint64_t skipped = 0;
  std::string input_name;  // Only if any were skipped.
};

// Adds a warning for the inputs that lost most of their records.
void RemarkOnSkips(std::vector<InputTally> tallies, std::vector<Remark>& remarks);

// A job may scan an input several times, or at first only its start. Keeps the fullest of each remark.
void DropRepeats(std::vector<Remark>& remarks);

}  // namespace muster
