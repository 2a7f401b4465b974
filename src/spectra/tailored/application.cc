// What core.h does not do inline, and the program's main.
#include <filesystem>

#include "spectra/interp/interp.h"
#include "spectra/tailored/tailored.h"

using muster::spectra::Interp;
using muster::spectra::Tailored;

// A program's own definitions of these two take their place.
[[gnu::weak]] CTclGrammerApp* CTclGrammerApp::m_pInstance = nullptr;
[[gnu::weak]] CTCLApplication* gpTCLApplication = nullptr;

CAnalyzer::~CAnalyzer() = default;
CTclAnalyzer::~CTclAnalyzer() = default;
CEventProcessor::~CEventProcessor() = default;
CFilterEventProcessor::~CFilterEventProcessor() = default;
CTCLApplication::~CTCLApplication() = default;
CTclGrammerApp::~CTclGrammerApp() = default;

std::string CTCLInterpreter::Eval(const std::string& script) {
  return Tailored::Get().AskTcl([&](Interp& interp) { return interp.Eval(script); });
}

void CTCLInterpreter::EvalFile(const std::string& path) {
  Tailored::Get().AskTcl([&](Interp& interp) { return interp.EvalFile(path), std::string(); });
}

Tcl_Interp* CTCLInterpreter::getInterpreter() { return Tailored::Get().RawInterpreter(); }

CTCLInterpreter* CTCLApplication::getInterpreter() { return &Tailored::Get().interpreter; }

CTclGrammerApp::CTclGrammerApp() { Tailored::Get().set_application(this); }

int CTclGrammerApp::operator()() {
  static CHistogrammer histogrammer;
  Tailored& program = Tailored::Get();
  BindTCLVariables(program.interpreter);
  SourceLimitScripts(program.interpreter);
  SetLimits();
  CreateHistogrammer();
  CreateDisplays();
  SelectDisplayer();
  SetUpDisplay();
  SetupTestDataSource();
  CreateAnalyzer(&histogrammer);
  SelectDecoder(program.analyzer);
  AddCommands(program.interpreter);
  SetupRunControl();
  CreateAnalysisPipeline(program.analyzer);
  program.EndRegistering();
  SourceFunctionalScripts(program.interpreter);
  return 0;
}

void CTclGrammerApp::SourceFunctionalScripts(CTCLInterpreter& /*interpreter*/) { Tailored::Get().ReadRcFiles(); }

void CTclGrammerApp::RegisterEventProcessor(CEventProcessor& processor, const char* name) {
  Tailored::Get().Register(processor, name);
}

SpecTcl* SpecTcl::getInstance() {
  static SpecTcl instance;
  return &instance;
}
void SpecTcl::AddEventProcessor(CEventProcessor& processor, const char* name) {
  Tailored::Get().Register(processor, name);
}
CTCLInterpreter* SpecTcl::getInterpreter() { return &Tailored::Get().interpreter; }
CAnalyzer* SpecTcl::GetAnalyzer() { return &Tailored::Get().analyzer; }

// The program's globals are made before main, where nothing catches what they throw.
[[gnu::constructor]] static void ExplainUncaughtFaults() {
  static const std::terminate_handler usual = std::set_terminate([] {
    try {
      if (std::current_exception()) throw;
    } catch (const std::string& fault) {
      fprintf(stderr, "muster: %s\n", fault.c_str());
      std::_Exit(1);
    } catch (...) {  // NOLINT(bugprone-empty-catch)
    }
    usual();
  });
}

[[gnu::visibility("default")]] int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  try {
    return muster::spectra::SpectraMain(std::filesystem::path(argv[0]).filename().native(),
                                        std::span(argv, argc).subspan(1), &Tailored::Get());
  } catch (const muster::Error& error) {
    return muster::EndWithoutJob("muster", error);
  }
}
