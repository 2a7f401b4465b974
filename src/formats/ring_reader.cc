#include "formats/ring_reader.h"

#include <fmt/core.h>

#include "base/units.h"

namespace muster {
namespace {

// A larger size is taken for corruption.
constexpr uint32_t kLargestItem = 256 * kMiB;

constexpr size_t kJudgedBytes = 64 * kKiB;

size_t SmallestItem(int format) { return format == 10 ? 8 : 12; }

// Stricter than reading is, since it must tell items from other bytes.
bool LooksLikeItem(std::string_view bytes, int format) {
  const RingHeader header(bytes.data());
  if (header.size < SmallestItem(format) || header.size > kLargestItem || NameOf(RingType{header.type}).empty())
    return false;
  if (format == 10 || bytes.size() < 12) return true;
  const uint32_t body_header = RingFields(bytes, header.swapped).U32(8);
  return body_header == 0 || body_header == 4 ||
         (body_header >= BodyHeader::kBytes && body_header <= 256 && body_header <= header.size - 8);
}

// An item inside a built event follows its fragment's header, which repeats its size.
bool IsPayload(std::string_view bytes, size_t at) { return at >= 8 && bytes.substr(at - 8, 4) == bytes.substr(at, 4); }

struct Chain {
  size_t items = 0;
  uint64_t end = 0;
};

// The items that seem to follow each other from `at`, up to `most`.
Chain ChainAt(std::string_view bytes, size_t at, int format, size_t most) {
  Chain chain{0, at};
  for (; chain.items < most && chain.end + RingHeader::kBytes <= bytes.size() &&
         LooksLikeItem(bytes.substr(chain.end), format);
       ++chain.items) {
    chain.end += RingHeader(bytes.data() + chain.end).size;
  }
  return chain;
}

class RingReader final : public RecordReader {
 public:
  explicit RingReader(RingOptions options) : options_(options) {}

  uint64_t expansion() const override { return 2; }

  Preamble ReadPreamble(Window& window) override {
    while (window.end() < kJudgedBytes && window.Slide(0) == Window::Slid::kMore) continue;
    if (window.end() == 0) return {};
    return {0, std::string(1, static_cast<char>(JudgeRingFormat(window.From(0), options_)))};
  }

  uint64_t GuessRecordStart(Window& window, std::string_view layout) override {
    constexpr size_t kConvincing = 6;
    for (size_t at = 0;; ++at) {
      Chain chain;
      // Reads on while the chain is too short only because the window is.
      do {
        chain = ChainAt(window.From(window.begin()), at, layout[0], kConvincing);
      } while (chain.items < kConvincing && window.begin() + chain.end + RingHeader::kBytes > window.end() &&
               chain.end < kLongestLook && window.Slide(window.begin()) == Window::Slid::kMore);
      const std::string_view bytes = window.From(window.begin());
      if (at + RingHeader::kBytes > bytes.size()) return kUnknownOffset;
      const bool convinces = chain.items == kConvincing || (chain.items > 0 && chain.end == bytes.size()) ||
                             (chain.items > 1 && chain.end > bytes.size());
      if (convinces && !IsPayload(bytes, at)) return window.begin() + at;
    }
  }

  uint64_t Read(Window& window, const Range& range, Emit emit) override {
    return ForEachRun(window, range, [&](uint64_t offset, std::string_view bytes) {
      const bool cut = ends_.empty();
      const size_t rows = cut ? 1 : ends_.size();
      batch_.Reset(2);
      batch_.offsets.Resize(rows);
      const auto [ends, whole] = batch_.columns[kItemColumn].Extend(rows);
      const auto [formats, known] = batch_.columns[kFormatColumn].Extend(rows);
      std::fill_n(whole, rows, cut ? 0 : 1);
      std::fill_n(known, rows, 1);
      std::fill_n(formats, rows, range.layout[0]);
      ends[0] = 0;
      std::ranges::copy(ends_, ends);
      batch_.offsets[0] = offset;
      std::transform(ends, ends + rows - 1, batch_.offsets.begin() + 1,
                     [offset](uint64_t end) { return offset + end; });
      if (!cut) batch_.columns[kItemColumn].text().Append(bytes);
      emit(batch_);
    });
  }

  uint64_t Cut(Window& window, const Range& range, Buffer& block) override {
    return ForEachRun(window, range, [&](uint64_t /*offset*/, std::string_view bytes) { block.Append(bytes); });
  }

  void ReadBlock(Window& window, std::string_view layout, Emit emit) override {
    Read(window, {layout, window.begin(), kEndOfInput}, emit);
  }

 private:
  static constexpr size_t kLongestLook = 4 * kMiB;

  // False if the input ends first.
  static bool Reach(Window& window, uint64_t offset, uint32_t bytes) {
    while (window.end() - offset < bytes) [[unlikely]] {
      const Window::Slid slid = window.Slide(offset);
      if (slid == Window::Slid::kEnded) return false;
      if (slid == Window::Slid::kFull) window.FailTooLarge(offset, bytes, bytes);
    }
    return true;
  }

