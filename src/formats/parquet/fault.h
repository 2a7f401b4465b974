#pragma once

#include <string>

namespace muster::parquet {

// What is wrong with a file. Whoever knows its name makes an Error of it.
struct Fault {
  std::string cause;
};

[[noreturn]] inline void FailDamaged(std::string_view what) { throw Fault{"it is damaged: " + std::string(what)}; }

inline void RequireSound(bool holds, std::string_view otherwise) {
  if (!holds) [[unlikely]]
    FailDamaged(otherwise);
}

}  // namespace muster::parquet
