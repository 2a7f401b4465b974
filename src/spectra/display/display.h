#pragma once

#include "base/function_ref.h"
#include "spectra/display/mirror_server.h"
#include "storage/child_process.h"

namespace muster::spectra {

// What the sink offers to SpecTcl's displayers. Each part is made when it is first asked for.
class Display {
 public:
  void Bind(uint32_t id, const BoundSpectrum& spectrum);
  void Unbind(uint32_t slot);

  // The spectrum's counts have changed.
  void Touch(uint32_t id);

  // Brings display memory up to date. Unless it `must`, it keeps that to a small part of the time.
  void Refresh(FunctionRef<const Histogram&(uint32_t id)> histogram_of, bool must);

  // Returns the key.
  const std::string& OpenMemory(uint64_t area_bytes);

  // Requires OpenMemory. Returns the port.
  int OpenMirror(const std::string& address, int port);
  MirrorServer* mirror() { return mirror_ ? &*mirror_ : nullptr; }

  // It is ended with this object.
  void StartDisplayer(const std::vector<std::string>& words) {
    displayer_.emplace(words, ChildProcess::Options{.own_group = true});
  }

 private:
  using Clock = std::chrono::steady_clock;

  std::map<uint32_t, BoundSpectrum> bound_;
  std::map<uint32_t, uint32_t> id_in_slot_;
  std::set<uint32_t> stale_;
  std::set<uint32_t> stale_statistics_;
  Clock::time_point next_refresh_;
  Clock::time_point next_statistics_;
  std::optional<DisplayMemory> memory_;
  std::optional<MirrorServer> mirror_;
  std::optional<ChildProcess> displayer_;
};

}  // namespace muster::spectra
