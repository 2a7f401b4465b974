#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>

namespace muster {

// "[#####               ]  25%  1.2 GiB of 4.8 GiB  410.0 MiB/s  9.00 s left"; without a total, only what is known.
std::string ProgressLine(uint64_t done, std::optional<uint64_t> total, double elapsed_s);

// Standard error, shared between messages and the progress bar. Thread-safe.
class Console {
 public:
  explicit Console(std::string_view program);
  virtual ~Console() = default;

  // Prints "PROGRAM: text" and a line break, unless `text` is empty.
  virtual void Say(std::string_view text);

  // Replaces the progress bar, if standard error is a terminal.
  virtual void DrawProgress(std::string_view line);

  // Takes the bar away for good, for when results are about to use the terminal.
  void EndProgress();

 private:
  void EraseProgress();

  const std::string program_;
  std::mutex mutex_;
  bool may_draw_;
  bool drawn_ = false;
};

}  // namespace muster
