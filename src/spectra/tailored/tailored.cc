#include "spectra/tailored/tailored.h"

#include <dlfcn.h>
#include <tcl.h>

#include <filesystem>

#include <fmt/core.h>

#include "spectra/analysis/plugin.h"
#include "spectra/interp/interp.h"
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

  void Initialise() {
    if (!processor_->OnInitialize()) processor_ = &none_;
  }

  void Define(const Definitions& definitions, SlotNames& names) override {
    registry_.Define(definitions, names);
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
  uint64_t attachment_ = 0;
};

Tailored::Tailored() {
  find_linked_processor = [](const Processing& processing, uint32_t entry) -> BuiltInProcessor& {
    Tailored& program = Get();
    if (program.stage_ != Stage::kStarted) program.FollowRoot(processing.start_up);
    return *program.adapters_.at(entry);
  };
}

Tailored::~Tailored() = default;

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
  stages_ = stages;
  RunApplication();
}

void Tailored::FollowRoot(const StartUpRecord& record) {
  record_ = record;
  RunApplication();
  InitialiseProcessors();
}

void Tailored::InitialiseProcessors() {
  if (stage_ != Stage::kRegistered) return;
  stage_ = Stage::kInitialising;
  TreeRegistry& registry = TreeRegistry::Get();
  if (is_root()) record_.variables = stages_.catalog->Snapshot().variables;
  registry.TakeValues(record_.variables);
  for (size_t entry = 0; entry < adapters_.size(); ++entry)
    InProcessor(names_[entry], [&] { adapters_[entry]->Initialise(); });
  stage_ = Stage::kStarted;
  if (!is_root()) return;
  registry.DeclareIn(stages_.catalog);
  stages_.catalog->EditProcessing().start_up = record_;
}

void Tailored::RunApplication() {
  if (application_ == nullptr) throw Error("this program has no object of a class that derives from CTclGrammerApp");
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
  if (stage_ != Stage::kRegistering)
    throw std::string("a processor is registered after CreateAnalysisPipeline has returned");
  std::string own = name != nullptr ? name : fmt::format("Anonymous::{}", names_.size());
  if (std::ranges::count(names_, own) > 0) own += fmt::format("::{}", names_.size());
  names_.push_back(own);
  has_filter_processor_ |= dynamic_cast<CFilterEventProcessor*>(&processor) != nullptr;
  adapters_.push_back(std::make_unique<Adapter>(*this, processor));
  InProcessor(own, [&] { processor.OnAttach(analyzer); });
}

void Tailored::EndRegistering() {
  stage_ = Stage::kRegistered;
  TreeRegistry::Get().DeclareIn(stages_.catalog);
  if (!is_root()) return;
  Processing& processing = stages_.catalog->EditProcessing();
  for (uint32_t entry = 0; entry < names_.size(); ++entry)
    UseStep(processing, {.kind = Step::Kind::kLinked, .name = names_[entry], .entry = entry});
  processing.reads_parameter_items = true;
}

void Tailored::RequireStartUp() const {
  if (stage_ == Stage::kStarted)
    throw std::string("the Tcl interpreter can be used only until OnInitialize has returned");
}

std::string Tailored::AskTcl(FunctionRef<std::string(Interp&)> ask) {
  RequireStartUp();
  if (!is_root()) {
    if (answers_given_ == record_.answers.size()) throw std::string("it asks Tcl for more on this rank than on rank 0");
    const std::optional<std::string>& answer = record_.answers[answers_given_++];
    return answer ? *answer : throw Error("a Tcl command has failed on rank 0");
  }
  const size_t place = record_.answers.size();
  record_.answers.emplace_back();
  std::string answer = ask(*stages_.interp);
  return *(record_.answers[place] = std::move(answer));
}

Tcl_Interp* Tailored::RawInterpreter() {
  RequireStartUp();
  if (raw_ == nullptr && is_root()) {
    stages_.warn_on_ranks(
        "the program uses Tcl's C interface, which on other ranks has an empty interpreter; what their processors need "
        "must come through tree variables or CTCLInterpreter::Eval");
    raw_ = stages_.interp->raw();
  } else if (raw_ == nullptr) {
    StartTcl();
    raw_ = Tcl_CreateInterp();
  }
  return raw_;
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
