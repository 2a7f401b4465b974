// An experiment's code as it is written for SpecTcl. It reads the runs of `muster gen events`, whose events are a count
// of 16-bit words and then the values.
#include <EventProcessor.h>
#include <TclGrammerApp.h>
#include <TranslatorPointer.h>
#include <TreeParameter.h>
#include <config.h>

namespace {

CTreeParameterArray raw("event.raw", 4096, 0.0, 4096.0, "channels", 10, 0);
CTreeParameter sum("event.sum", 8192, 0.0, 8192.0, "arbitrary");
CTreeVariable w1("vars.w1", 1.0, "arbitrary/chan");
CTreeVariable w2("vars.w2", 1.0, "arbitrary/chan");

class Unpacker : public CEventProcessor {
 public:
  Bool_t operator()(const Address_t body, CEvent&, CAnalyzer&, CBufferDecoder& decoder) override {
    TranslatorPointer<UShort_t> word(*decoder.getBufferTranslator(), body);
    const UInt_t words = *word++;
    if (words == 0 || 2 * words > decoder.getBodySize()) return kfFALSE;
    const Int_t values = std::min(words - 1, raw.size());
    for (Int_t i = 0; i < values; ++i) raw[i] = *word++;
    return kfTRUE;
  }
} unpacker;

class Adder : public CEventProcessor {
 public:
  Bool_t operator()(const Address_t, CEvent&, CAnalyzer&, CBufferDecoder&) override {
    if (raw[0].isValid() && raw[1].isValid()) sum = raw[0] * w1 + raw[1] * w2;
    return kfTRUE;
  }
} adder;

class TelescopeApp : public CTclGrammerApp {
 public:
  void CreateAnalysisPipeline(CAnalyzer&) override {
    RegisterEventProcessor(unpacker, "raw");
    RegisterEventProcessor(adder, "sum");
  }
} app;

}  // namespace

CTclGrammerApp* CTclGrammerApp::m_pInstance = &app;
CTCLApplication* gpTCLApplication;
