// SpecTcl's XDR filter files (.flt). They hold what parameter files do, and are turned into and out of those items.
//
// A file is blocks of 8,192 bytes, each with a count of the bytes that it uses and then whole records. A header record
// has names. An event record has a bit for each of those, and a value for each set bit. All is big-endian.
#pragma once

#include <vector>

#include "base/buffer.h"

namespace muster::spectra {

inline constexpr size_t kXdrBlockBytes = 8192;
inline constexpr size_t kXdrMarkBytes = 16;

// From its first kXdrMarkBytes.
bool BeginsXdrFilter(std::string_view head);

class XdrFilterReader {
 public:
  // Appends the items of one whole block. Throws Unreadable.
  void Translate(std::string_view block, Buffer& items);

 private:
  std::vector<std::string> names_;
  bool is_defined_ = false;  // The names have been given as an item.
  uint64_t events_ = 0;
};

class XdrFilterWriter {
 public:
  // Appends the blocks that the items fill. Throws Error for names or events that cannot fit a block.
  void Translate(std::string_view items, Buffer& blocks);

  // Appends the block that has been begun, if any.
  void Flush(Buffer& blocks);

 private:
  void AddHeaders(const std::vector<std::string>& names, Buffer& blocks);

  size_t parameters_ = 0;
  Buffer records_;
  Buffer record_;
};

}  // namespace muster::spectra
