#pragma once

#include <stdexcept>
#include <string>

namespace muster {

// Why a job failed. what() has the words that the muster program prints, and exit_code() what it would exit with: 1, or
// 2 for a wrong option.
class __attribute__((visibility("default"))) Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, int exit_code = 1) : std::runtime_error(message), exit_code_(exit_code) {}

  int exit_code() const { return exit_code_; }

 private:
  int exit_code_;
};

}  // namespace muster
