// What buffers.h, ring_items.h and ddas.h do not do inline.
#include <muster_spectcl/ddas.h>
#include <muster_spectcl/ring_items.h>

#include "formats/ring/ring_item.h"
#include "spectra/analysis/decoders/ddas_hit.h"
#include "spectra/tailored/tailored.h"

using muster::RingFields;
using muster::RingHeader;
using muster::RingItem;
using muster::RingType;

namespace {

// NSCLDAQ's classes are for a format with body headers.
RingItem ItemAt(const void* item, int format = 11) {
  const char* const bytes = static_cast<const char*>(item);
  return {{bytes, RingHeader(bytes).size}, format};
}

muster::BodyHeader BodyHeaderOf(const CRingItem& item) {
  if (!item.hasBodyHeader()) throw std::string("the item has no body header");
  return *ItemAt(item.getItemPointer()).body_header();
}

uint16_t* WordsAt(const char* bytes) { return reinterpret_cast<uint16_t*>(const_cast<char*>(bytes)); }

std::vector<uint32_t> WordsOf(RingFields fields) {
  std::vector<uint32_t> words(fields.size() / 4);
  for (size_t i = 0; i < words.size(); ++i) words[i] = fields.u32(4 * i);
  return words;
}

}  // namespace

CBufferDecoder::~CBufferDecoder() = default;
CRingBufferDecoder::~CRingBufferDecoder() = default;

UInt_t CBufferDecoder::getBufferType() const {
  const RingType type = ItemAt(getBuffer()).type();
  switch (type) {
    case RingType::kPhysicsEvent: return DATABF;
    case RingType::kScalers:
    case RingType::kTimestampedScalers: return SCALERBF;
    case RingType::kMonitoredVariables: return RUNVARBF;
    case RingType::kPacketTypes: return PKTDOCBF;
    default: return static_cast<UInt_t>(type) + (type <= RingType::kResumeRun ? BEGRUNBF - 1 : 0);
  }
}

UInt_t CBufferDecoder::getEntityCount() const {
  const RingItem item = ItemAt(getBuffer(), format_);
  if (item.type() == RingType::kScalers || item.type() == RingType::kTimestampedScalers)
    return item.AsScalers().counts.size();
  return item.type() == RingType::kPacketTypes || item.type() == RingType::kMonitoredVariables ? item.AsStrings().size()
                                                                                               : 1;
}

bool CRingBufferDecoder::hasBodyHeader() const { return ItemAt(getBuffer(), format_).any_source().has_value(); }

CRingItem::CRingItem(const void* item)
    : bytes_(static_cast<const char*>(item),
             static_cast<const char*>(item) + RingHeader(static_cast<const char*>(item)).size) {}
CRingItem::~CRingItem() = default;
CPhysicsEventItem::~CPhysicsEventItem() = default;

uint32_t CRingItem::type() const { return RingHeader(bytes_.data()).type; }
bool CRingItem::hasBodyHeader() const { return ItemAt(bytes_.data()).any_source().has_value(); }
uint64_t CRingItem::getEventTimestamp() const { return BodyHeaderOf(*this).timestamp; }
uint32_t CRingItem::getSourceId() const { return BodyHeaderOf(*this).source; }
uint32_t CRingItem::getBarrierType() const { return BodyHeaderOf(*this).barrier; }
void* CRingItem::getBodyPointer() const { return WordsAt(ItemAt(bytes_.data()).any_body().bytes().data()); }
size_t CRingItem::getBodySize() const { return ItemAt(bytes_.data()).any_body().size(); }

CRingItem* CRingItemFactory::createRingItem(const void* item) {
  return ItemAt(item).type() == RingType::kPhysicsEvent ? new CPhysicsEventItem(item) : new CRingItem(item);
}

FragmentIndex::FragmentIndex(uint16_t* body) {
  const char* const bytes = reinterpret_cast<char*>(body);
  // `body` may be in a copy of the event, but is no longer than that.
  const size_t most = muster::spectra::Tailored::Get().body_bytes();
  const RingFields built({bytes, most < 4 ? 0 : std::min<size_t>(muster::Load<uint32_t>(bytes), most)}, false);
  if (!muster::IsBuilt(built)) throw muster::Unreadable("it is not a built event");
  muster::ForEachFragment(built, [&](const muster::Fragment& fragment) {
    const std::string_view payload = fragment.payload.bytes();
    const bool is_item = payload.size() >= RingHeader::kBytes + 4;
    fragments_.push_back({fragment.timestamp, fragment.source, static_cast<uint32_t>(payload.size()),
                          muster::Load<uint32_t>(payload.data() - 4), WordsAt(payload.data()),
                          WordsAt(is_item ? RingItem(payload, 11).any_body().bytes().data() : payload.data())});
  });
}

namespace DAQ::DDAS {

CParameterMapper::~CParameterMapper() = default;
CDDASBuiltUnpacker::~CDDASBuiltUnpacker() { delete mapper_; }

Bool_t CDDASBuiltUnpacker::operator()(const Address_t body, CEvent& event, CAnalyzer& /*analyzer*/,
                                      CBufferDecoder& decoder) {
  const bool swapped = decoder.getBufferTranslator()->isSwapped();
  hits_.clear();
  const bool is_built = muster::ForEachPayload({{static_cast<char*>(body), decoder.getBodySize()}, swapped}, 11,
                                               [&](const RingItem& item, uint32_t source) {
                                                 const RingFields hit = item.body();
                                                 if (sources_.contains(source))
                                                   AddHit(hit.bytes().data(), hit.size(), hit.swapped());
                                                 return true;
                                               });
  if (!is_built) throw muster::Unreadable("it is not a built event");
  mapper_->mapToParameters(hits_, event);
  return kfTRUE;
}

void CDDASBuiltUnpacker::AddHit(const char* body, size_t bytes, bool swapped) {
  const RingFields words({body, bytes}, swapped);
  muster::spectra::DdasHit parsed;
  if (const char* const cause = parsed.Parse(words)) throw muster::Unreadable(cause);
  DDASHit& hit = hits_.emplace_back();
  hit.mCrateID = parsed.address / 256;
  hit.mSlotID = parsed.address / 16 % 16;
  hit.mChannelID = parsed.address % 16;
  hit.mEnergy = parsed.energy;
  hit.mTime = static_cast<double>(parsed.coarse_ns) + parsed.cfd_ns;
  hit.mCoarseTime = parsed.coarse_ns;
  hit.mModMSPS = words.u32(4) & 0xFFFF;
  hit.mTimeLow = words.u32(12);
  hit.mTimeHigh = words.u32(16) & 0xFFFF;
  hit.mTimeCFD = words.u32(16) >> 16 & (hit.mModMSPS == 100 ? 0x7FFF : hit.mModMSPS == 250 ? 0x3FFF : 0x1FFF);
  hit.mCFDFailBit = parsed.cfd_failed ? 1 : 0;
  hit.mFinishCode = parsed.piled_up ? 1 : 0;
  hit.mOverflowCode = words.u32(20) >> 31;
  hit.mEnergySums = WordsOf(parsed.energy_sums);
  hit.mQDCSums = WordsOf(parsed.qdc_sums);
  if (parsed.external_clock.size() > 0)
    hit.mExternalTimestamp = uint64_t{parsed.external_clock.u32(4)} << 32 | parsed.external_clock.u32(0);
  for (const uint32_t samples : WordsOf(parsed.trace))
    hit.mTrace.insert(hit.mTrace.end(), {static_cast<uint16_t>(samples), static_cast<uint16_t>(samples >> 16)});
}

}  // namespace DAQ::DDAS
