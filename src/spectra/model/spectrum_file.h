// SpecTcl's ASCII and JSON spectrum files. docs/spectra.md describes them.
#pragma once

#include <istream>

#include "base/function_ref.h"
#include "spectra/model/histogram.h"
#include "spectra/model/spectrum_set.h"

namespace muster::spectra {

// Nothing in it has been checked against the rest. Its size follows the file's, not that of the axes.
struct SavedSpectrum {
  SpectrumSpec spec;
  std::vector<ChannelCount> channels;
  bool lacks_y_limits = false;  // So that axis is in channels.
};

using WriteText = FunctionRef<void(std::string_view)>;

// The axes are the histogram's.
void WriteAscii(const SpectrumSpec& spec, const Histogram& histogram, uint32_t unix_time, WriteText write);

// One element of a file's array.
void WriteJson(const SpectrumSpec& spec, const Histogram& histogram, WriteText write);

// Reads one spectrum, and the blanks after it. A fault throws Error, which counts lines from where `in` was.
SavedSpectrum ReadAscii(std::istream& in);

// Reads to the end: one array, or several in a row.
std::vector<SavedSpectrum> ReadJson(std::istream& in);

// Throws if a channel lies outside the axes, or has more counts than its type holds.
void CheckChannels(const SavedSpectrum& saved);

// All the spectra of a file in either format, with their channels checked.
std::vector<SavedSpectrum> ReadWholeFile(const std::string& path);

}  // namespace muster::spectra
