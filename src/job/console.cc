#include "job/console.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "base/units.h"
#include "storage/descriptor.h"

namespace muster {

std::string ProgressLine(uint64_t done, std::optional<uint64_t> total, double elapsed_s) {
  const double rate = static_cast<double>(done) / std::max(elapsed_s, 1e-3);
  const std::string speed = FormatSize(static_cast<uint64_t>(rate)) + "/s";
  if (!total || *total == 0 || done == 0) return fmt::format("{} read  {}", FormatSize(done), speed);
  if (done >= *total) return fmt::format("{} read; finishing  {}", FormatSize(done), FormatDuration(elapsed_s));

  constexpr size_t kBarWidth = 20;
  return fmt::format("[{:<{}}] {:3}%  {} of {}  {}  {} left", std::string(done * kBarWidth / *total, '#'), kBarWidth,
                     done * 100 / *total, FormatSize(done), FormatSize(*total), speed,
                     FormatDuration(static_cast<double>(*total - done) / rate));
}

Console::Console(std::string_view program) : program_(program), may_draw_(isatty(STDERR_FILENO) != 0) {}

void Console::Say(std::string_view text) {
  const std::scoped_lock lock(mutex_);
  EraseProgress();
  if (!text.empty()) WriteAll(STDERR_FILENO, fmt::format("{}: {}\n", program_, text));
}

void Console::DrawProgress(std::string_view line) {
  const std::scoped_lock lock(mutex_);
  if (!may_draw_) return;
  // A line that wrapped could not be erased.
  if (winsize size{}; ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0) {
    line = line.substr(0, size.ws_col - 1);
  }
  WriteAll(STDERR_FILENO, fmt::format("\r{}\x1b[K", line));
  drawn_ = true;
}

void Console::EndProgress() {
  const std::scoped_lock lock(mutex_);
  EraseProgress();
  may_draw_ = false;
}

void Console::EraseProgress() {
  if (std::exchange(drawn_, false)) WriteAll(STDERR_FILENO, "\r\x1b[K");
}

}  // namespace muster
