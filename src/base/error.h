// How muster fails. Bad input and a bad environment throw Error; MUSTER_CHECK is for bugs alone.
#pragma once

#include <cstdint>
#include <string_view>

#include <muster/error.h>

namespace muster {

inline constexpr int kExitFailure = 1;
inline constexpr int kExitUsage = 2;
inline constexpr int kExitStopped = 75;  // At a checkpoint. EX_TEMPFAIL of sysexits.h: try again.

// Unwinds a thread because the job has already failed elsewhere. It is never shown.
class Cancelled : public std::exception {
 public:
  const char* what() const noexcept override { return "cancelled"; }
};

Error UsageError(const std::string& message);

// A fault in what an input holds: "INPUT: byte OFFSET: CAUSE", or "INPUT: byte OFFSET (line LINE): CAUSE".
class InputError : public Error {
 public:
  // Lines count from 1; 0 means that it is not known.
  InputError(std::string_view input, uint64_t offset, std::string_view cause, uint64_t line = 0);

  std::string_view input() const { return {what(), input_size_}; }
  uint64_t offset() const { return offset_; }
  uint64_t line() const { return line_; }
  std::string_view cause() const { return what() + cause_begin_; }

 private:
  InputError(const std::string& place, std::string_view cause);

  size_t input_size_ = 0;
  size_t cause_begin_;
  uint64_t offset_ = 0;
  uint64_t line_ = 0;
};

// A fault of the machine that a rank runs on. Among several ranks, the message gains which one.
class HostError : public Error {
 public:
  using Error::Error;
};

// "ACTION PATH: " and the text of errno, which must still hold the failed call's value.
HostError SystemError(std::string_view action, std::string_view path);

// The start of `text` in quotes, safe to put on one line of a terminal.
std::string Excerpt(std::string_view text);

// Likewise, for a value that has its own quotes.
std::string ExcerptOfJson(std::string_view value);

[[noreturn]] void FailCheck(const char* condition, const char* file, int line);

}  // namespace muster

#define MUSTER_CHECK(condition) ((condition) ? void() : ::muster::FailCheck(#condition, __FILE__, __LINE__))
