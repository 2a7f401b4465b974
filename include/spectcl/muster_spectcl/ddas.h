// Built events of XIA Pixie-16 hits.
#pragma once

#include <muster_spectcl/core.h>

#pragma GCC visibility push(default)

namespace DAQ {
namespace DDAS {

// Later versions spell Get as get.
#define MUSTER_HIT_FIELD(Type, Name)                \
 public:                                            \
  const Type& get##Name() const { return m##Name; } \
  const Type& Get##Name() const { return m##Name; } \
                                                    \
 private:                                           \
  Type m##Name {}

// Times are in ns, but for the raw TimeHigh, TimeLow and TimeCFD.
class DDASHit {
  friend class CDDASBuiltUnpacker;

  MUSTER_HIT_FIELD(uint32_t, CrateID);
  MUSTER_HIT_FIELD(uint32_t, SlotID);
  MUSTER_HIT_FIELD(uint32_t, ChannelID);
  MUSTER_HIT_FIELD(uint32_t, Energy);
  MUSTER_HIT_FIELD(double, Time);
  MUSTER_HIT_FIELD(uint32_t, TimeHigh);
  MUSTER_HIT_FIELD(uint32_t, TimeLow);
  MUSTER_HIT_FIELD(uint32_t, TimeCFD);
  MUSTER_HIT_FIELD(uint64_t, CoarseTime);
  MUSTER_HIT_FIELD(uint32_t, FinishCode);
  MUSTER_HIT_FIELD(uint32_t, OverflowCode);
  MUSTER_HIT_FIELD(uint32_t, ModMSPS);
  MUSTER_HIT_FIELD(uint32_t, CFDFailBit);
  MUSTER_HIT_FIELD(uint64_t, ExternalTimestamp);
  MUSTER_HIT_FIELD(std::vector<uint16_t>, Trace);
  MUSTER_HIT_FIELD(std::vector<uint32_t>, EnergySums);
  MUSTER_HIT_FIELD(std::vector<uint32_t>, QDCSums);

 public:
  uint32_t getTraceLength() const { return static_cast<uint32_t>(mTrace.size()); }
  uint32_t GetTraceLength() const { return getTraceLength(); }
};

#undef MUSTER_HIT_FIELD

class CParameterMapper {
 public:
  virtual ~CParameterMapper();

  // Once for each event, even with no hits.
  virtual void mapToParameters(const std::vector<DDASHit>& hits, CEvent& event) = 0;
};

// Decodes one hit from each fragment of those sources. It owns the mapper, and deletes it.
class CDDASBuiltUnpacker : public CEventProcessor {
 public:
  CDDASBuiltUnpacker(const std::set<uint32_t>& sources, CParameterMapper& mapper)
      : sources_(sources), mapper_(&mapper) {}
  CDDASBuiltUnpacker(const CDDASBuiltUnpacker&) = delete;
  CDDASBuiltUnpacker& operator=(const CDDASBuiltUnpacker&) = delete;
  ~CDDASBuiltUnpacker() override;

  Bool_t operator()(const Address_t body, CEvent& event, CAnalyzer& analyzer, CBufferDecoder& decoder) override;

 private:
  void AddHit(const char* body, size_t bytes, bool swapped);

  std::set<uint32_t> sources_;
  CParameterMapper* mapper_;
  std::vector<DDASHit> hits_;
};

}  // namespace DDAS
}  // namespace DAQ

#pragma GCC visibility pop
