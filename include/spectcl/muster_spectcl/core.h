// Event processors, and the application that registers them. Each of SpecTcl's core headers is this one.
#pragma once

#include <muster_spectcl/arrays.h>
#include <muster_spectcl/buffers.h>

struct Tcl_Interp;

#pragma GCC visibility push(default)

// Only pointers and references to these are of use.
class CEventSink {};
class CHistogrammer : public CEventSink {};
class CSpectrum;
class CParameter;

// For code that throws or catches them.
class CException : public std::runtime_error {
 public:
  explicit CException(const std::string& reason) : std::runtime_error(reason) {}

  virtual const char* ReasonText() const { return what(); }
};
class CTreeException : public CException {
 public:
  using CException::CException;
};

class CAnalyzer {
 public:
  virtual ~CAnalyzer();
};

// A ring item holds one event, so its size changes nothing.
class CTclAnalyzer : public CAnalyzer {
 public:
  ~CTclAnalyzer() override;

  void SetEventSize(UInt_t bytes) { bytes_ = bytes; }
  void IncrementEventSize(UInt_t bytes = 2) { bytes_ += bytes; }
  UInt_t GetEventSize() const { return bytes_; }

 private:
  UInt_t bytes_ = 0;
};

// False keeps a call from later processors. For an event that rejects it, and so does any exception.
class CEventProcessor {
 public:
  virtual ~CEventProcessor();

  // `body` follows the item's body header.
  virtual Bool_t operator()(const Address_t /*body*/, CEvent&, CAnalyzer&, CBufferDecoder&) { return kfTRUE; }

  virtual Bool_t OnAttach(CAnalyzer&) { return kfTRUE; }
  virtual Bool_t OnDetach(CAnalyzer&) { return kfTRUE; }
  // After the RC files. False takes the processor out.
  virtual Bool_t OnInitialize() { return kfTRUE; }
  virtual Bool_t OnEventSourceOpen(std::string /*name*/) { return kfTRUE; }
  virtual Bool_t OnEventSourceEOF() { return kfTRUE; }
  virtual Bool_t OnBegin(CAnalyzer&, CBufferDecoder&) { return kfTRUE; }
  virtual Bool_t OnEnd(CAnalyzer&, CBufferDecoder&) { return kfTRUE; }
  virtual Bool_t OnPause(CAnalyzer&, CBufferDecoder&) { return kfTRUE; }
  virtual Bool_t OnResume(CAnalyzer&, CBufferDecoder&) { return kfTRUE; }
  virtual Bool_t OnOther(UInt_t /*type*/, CAnalyzer&, CBufferDecoder&) { return kfTRUE; }
};

// muster reads filter files by itself. Their events go only to the processors that are registered after one of these.
class CFilterEventProcessor : public CEventProcessor {
 public:
  ~CFilterEventProcessor() override;
};

// The root's, for the application's hooks and OnInitialize. On other ranks, Eval gives what it gave in the root.
class CTCLInterpreter {
 public:
  std::string Eval(const std::string& script);
  std::string GlobalEval(const std::string& script) { return Eval(script); }
  void EvalFile(const std::string& path);
  Tcl_Interp* getInterpreter();
};

class CTCLApplication {
 public:
  virtual ~CTCLApplication();
  CTCLInterpreter* getInterpreter();
};
extern CTCLApplication* gpTCLApplication;

// A program has one object of a class that derives from this.
class CTclGrammerApp : public CTCLApplication {
 public:
  CTclGrammerApp();
  ~CTclGrammerApp() override;

  static CTclGrammerApp* m_pInstance;
  static CTclGrammerApp* getInstance() { return m_pInstance; }

  // Calls the hooks, in the order in which they stand here. The Init files have been read by then.
  virtual int operator()();

  virtual void BindTCLVariables(CTCLInterpreter&) {}
  virtual void SourceLimitScripts(CTCLInterpreter&) {}
  virtual void SetLimits() {}
  virtual void CreateHistogrammer() {}
  virtual void CreateDisplays() {}
  virtual void SelectDisplayer() {}
  virtual void SelectDisplayer(UInt_t /*megabytes*/, CHistogrammer&) {}  // Never called.
  virtual void SetUpDisplay() {}
  virtual void SetupTestDataSource() {}
  virtual void CreateAnalyzer(CEventSink*) {}
  virtual void SelectDecoder(CAnalyzer&) {}
  virtual void AddCommands(CTCLInterpreter&) {}
  virtual void SetupRunControl() {}
  virtual void CreateAnalysisPipeline(CAnalyzer&) = 0;
  virtual void SourceFunctionalScripts(CTCLInterpreter&);  // Reads the RC files.

  // Appends it to the pipeline, and calls its OnAttach. It must outlive the analysis.
  void RegisterEventProcessor(CEventProcessor& processor, const char* name = nullptr);
};

class SpecTcl {
 public:
  static SpecTcl* getInstance();

  void AddEventProcessor(CEventProcessor& processor, const char* name = nullptr);
  CTCLInterpreter* getInterpreter();
  CAnalyzer* GetAnalyzer();
};

#pragma GCC visibility pop
