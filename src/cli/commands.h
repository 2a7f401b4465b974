// The subcommands. Each takes the arguments that follow its name, and returns the exit code or throws a usage error.
#pragma once

#include <span>
#include <string_view>

#include "job/command_line.h"

namespace muster::cli {

inline constexpr std::string_view kProgram = "muster";

struct Command {
  std::string_view name;
  std::string_view description;
  int (*run)(Arguments);
  bool joins_ranks = true;  // Otherwise it never starts MPI.
};

// Runs the command that the first argument names. `prefix` is what the user typed before it.
int Dispatch(std::string_view prefix, std::string_view description, std::span<const Command> commands,
             Arguments arguments);

bool IsCommand(std::string_view name);

int Tweets(Arguments arguments);
int Friends(Arguments arguments);
int Sql(Arguments arguments);
int Events(Arguments arguments);
int Spectra(Arguments arguments);
int Plan(Arguments arguments);
int Report(Arguments arguments);
int Scale(Arguments arguments);
int Gen(Arguments arguments);

}  // namespace muster::cli
