#include "formats/csv/csv_index.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/csv/csv_index.cc"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.
#include <hwy/highway.h>

#include "formats/byte_masks-inl.h"

HWY_BEFORE_NAMESPACE();
namespace muster::HWY_NAMESPACE {
namespace {

// Tracks which bytes are inside quotes, from one block to the next.
class QuoteTracker {
 public:
  QuoteTracker(std::string_view text, const CsvDialect& dialect, uint32_t& fault)
      : text_(text), dialect_(dialect), fault_(fault) {}

  bool inside() const { return inside_ != 0; }

  // A bit for each byte from an opening quote up to its closing one. `ends` are the separators and line breaks.
  HWY_INLINE uint64_t Quoted(size_t base, uint64_t quotes, uint64_t ends) {
    uint64_t quoted = inside_;
    if (quotes != 0) {
      // Counting quotes is right as long as each that it takes to open or close stands at the edge of a field.
      quoted ^= PrefixXor(quotes);
      const uint64_t edges = quotes | ends;
      const bool edge_follows = EndsField(base + kBlockBytes) || text_[base + kBlockBytes] == dialect_.quote;
      const uint64_t misplaced = (quotes & quoted & ~(edges << 1 | may_open_)) |
                                 (quotes & ~quoted & ~(edges >> 1 | uint64_t{edge_follows} << 63));
      if (HWY_UNLIKELY(misplaced != 0 || MayBeEscaped(base, quotes))) {
        quotes = RealQuotes(base, quotes, ends);
        quoted = PrefixXor(quotes) ^ inside_;
      }
      inside_ = static_cast<uint64_t>(static_cast<int64_t>(quoted) >> 63);
    }
    may_open_ = (quotes | ends) >> 63;
    return quoted;
  }

 private:
  bool EndsField(size_t at) const {
    return at >= text_.size() || text_[at] == dialect_.separator || IsLineBreak(text_[at]);
  }

  bool MayBeEscaped(size_t base, uint64_t quotes) const {
    return dialect_.escape != CsvDialect::kNoQuote &&
           (quotes & (Matches(text_.data() + base, dialect_.escape) << 1 | 1)) != 0;
  }

  // Goes through the quotes one by one, and leaves out those that are text.
  HWY_NOINLINE uint64_t RealQuotes(size_t base, uint64_t quotes, uint64_t ends) {
    uint64_t real = 0;
    for (bool inside = inside_ != 0; quotes != 0; quotes &= quotes - 1) {
      const uint32_t bit = LowestBit(quotes);
      size_t at = base + bit;
      if (inside) {
        if (IsEscaped(text_, at, dialect_)) continue;
        const bool doubled = at + 1 < text_.size() && text_[at + 1] == dialect_.quote;
        while (!doubled && !EndsField(at + 1) && text_[at + 1] == ' ') ++at;
        if (!doubled && !EndsField(at + 1)) fault_ = std::min<uint32_t>(fault_, base + bit);
      } else if ((((real | ends) << 1 | may_open_) >> bit & 1) == 0) {
        while (dialect_.padded && at > 0 && text_[at - 1] == ' ') --at;
        if (at > 0 && !EndsField(at - 1)) continue;
      }
      real |= uint64_t{1} << bit;
      inside = !inside;
    }
    return real;
  }

  const std::string_view text_;
  const CsvDialect dialect_;
  uint32_t& fault_;
  uint64_t inside_ = 0;
  uint64_t may_open_ = 1;  // Whether a quote at the start of the next block would open.
};

void AppendEnds(std::span<const uint64_t> masks, size_t base, Array<uint32_t>& ends) {
  const size_t before = ends.size();
  ends.Resize(before + masks.size() * kBlockBytes);
  ends.Resize(AppendPositions(masks, base, ends.data() + before) - ends.data());
}

}  // namespace

void IndexCsv(std::string_view text, const CsvDialect& dialect, CsvIndex& index) {
  constexpr size_t kBlocksAtOnce = 64;
  std::array<uint64_t, kBlocksAtOnce> field_ends{};
  std::array<uint64_t, kBlocksAtOnce> row_ends{};
  QuoteTracker tracker(text, dialect, index.fault);
  const char separator = dialect.separator;
  const char quote = dialect.quote;
  uint64_t all_quotes = 0;
  uint64_t quoted_breaks = 0;
  uint64_t high_bytes = 0;
  for (size_t begin = 0; begin < text.size(); begin += kBlocksAtOnce * kBlockBytes) {
    size_t blocks = 0;
    for (size_t at = begin; blocks < kBlocksAtOnce && at < text.size(); ++blocks, at += kBlockBytes) {
      const char* const block = text.data() + at;
      const uint64_t valid = text.size() - at >= kBlockBytes ? ~uint64_t{0} : (uint64_t{1} << (text.size() - at)) - 1;
      const uint64_t breaks = (Matches(block, '\n') | Matches(block, '\r')) & valid;
      const uint64_t ends = breaks | (Matches(block, separator) & valid);
      const uint64_t quotes = Matches(block, quote) & valid;
      const uint64_t quoted = tracker.Quoted(at, quotes, ends);
      all_quotes |= quotes;
      field_ends[blocks] = ends & ~quoted;
      row_ends[blocks] = breaks & ~quoted;
      quoted_breaks |= breaks & quoted;
      high_bytes |= HighBytes(block) & valid;
    }
    AppendEnds({field_ends.data(), blocks}, begin, index.field_ends);
    AppendEnds({row_ends.data(), blocks}, begin, index.row_ends);
  }
  index.is_ascii = high_bytes == 0;
  index.has_quotes = all_quotes != 0;
  index.has_quoted_breaks = quoted_breaks != 0;
  index.ends_in_quotes = tracker.inside();
}

}  // namespace muster::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace muster {

HWY_EXPORT(IndexCsv);

void CsvIndex::Build(std::string_view text, const CsvDialect& dialect) {
  field_ends.Clear();
  row_ends.Clear();
  fault = kNoFault;
  HWY_DYNAMIC_DISPATCH(IndexCsv)(text, dialect, *this);
}

}  // namespace muster
#endif
