// NSCLDAQ ring items, of formats 10, 11 and 12 and either byte order. Nothing in them is aligned.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include <muster/event_processor.h>

#include "base/bytes.h"
#include "base/function_ref.h"

namespace muster {

enum class RingType : uint32_t {
  kBeginRun = 1,
  kEndRun = 2,
  kPauseRun = 3,
  kResumeRun = 4,
  kAbnormalEnd = 5,
  kPacketTypes = 10,
  kMonitoredVariables = 11,
  kRingFormat = 12,
  kScalers = 20,
  kTimestampedScalers = 21,
  kPhysicsEvent = 30,
  kEventCount = 31,
  kFragment = 40,
  kUnknownPayload = 41,
  kGlomInfo = 42,
  kParameterDefinitions = 32768,
  kVariableValues = 32769,
  kParameterData = 32770,
};

// "BEGIN_RUN"; empty for a code that has no name.
std::string_view NameOf(RingType type);

// An event's items are dealt to one worker, and all others go to every worker.
inline bool IsEvent(RingType type) { return type == RingType::kPhysicsEvent || type == RingType::kParameterData; }

// Whoever knows the file and the offset adds them to an Unreadable's message.
using events::StateChange;
using events::Unreadable;
using RingFields = events::Bytes;

// The eight bytes that every item begins with.
struct RingHeader {
  static constexpr size_t kBytes = 8;

  explicit RingHeader(const char* item)
      : size(Load<uint32_t>(item)), type(Load<uint32_t>(item + 4)), swapped(type > UINT16_MAX) {
    if (swapped) std::tie(size, type) = std::pair(BigEndian(size), BigEndian(type));
  }

  uint32_t size;
  uint32_t type;
  bool swapped;
};

struct BodyHeader {
  static constexpr size_t kBytes = 20;

  uint64_t timestamp = 0;
  uint32_t source = 0;
  uint32_t barrier = 0;
};

struct Scalers {
  // Brings a source's totals up to date.
  void AddTo(std::vector<uint64_t>& totals) const;

  double end_s = 0;
  bool incremental = true;  // Otherwise the counts are running totals.
  std::vector<uint32_t> counts;
};

struct EventCount {
  double elapsed_s = 0;
  uint64_t triggers = 0;
};

// A view of one whole item. Each As function needs the matching type, and may throw Unreadable.
class RingItem {
 public:
  RingItem(std::string_view bytes, int format) : item_(bytes, RingHeader(bytes.data()).swapped), format_(format) {}

  const char* data() const { return item_.bytes().data(); }
  int format() const { return format_; }
  RingType type() const { return static_cast<RingType>(item_.u32(4)); }
  [[gnu::always_inline]] RingFields body() const {
    return item_.from(format_ == 10 ? 8 : 8 + std::max<size_t>(BodyHeaderBytes(), 4));
  }

  // For a type that may have no body header field: if it has none that fits, all that follows the type.
  RingFields any_body() const;
  std::optional<uint32_t> any_source() const;

  // Empty if there is none.
  [[gnu::always_inline]] RingFields body_header_bytes() const {
    return format_ == 10 || BodyHeaderBytes() < BodyHeader::kBytes ? RingFields() : item_.part(8, BodyHeader::kBytes);
  }

  std::optional<BodyHeader> body_header() const {
    if (format_ == 10 || BodyHeaderBytes() < BodyHeader::kBytes) return std::nullopt;
    return BodyHeader{item_.u64(12), item_.u32(20), item_.u32(24)};
  }

  StateChange AsStateChange() const;
  Scalers AsScalers() const;
  EventCount AsEventCount() const;
  std::vector<std::string_view> AsStrings() const;
  int AsRingFormat() const;

  // The source that first made a state change, scalers, count or strings, if the item says.
  std::optional<uint32_t> original_source() const;

 private:
  [[gnu::always_inline]] size_t BodyHeaderBytes() const {
    const uint32_t bytes = item_.u32(8);
    if (!FitsAsBodyHeader(bytes)) [[unlikely]]
      RefuseBodyHeader(bytes);
    return bytes;
  }
  bool FitsAsBodyHeader(uint32_t bytes) const {
    return bytes == 0 || bytes == 4 || (bytes >= BodyHeader::kBytes && bytes <= item_.size() - 8);
  }
  [[noreturn]] void RefuseBodyHeader(uint32_t bytes) const;

  RingFields item_;
  int format_;
};

// A part of an event that a builder has put together.
struct Fragment {
  static constexpr size_t kHeaderBytes = 20;

  uint64_t timestamp = 0;
  uint32_t source = 0;
  RingFields payload;  // Normally a whole ring item.
};

// Nothing flags an event as built, so this tests whether a count and one or more fragments fill `body` exactly.
bool IsBuilt(RingFields body);

// `body` must be built.
template <class Visit>
void ForEachFragment(RingFields body, Visit visit) {
  for (size_t at = 4; at < body.size();) {
    const RingFields payload = body.part(at + Fragment::kHeaderBytes, body.u32(at + 12));
    visit(Fragment{body.u64(at), body.u32(at + 8), payload});
    at += Fragment::kHeaderBytes + payload.size();
  }
}

// Shows `visit` the physics item and the source id of each fragment, until it returns false. Fragments that are built
// events themselves are opened. Returns whether `body` is built at all.
bool ForEachPayload(RingFields body, int format, FunctionRef<bool(const RingItem&, uint32_t source)> visit);

}  // namespace muster
