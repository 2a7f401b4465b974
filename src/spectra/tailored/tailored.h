#pragma once

#include "spectra/spectra.h"
#include "spectra/tailored/tree_registry.h"

namespace muster::spectra {

// The one application of a tailored program, and its processors.
class Tailored final : public Tailoring {
 public:
  static Tailored& Get();

  std::string home() const override;
  void StartUp(const Stages& stages) override;
  void InitialiseProcessors() override;

  // For the application's base class.
  void set_application(CTclGrammerApp* application) { application_ = application; }
  void Register(CEventProcessor& processor, const char* name);
  void EndRegistering();
  void ReadRcFiles() const { stages_.read_rc_files(); }

  // For CTCLInterpreter. On other ranks, `ask` is not called and the root's answer is given. Both throw std::string
  // once start-up is over.
  std::string AskTcl(FunctionRef<std::string(Interp&)> ask);
  Tcl_Interp* RawInterpreter();

  // Of the event that is being analysed.
  size_t body_bytes() const { return decoder_.body_bytes_; }

  CTCLInterpreter interpreter;
  CTclAnalyzer analyzer;

 private:
  class Adapter;

  Tailored();
  ~Tailored() override;

  bool is_root() const { return stages_.catalog != nullptr; }
  void RunApplication();
  void FollowRoot(const StartUpRecord& record);
  void RequireStartUp() const;

  void Show(const char* item, RingFields body, int format) {
    decoder_.translator_.item_ = const_cast<char*>(item);
    decoder_.translator_.swapped_ = body.swapped();
    decoder_.body_ = const_cast<char*>(body.bytes().data());
    decoder_.body_bytes_ = body.size();
    decoder_.format_ = format;
  }
  void Follow(const RingItem& item);

  CTclGrammerApp* application_ = nullptr;
  Stages stages_{.read_rc_files = [] {}};
  StartUpRecord record_;
  size_t answers_given_ = 0;
  Tcl_Interp* raw_ = nullptr;
  std::vector<std::unique_ptr<Adapter>> adapters_;
  std::vector<std::string> names_;
  enum class Stage : uint8_t { kRegistering, kRegistered, kInitialising, kStarted } stage_ = Stage::kRegistering;
  bool has_filter_processor_ = false;
  CRingBufferDecoder decoder_;
};

}  // namespace muster::spectra
