#pragma once

#include <thread>

#include "spectra/spectra.h"
#include "spectra/tailored/tree_registry.h"

namespace muster::spectra {

// The one application of a tailored program, and its processors.
class Tailored final : public Tailoring {
 public:
  static Tailored& Get();

  std::string home() const override;
  void StartUp(const Stages& stages) override;

  // For the application's base class.
  void set_application(CTclGrammerApp* application) { application_ = application; }
  void Register(CEventProcessor& processor, const char* name);
  void EndRegistering();
  void ReadRcFiles() const { stages_.read_rc_files(); }

  // Null on all ranks but the first. Throws std::string on any thread but the root's.
  Interp* interp() const;

  CTCLInterpreter interpreter;
  CTclAnalyzer analyzer;

 private:
  class Adapter;

  void Show(const char* item, RingFields body, int format) {
    decoder_.translator_.item_ = const_cast<char*>(item);
    decoder_.translator_.swapped_ = body.swapped();
    decoder_.body_ = const_cast<char*>(body.bytes().data());
    decoder_.body_bytes_ = body.size();
    decoder_.format_ = format;
  }
  void Follow(const RingItem& item);

  CTclGrammerApp* application_ = nullptr;
  Stages stages_;
  std::thread::id starting_thread_;
  std::vector<std::string> names_;
  bool is_registering_ = true;
  bool has_filter_processor_ = false;
  CRingBufferDecoder decoder_;
};

}  // namespace muster::spectra
