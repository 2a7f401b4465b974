// A tailored SpecTcl that uses what the example does not, in the older style. An event's first word says what to do.
#include <CPhysicsEventItem.h>
#include <CRingItemFactory.h>
#include <DDASBuiltUnpacker.h>
#include <FragmentIndex.h>
#include <TclGrammerApp.h>

#include <csignal>
#include <memory>

namespace {

CTreeParameter value("value");
CTreeParameter wide("wide", 64);
CTreeParameterArray pair("pair", 12, 2, 9);
CTreeVariable seen("seen", 0, "events");
CTreeVariable gain("gain", 2, "");

Bool_t Say(const std::string& what) {
  std::cout << what << '\n' << std::flush;
  return kfTRUE;
}

class Words : public CEventProcessor {
 public:
  Bool_t OnAttach(CAnalyzer&) override { return Say("attach"); }
  Bool_t OnInitialize() override {
    late_.Initialize("late", 64, 0, 64, "ns");
    late_.Bind();
    gain += std::stod(gpTCLApplication->getInterpreter()->Eval("lindex [append ::extra { 0}] 0"));
    return Say("initialize " + std::to_string(static_cast<int>(gain)));
  }
  Bool_t OnEventSourceOpen(std::string name) override { return Say("open " + name); }
  Bool_t OnEventSourceEOF() override { return Say("eof"); }
  Bool_t OnBegin(CAnalyzer&, CBufferDecoder& decoder) override {
    value = 1;  // In no event.
    return Say("begin " + std::to_string(decoder.getRun()) + " " + decoder.getTitle());
  }
  Bool_t OnEnd(CAnalyzer&, CBufferDecoder& decoder) override {
    return Say("end " + std::to_string(decoder.getBufferType()));
  }
  Bool_t OnOther(UInt_t type, CAnalyzer&, CBufferDecoder& decoder) override {
    return type != SCALERBF || Say("scalers " + std::to_string(decoder.getEntityCount()));
  }

  Bool_t operator()(const Address_t body, CEvent& event, CAnalyzer&, CBufferDecoder& decoder) override {
    const TranslatorPointer<UShort_t> word(*decoder.getBufferTranslator(), body);
    ++seen;
    if (value.isValid() || event[7000].isValid()) throw std::string("the last event has left something");
    switch (*word) {
      case 1: value = word[1] * gain; break;
      case 2: return value = 3, kfFALSE;
      case 3: value += 1; break;
      case 4: pair[11] = 1; break;
      case 5: event[100] = event[7000] = word[1]; break;
      case 6: event[value.getId()] = 5, value.Reset(), value = 6, late_ = value++; break;
      case 7: std::raise(SIGSEGV); break;
      case 8: std::exit(0);
      default: break;
    }
    return kfTRUE;
  }

 private:
  CTreeParameter late_;
} words;

class Energies : public DAQ::DDAS::CParameterMapper {
 public:
  void mapToParameters(const std::vector<DAQ::DDAS::DDASHit>& hits, CEvent&) override {
    for (const DAQ::DDAS::DDASHit& hit : hits) {
      printf("%u %u %u %.3f %zu\n", 256 * hit.getCrateID() + 16 * hit.GetSlotID() + hit.getChannelID(), hit.getEnergy(),
             hit.GetModMSPS(), hit.getTime(), hit.GetTrace().size());
    }
  }
};

class Fragments : public CEventProcessor {
 public:
  Bool_t operator()(const Address_t, CEvent&, CAnalyzer&, CBufferDecoder& decoder) override {
    const std::unique_ptr<CRingItem> item(
        CRingItemFactory::createRingItem(dynamic_cast<CRingBufferDecoder&>(decoder).getItemPointer()));
    for (const FragmentInfo& fragment :
         FragmentIndex(static_cast<uint16_t*>(dynamic_cast<CPhysicsEventItem&>(*item).getBodyPointer())))
      Say(std::to_string(fragment.s_sourceId) + ":" + std::to_string(*fragment.s_itembody));
    return kfTRUE;
  }
} fragments;

class App : public CTclGrammerApp {
 public:
  void AddCommands(CTCLInterpreter& interpreter) override { interpreter.Eval("proc own {} {return mine}"); }
  void CreateAnalysisPipeline(CAnalyzer&) override {
    static DAQ::DDAS::CDDASBuiltUnpacker ddas({0, 1, 2, 3}, *new Energies);
    RegisterEventProcessor(words, "words");
    RegisterEventProcessor(ddas, "ddas");
    RegisterEventProcessor(fragments);
  }
} app;

}  // namespace

CTCLApplication* gpTCLApplication = &app;