  static bool IsPossible(const RingHeader& header, int format) {
    return header.type - 1 < UINT16_MAX && header.size >= SmallestItem(format) && header.size <= kLargestItem;
  }

  // Shows `visit` a batch's worth of items at a time, whose ends are in ends_; or, with none there, a cut item.
  uint64_t ForEachRun(Window& window, const Range& range,
                      FunctionRef<void(uint64_t offset, std::string_view bytes)> visit) {
    const int format = static_cast<uint8_t>(range.layout[0]);
    uint64_t offset = range.start;
    while (Reach(window, offset, RingHeader::kBytes) && offset < range.end) {
      const RingHeader header(window.At(offset));
      if (!IsPossible(header, format)) {
        const char* const cause =
            offset == 0 ? "this is not a file of ring items" : "the data is corrupt here, or in the size before";
        window.Fail(offset, fmt::format("{}: no item has size {} and type {}", cause, header.size, header.type));
      }
      if (!Reach(window, offset, header.size)) {
        RefuseIfItemsFollow(window, offset, format);
        break;
      }
      const std::string_view run =
          FindRun(window, offset, std::min<uint64_t>(range.end - offset, Batch::kFullBytes), format);
      visit(offset, run);
      offset += run.size();
    }
    if (offset == window.end()) return kEndOfInput;
    if (offset >= range.end) return offset;
    ends_.Clear();
    visit(offset, window.From(offset));
    return kEndOfInput;
  }

  // The good items that are whole in the window and start within `bytes` of `offset`. There must be one.
  std::string_view FindRun(const Window& window, uint64_t offset, size_t bytes, int format) {
    const std::string_view rest = window.From(offset);
    ends_.Resize(Batch::kFullRows);
    uint32_t* end = ends_.data();
    size_t at = 0;
    try {
      for (const uint32_t* const full = ends_.end();
           at < bytes && end != full && at + RingHeader::kBytes <= rest.size();) {
        const RingHeader header(rest.data() + at);
        if (!IsPossible(header, format) || header.size > rest.size() - at) break;
        if (HasBodyHeaderField(RingType{header.type})) RingItem({rest.data() + at, header.size}, format).body();
        *end++ = at += header.size;
      }
    } catch (const Corrupt& corrupt) {
      window.Fail(offset + at, corrupt.cause);
    }
    ends_.Resize(end - ends_.data());
    return rest.substr(0, at);
  }

  // An item that runs past the end of its input was cut short, unless whole ones lie inside it up to that very end.
  static void RefuseIfItemsFollow(const Window& window, uint64_t offset, int format) {
    constexpr size_t kConvincing = 16;
    const std::string_view rest = window.From(offset);
    for (size_t at = RingHeader::kBytes; at < rest.size(); ++at) {
      const Chain chain = ChainAt(rest, at, format, kConvincing);
      if ((chain.items < kConvincing && chain.end != rest.size()) || IsPayload(rest, at)) continue;
      window.Fail(offset,
                  fmt::format("the size {} is corrupt: it runs past the end, but other items follow from byte {}",
                              RingHeader(rest.data()).size, offset + at));
    }
  }

  // One event builder writes its unknown payloads in format 10, whatever the rest is.
  static bool HasBodyHeaderField(RingType type) {
    return type == RingType::kPhysicsEvent ||
           (type <= RingType::kGlomInfo && type != RingType::kUnknownPayload && !NameOf(type).empty());
  }

  const RingOptions options_;
  Array<uint32_t> ends_;
  Batch batch_;
};

// A state change has another size in each format, with or without a body header.
std::optional<int> FormatProvenBy(std::string_view item) {
  const RingHeader header(item.data());
  if (RingType{header.type} == RingType::kRingFormat && item.size() >= 16)
    return RingFields(item, header.swapped).U16(12) == 11 ? 11 : 12;
  if (RingType{header.type} > RingType::kResumeRun) return std::nullopt;
  if (header.size == 104) return 10;
  if (header.size == 109 || header.size == 125) return 11;
  return header.size == 113 || header.size == 129 ? std::optional(12) : std::nullopt;
}

}  // namespace

int JudgeRingFormat(std::string_view head, const RingOptions& options) {
  if (options.format != 0) return options.format;
  head = head.substr(0, kJudgedBytes);
  int suggested = 11;
  while (head.size() >= 12) {
    const RingHeader header(head.data());
    if (header.size < RingHeader::kBytes || header.type > UINT16_MAX) break;
    if (const std::optional<int> proven = FormatProvenBy(head.substr(0, header.size))) return *proven;
    const uint32_t body_header = header.size < 12 ? 1 : RingFields(head, header.swapped).U32(8);
    if (body_header == 4 && suggested == 11) suggested = 12;
    if (body_header != 0 && body_header != 4 && body_header != BodyHeader::kBytes &&
        RingType{header.type} != RingType::kUnknownPayload)
      suggested = 10;
    head.remove_prefix(std::min<size_t>(header.size, head.size()));
  }
  return options.format_of_first != 0 ? options.format_of_first : suggested;
}

Format RingFormat(RingOptions options) {
  return [options] { return std::make_unique<RingReader>(options); };
}

}  // namespace muster
