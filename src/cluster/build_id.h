#pragma once

#include <string>

namespace muster {

// Which program a rank runs. Ranks exchange plain structs, so they must agree on it.
struct BuildId {
  static BuildId OfThisProcess();

  std::string platform;  // For messages, as "64-bit aarch64".
  std::string hash;      // Differs between any two builds, of the program or of muster's library.
};

}  // namespace muster
