// What commands do beyond editing the catalog and running the source. They are for the root's thread, and throw Error.
#pragma once

#include "spectra/display/mirror_server.h"
#include "spectra/model/measure.h"
#include "spectra/model/spectrum_file.h"
#include "spectra/roles/root.h"

namespace muster::spectra {

// The release whose commands these are.
inline constexpr std::string_view kSpecTclVersion = "7.0-001";
inline constexpr std::string_view kTreeParameterVersion = "2.2";

// Counts. During a run, reading gives them as they were a moment ago.

// Any thread of rank 0 may call it, with a worker of its own.
Histogram FetchContents(SinkLine& sink, Worker& worker, uint32_t id);

Histogram ContentsOf(Root& root, const std::string& spectrum);
Histogram::Outliers OutliersOf(Root& root, const std::string& spectrum);

// `at` is x, or x and y. Returns the count, from before any `count` replaced it.
Count AccessChannel(Root& root, const std::string& spectrum, const std::vector<int64_t>& at,
                    std::optional<int64_t> count = {});

// `how` is one of the kClear kinds. If any name is unknown, nothing is cleared.
void ClearSpectra(Root& root, const std::vector<std::string>& spectra, Request::Kind how = Request::Kind::kClear);

// Over a slice or a contour.
Integral IntegrateGate(Root& root, const std::string& spectrum, const std::string& gate);

// An empty `contour` is none.
void MakeProjection(Root& root, const std::string& source, const std::string& name, const std::string& direction,
                    const std::string& contour, bool snapshot);

// Spectrum files.

enum class FileFormat : uint8_t { kAscii, kJson };
FileFormat ParseFileFormat(const std::string& name);

struct ReadOptions {
  FileFormat format = FileFormat::kAscii;
  bool snapshot = true;
  bool replace = false;
  bool bind = true;
};

// They all hold the same events.
void WriteSpectra(Root& root, const std::vector<std::string>& spectra, FileFormat format, WriteText write);
void WriteSpectrumFile(Root& root, const std::vector<std::string>& spectra, FileFormat format, const std::string& path);

// These return the names that the spectra were given. `origin` is for messages.
std::vector<std::string> ReadSpectra(Root& root, std::istream& in, const std::string& origin,
                                     const ReadOptions& options);
std::vector<std::string> ReadSpectrumFile(Root& root, const std::string& path, const ReadOptions& options);

// Display memory.

// Binds all that fit, even if it then throws for one that does not.
void BindSpectra(Root& root, const std::vector<std::string>& spectra);

// If it is full, that is only a warning.
void BindIfRoom(Root& root, const Spectrum& spectrum);

// The first call makes the segment.
std::string DisplayKey(Root& root);

// Returns the port.
int OpenMirror(Root& root, const std::string& address, int port);
std::vector<Mirror> MirrorsOf(Root& root);

// Filters.

void EnableFilter(Root& root, const std::string& name);
void DisableFilter(Root& root, const std::string& name);
void DeleteFilter(Root& root, const std::string& name);
void SetFilterFile(Root& root, const std::string& name, const std::string& path);
void SetFilterFormat(Root& root, const std::string& name, const std::string& format);
inline std::string NameOf(FilterFormat format) { return format == FilterFormat::kXdr ? "xdr" : "FRIBPipe"; }

// Sources.

// As `attach -list` does.
std::string DescribeSource(const SourceSpec& source);
void CheckSourceFormat(const std::string& format);

// For data that does not show its own.
void SetRingFormat(Root& root, const std::string& major);

// Fits.

// `low` and `high` are channels. `peaks` is for FitType::kPeaks.
void CreateFit(Root& root, const std::string& name, const std::string& spectrum, int64_t low, int64_t high,
               const std::string& type, const PeakGuesses& peaks);

// A fit that fails keeps its earlier results.
void UpdateFits(Root& root, const std::string& pattern);

}  // namespace muster::spectra
