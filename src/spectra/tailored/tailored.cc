#include "spectra/tailored/tailored.h"

#include <dlfcn.h>

#include <filesystem>

#include <fmt/core.h>

#include "spectra/analysis/plugin.h"
#include "spectra/model/pipelines.h"

namespace muster::spectra {

// One CEventProcessor, as the worker sees it.
class Tailored::Adapter final : public BuiltInProcessor {
 public:
  Adapter(Tailored& program, CEventProcessor& processor)
      : program_(program),
        registry_(TreeRegistry::Get()),
        processor_(&processor),
        takes_decoded_(program.has_filter_processor_) {}

  void Define(const Definitions& definitions, SlotNames& names) override {
    registry_.Define(definitions, names);
    if (!std::exchange(is_initialised_, true) && !processor_->OnInitialize()) processor_ = &none_;
    if (std::exchange(attachment_, definitions.attachment.number) != definitions.attachment.number)
      processor_->OnEventSourceOpen(definitions.attachment.description);
  }

  void BeginTable(const TableEvents& /*events*/, EventTable& table) override { registry_.BeginTable(table); }

  bool event(Event& event) override {
    const auto& table = static_cast<EventTable&>(event);
    if (!takes_decoded_ && Load<RingType>(table.item_data() + 4) == RingType::kParameterData) [[unlikely]]
      return true;
    TreeRegistry::MoveTo(table.row());
    program_.Show(table.item_data(), table.body(), table.format());
    return (*processor_)(program_.decoder_.body_, registry_.event(), program_.analyzer, program_.decoder_);
  }

  bool Hear(const RingItem& item, uint64_t /*events_before*/) override {
    constexpr std::array kStateChanges = {&CEventProcessor::OnBegin, &CEventProcessor::OnEnd, &CEventProcessor::OnPause,
                                          &CEventProcessor::OnResume};
    TreeRegistry::LeaveEvents();
    program_.Follow(item);
    CBufferDecoder& decoder = program_.decoder_;
    const auto type = static_cast<uint32_t>(item.type());
    return type <= kStateChanges.size() ? (processor_->*kStateChanges[type - 1])(program_.analyzer, decoder)
                                        : processor_->OnOther(decoder.getBufferType(), program_.analyzer, decoder);
  }

  void EndSource() override {
    TreeRegistry::LeaveEvents();
    processor_->OnEventSourceEOF();
  }

  void TakeWrites(std::vector<VariableValue>& written) override { registry_.TakeWrites(written); }

 private:
  Tailored& program_;
  TreeRegistry& registry_;
  CEventProcessor none_;
  CEventProcessor* processor_;
  const bool takes_decoded_;
  bool is_initialised_ = false;
  uint64_t attachment_ = 0;
};

Tailored& Tailored::Get() {
  static Tailored program;
  return program;
}

std::string Tailored::home() const {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&Get), &library);
  return std::filesystem::canonical(library.dli_fname).parent_path().parent_path();
}

void Tailored::StartUp(const Stages& stages) {
  if (application_ == nullptr) throw Error("this program has no object of a class that derives from CTclGrammerApp");
  stages_ = stages;
  starting_thread_ = std::this_thread::get_id();
  if (CTclGrammerApp::m_pInstance == nullptr) CTclGrammerApp::m_pInstance = application_;
  gpTCLApplication = application_;
  try {
    (*application_)();
  } catch (const std::string& fault) {
    throw Error("the application could not start: " + fault);
  } catch (const char* fault) {
    throw Error(fmt::format("the application could not start: {}", fault));
  }
}

void Tailored::Register(CEventProcessor& processor, const char* name) {
  if (!is_registering_) throw std::string("a processor is registered after CreateAnalysisPipeline has returned");
  std::string own = name != nullptr ? name : fmt::format("Anonymous::{}", names_.size());
  if (std::ranges::count(names_, own) > 0) own += fmt::format("::{}", names_.size());
  names_.push_back(own);
  has_filter_processor_ |= dynamic_cast<CFilterEventProcessor*>(&processor) != nullptr;
  LinkedProcessors().push_back(std::make_unique<Adapter>(*this, processor));
  InProcessor(own, [&] { processor.OnAttach(analyzer); });
}

void Tailored::EndRegistering() {
  is_registering_ = false;
  TreeRegistry::Get().DeclareIn(stages_.catalog);
  if (stages_.catalog == nullptr) return;
  Processing& processing = stages_.catalog->EditProcessing();
  for (uint32_t entry = 0; entry < names_.size(); ++entry)
    UseStep(processing, {.kind = Step::Kind::kLinked, .name = names_[entry], .entry = entry});
  processing.reads_parameter_items = true;
}

Interp* Tailored::interp() const {
  if (stages_.interp != nullptr && std::this_thread::get_id() != starting_thread_)
    throw std::string("an event processor cannot use the Tcl interpreter, which runs on another thread");
  return stages_.interp;
}

void Tailored::Follow(const RingItem& item) {
  Show(item.data(), item.any_body(), item.format());
  if (item.type() == RingType::kEventCount) decoder_.triggers_ = item.AsEventCount().triggers;
  if (item.type() > RingType::kResumeRun) return;
  const StateChange change = item.AsStateChange();
  decoder_.run_ = change.run;
  decoder_.title_ = change.title;
}

}  // namespace muster::spectra
