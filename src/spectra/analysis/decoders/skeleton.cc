#include "spectra/analysis/decoders/skeleton.h"

namespace muster::spectra {
namespace {

// From here on, the size of a built event may pass for a count of words.
constexpr size_t kAmbiguousBytes = 65'536;

}  // namespace

SkeletonDecoder::SkeletonDecoder(Setup& setup)
    : raw_(setup.parameters("event.raw", kValues, {0, 4096, 4096, "channels"})),
      sum_(setup.parameter("event.sum", {0, 8192, 8192, "arbitrary"})),
      w1_(setup.variable("vars.w1", 1, "arbitrary/chan")),
      w2_(setup.variable("vars.w2", 1, "arbitrary/chan")) {}

bool SkeletonDecoder::event(Event& event) {
  const RingFields body = event.body();
  const size_t words = body.size() < 2 ? 0 : body.u16(0);
  if (words == 0 || 2 * words > body.size() || (body.size() >= kAmbiguousBytes && IsBuilt(body))) {
    return event.unreadable(IsBuilt(body)
                                ? "it is a built event; choose its fragments with decoder NAME -source ID"
                                : "it does not begin with its size in 16-bit words; is another --decoder needed?");
  }
  const size_t count = std::min(words - 1, kValues);
  for (size_t i = 0; i < count; ++i) event.set(raw_[i], body.u16(2 + 2 * i));
  if (count >= 2) event.set(sum_, body.u16(2) * *w1_ + body.u16(4) * *w2_);
  return true;
}

RowSet SkeletonDecoder::DecodeRows(std::span<const char* const> items, int format, EventTable& table) const {
  std::array<const char*, EventTable::kRows> values;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  std::array<RowSet, kValues + 1> with_count{};
  RowSet bit = 1;
  for (size_t row = 0; row < items.size(); ++row, bit <<= 1) {
    const char* const item = items[row];
    const auto size = Load<uint32_t>(item);
    if (Load<RingType>(item + 4) != RingType::kPhysicsEvent || size >= kAmbiguousBytes) continue;
    const uint32_t body = format == 10 ? 8 : 8 + std::max(Load<uint32_t>(item + 8), 4U);
    const uint32_t words = body + 2 > size ? 0 : Load<uint16_t>(item + body);
    if (words == 0 || body + 2 * words > size) continue;
    values[row] = item + body + 2;
    with_count[std::min<size_t>(words - 1, kValues)] |= bit;
  }

  RowSet rows = 0;
  for (size_t i = kValues; i-- > 0;) {
    rows |= with_count[i + 1];
    double* const column = table.Claim(raw_[i], rows);
    ForEachRowFast(rows, [&](int row) { column[row] = Load<uint16_t>(values[row] + 2 * i); });
  }
  const RowSet with_two = rows & ~with_count[1];
  const double* const first = table.Claim(raw_[0], 0);
  const double* const second = table.Claim(raw_[1], 0);
  double* const sum = table.Claim(sum_, with_two);
  ForEachRowFast(with_two, [&, w1 = *w1_, w2 = *w2_](int row) { sum[row] = first[row] * w1 + second[row] * w2; });
  return rows | with_count[0];
}

}  // namespace muster::spectra
