#pragma once

#include <string>
#include <vector>

#include "storage/descriptor.h"

namespace muster {

// A program from the PATH, run with no shell and no standard input, whose standard output is a pipe to this one.
class ChildProcess {
 public:
  struct Options {
    bool pipe_errors = false;  // Otherwise it shares this process's standard error.
    bool own_group = false;    // So that what it starts is ended with it. It cannot read the terminal then.
  };

  ChildProcess(const std::vector<std::string>& words, Options options);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  // If it has not been waited for, it gets SIGTERM and is waited for.
  ~ChildProcess();

  Descriptor& output() { return output_; }
  Descriptor& errors() { return errors_; }

  // Its exit code, or 128 and the signal that killed it. At most once.
  int Wait();

 private:
  const bool own_group_;
  Descriptor output_;
  Descriptor errors_;
  pid_t pid_ = 0;
};

}  // namespace muster
