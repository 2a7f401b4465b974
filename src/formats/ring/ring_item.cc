#include "formats/ring/ring_item.h"

#include <fmt/core.h>

namespace muster {
namespace {

double Seconds(uint32_t elapsed, uint32_t divisor) { return static_cast<double>(elapsed) / std::max(divisor, 1U); }

bool VisitPayloads(RingFields body, int format, FunctionRef<bool(const RingItem&, uint32_t)> visit, int depth) {
  if (depth > 8) throw Unreadable("built events are nested more than eight deep");
  bool wanted = true;
  ForEachFragment(body, [&](const Fragment& fragment) {
    if (!wanted) return;
    const std::string_view bytes = fragment.payload.bytes();
    if (bytes.size() < RingHeader::kBytes || RingHeader(bytes.data()).size != bytes.size()) {
      throw Unreadable("a fragment does not hold a ring item");
    }
    const RingItem item(bytes, format);
    if (item.type() != RingType::kPhysicsEvent) return;
    wanted = IsBuilt(item.body()) ? VisitPayloads(item.body(), format, visit, depth + 1) : visit(item, fragment.source);
  });
  return wanted;
}

}  // namespace

std::string_view NameOf(RingType type) {
  using enum RingType;
  switch (type) {
    case kBeginRun: return "BEGIN_RUN";
    case kEndRun: return "END_RUN";
    case kPauseRun: return "PAUSE_RUN";
    case kResumeRun: return "RESUME_RUN";
    case kAbnormalEnd: return "ABNORMAL_ENDRUN";
    case kPacketTypes: return "PACKET_TYPES";
    case kMonitoredVariables: return "MONITORED_VARIABLES";
    case kRingFormat: return "RING_FORMAT";
    case kScalers: return "PERIODIC_SCALERS";
    case kTimestampedScalers: return "TIMESTAMPED_NONINCR_SCALERS";
    case kPhysicsEvent: return "PHYSICS_EVENT";
    case kEventCount: return "PHYSICS_EVENT_COUNT";
    case kFragment: return "EVB_FRAGMENT";
    case kUnknownPayload: return "EVB_UNKNOWN_PAYLOAD";
    case kGlomInfo: return "EVB_GLOM_INFO";
    case kParameterDefinitions: return "PARAMETER_DEFINITIONS";
    case kVariableValues: return "VARIABLE_VALUES";
    case kParameterData: return "PARAMETER_DATA";
  }
  return {};
}

void RingItem::RefuseBodyHeader(uint32_t bytes) const {
  throw Unreadable(
      fmt::format("an item of {} bytes cannot have a body header of {}; if this is format 10, give --ring-format 10",
                  item_.size(), bytes));
}

RingFields RingItem::any_body() const {
  const bool has_field = format_ != 10 && item_.size() >= 12 && FitsAsBodyHeader(item_.u32(8));
  return has_field ? body() : item_.from(RingHeader::kBytes);
}

std::optional<uint32_t> RingItem::any_source() const {
  const bool has_header = item_.size() - any_body().size() >= RingHeader::kBytes + BodyHeader::kBytes;
  return has_header ? std::optional(body_header()->source) : std::nullopt;
}

void Scalers::AddTo(std::vector<uint64_t>& totals) const {
  totals.resize(std::max(totals.size(), counts.size()));
  // A running total has 32 bits, and may have wrapped since the last.
  for (size_t i = 0; i < counts.size(); ++i)
    totals[i] += incremental ? counts[i] : counts[i] - static_cast<uint32_t>(totals[i]);
}

StateChange RingItem::AsStateChange() const {
  constexpr size_t kTitleBytes = 81;
  const RingFields fields = body();
  const std::string_view title = fields.from(format_ == 10   ? 12
                                             : format_ == 11 ? 16
                                                             : 20)
                                     .bytes()
                                     .substr(0, kTitleBytes);
  return {fields.u32(0), Seconds(fields.u32(4), format_ == 10 ? 1 : fields.u32(12)), fields.u32(8),
          title.substr(0, title.find('\0')), any_source()};
}

Scalers RingItem::AsScalers() const {
  const RingFields fields = body();
  Scalers scalers;
  const auto take_counts = [&](size_t count_at, size_t first_at) {
    const RingFields counts = fields.part(first_at, uint64_t{4} * fields.u32(count_at));
    for (size_t at = 0; at < counts.size(); at += 4) scalers.counts.push_back(counts.u32(at));
  };
  if (type() == RingType::kTimestampedScalers) {
    scalers = {Seconds(fields.u32(12), fields.u32(16)), false};
    take_counts(24, 28);
  } else if (format_ == 10) {
    scalers = {Seconds(fields.u32(4), 1), true};
    take_counts(12, 16);
  } else {
    scalers = {Seconds(fields.u32(4), fields.u32(12)), fields.u32(20) != 0};
    take_counts(16, format_ == 11 ? 24 : 28);
  }
  return scalers;
}

EventCount RingItem::AsEventCount() const {
  const RingFields fields = body();
  if (format_ == 10) return {Seconds(fields.u32(0), 1), fields.u64(8)};
  return {Seconds(fields.u32(0), fields.u32(4)), fields.u64(format_ == 11 ? 12 : 16)};
}

std::vector<std::string_view> RingItem::AsStrings() const {
  const RingFields fields = body();
  std::string_view rest = fields.from(format_ == 10 ? 12 : format_ == 11 ? 16 : 20).bytes();
  std::vector<std::string_view> strings;
  while (strings.size() < fields.u32(8)) {
    const size_t end = rest.find('\0');
    if (end == std::string_view::npos) throw Unreadable("the item has fewer strings than it says");
    strings.push_back(rest.substr(0, end));
    rest.remove_prefix(end + 1);
  }
  return strings;
}

int RingItem::AsRingFormat() const {
  const int major = RingItem(item_.bytes(), 11).body().u16(0);
  if (major != 11 && major != 12)
    throw Unreadable(fmt::format("the data is of format {}, but muster reads 10, 11 and 12", major));
  return major;
}

std::optional<uint32_t> RingItem::original_source() const {
  if (format_ == 12 && type() != RingType::kTimestampedScalers) {
    return body().u32(type() == RingType::kScalers ? 24 : type() == RingType::kEventCount ? 12 : 16);
  }
  const std::optional<BodyHeader> header = body_header();
  return header ? std::optional(header->source) : std::nullopt;
}

bool IsBuilt(RingFields body) {
  if (body.size() < 4 + Fragment::kHeaderBytes || body.u32(0) != body.size()) return false;
  uint64_t at = 4;
  while (at + Fragment::kHeaderBytes <= body.size()) at += Fragment::kHeaderBytes + uint64_t{body.u32(at + 12)};
  return at == body.size();
}

bool ForEachPayload(RingFields body, int format, FunctionRef<bool(const RingItem&, uint32_t source)> visit) {
  if (!IsBuilt(body)) return false;
  VisitPayloads(body, format, visit, 1);
  return true;
}

}  // namespace muster
