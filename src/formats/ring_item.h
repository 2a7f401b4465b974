// NSCLDAQ ring items, of formats 10, 11 and 12 and either byte order. Nothing in them is aligned.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "base/bytes.h"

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

// Thrown for bytes that cannot be what they claim. Whoever knows the file and the offset adds them.
struct Corrupt {
  std::string cause;
};

// Bytes in their producer's order. Every read is checked against their end.
class RingFields {
 public:
  RingFields(std::string_view bytes, bool swapped) : bytes_(bytes), swapped_(swapped) {}

  std::string_view bytes() const { return bytes_; }
  size_t size() const { return bytes_.size(); }
  bool swapped() const { return swapped_; }

  uint16_t U16(size_t at) const { return Get<uint16_t>(at); }
  uint32_t U32(size_t at) const { return Get<uint32_t>(at); }
  uint64_t U64(size_t at) const { return Get<uint64_t>(at); }

  [[gnu::always_inline]] RingFields Part(size_t at, uint64_t count) const {
    if (at > size() || count > size() - at) [[unlikely]]
      Overrun();
    return {{bytes_.data() + at, static_cast<size_t>(count)}, swapped_};
  }
  [[gnu::always_inline]] RingFields From(size_t at) const { return Part(at, size() - std::min(at, size())); }

 private:
  [[noreturn]] static void Overrun();

  template <class Unsigned>
  [[gnu::always_inline]] Unsigned Get(size_t at) const {
    const auto value = Load<Unsigned>(Part(at, sizeof(Unsigned)).bytes_.data());
    return swapped_ ? static_cast<Unsigned>(BigEndian(uint64_t{value}) >> (64 - 8 * sizeof value)) : value;
  }

  std::string_view bytes_;
  bool swapped_;
};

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

struct StateChange {
  uint32_t run = 0;
  double elapsed_s = 0;
  uint32_t unix_time = 0;
  std::string_view title;
};

struct Scalers {
  double end_s = 0;
  bool incremental = true;  // Otherwise the counts are running totals.
  std::vector<uint32_t> counts;
};

struct EventCount {
  double elapsed_s = 0;
  uint64_t triggers = 0;
};

// A view of one whole item. Each As function needs the matching type, and may throw Corrupt.
class RingItem {
 public:
  RingItem(std::string_view bytes, int format) : item_(bytes, RingHeader(bytes.data()).swapped), format_(format) {}

  RingType type() const { return static_cast<RingType>(item_.U32(4)); }
  [[gnu::always_inline]] RingFields body() const {
    return item_.From(format_ == 10 ? 8 : 8 + std::max<size_t>(BodyHeaderBytes(), 4));
  }

  std::optional<BodyHeader> body_header() const {
    if (format_ == 10 || BodyHeaderBytes() < BodyHeader::kBytes) return std::nullopt;
    return BodyHeader{item_.U64(12), item_.U32(20), item_.U32(24)};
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
    const uint32_t bytes = item_.U32(8);
    if (bytes != 0 && bytes != 4 && (bytes < BodyHeader::kBytes || bytes > item_.size() - 8)) [[unlikely]]
      RefuseBodyHeader(bytes);
    return bytes;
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
    const RingFields payload = body.Part(at + Fragment::kHeaderBytes, body.U32(at + 12));
    visit(Fragment{body.U64(at), body.U32(at + 8), payload});
    at += Fragment::kHeaderBytes + payload.size();
  }
}

}  // namespace muster
