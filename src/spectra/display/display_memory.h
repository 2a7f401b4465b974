#pragma once

#include <mutex>
#include <string>

#include "spectra/model/bindings.h"
#include "spectra/model/histogram.h"

namespace muster::spectra {

// What a displayer is told of a bound spectrum.
struct BoundSpectrum {
  Binding binding;
  std::string name;
  CellType cell_type = CellType::kLong;
  std::vector<std::string> units;  // Of each axis.
};

// The System V segment in which SpecTcl's displayers look for spectra. docs/spectra/live.md gives its layout. It is
// removed with this object. Thread-safe.
class DisplayMemory {
 public:
  static constexpr uint32_t kHeaderBytes = 5'600'000;

  explicit DisplayMemory(uint64_t area_bytes);
  DisplayMemory(const DisplayMemory&) = delete;
  DisplayMemory& operator=(const DisplayMemory&) = delete;
  ~DisplayMemory();

  // Four characters, which are the bytes of the key.
  const std::string& key() const { return key_; }

  // The under- and overflows in the header are written only `with_statistics`, as each change has mirrors fetch all of
  // it.
  void Show(const BoundSpectrum& spectrum, const Histogram& histogram, bool with_statistics);
  void Hide(const Binding& binding);

  struct Extent {
    uint64_t header_version = 0;
    uint64_t used_bytes = 0;  // Of the area for spectra, up to the end of the last.
  };
  Extent extent() const;

  void CopyOut(uint64_t offset, size_t bytes, char* out) const;

 private:
  void WriteHeader(uint64_t offset, std::string_view bytes);

  std::string key_;
  char* segment_ = nullptr;
  mutable std::mutex mutex_;
  uint64_t header_version_ = 1;
  std::set<uint64_t> ends_;
};

}  // namespace muster::spectra
